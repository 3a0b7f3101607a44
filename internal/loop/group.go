package loop

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"

	"github.com/minikubeapi/minikube-api/internal/clock"
)

// Group is the controllers of one program, and the informers that they share. It runs once.
type Group struct {
	name        string
	logger      *slog.Logger
	clock       *clock.Clock
	credentials func(user string) *rest.Config
	reader      *connection // what the informers use
	events      *recorder
	controllers []*Controller
	shared      map[selection]*informer
	writes      counter

	life    sync.Mutex
	running context.Context // that of Run, while tasks may be added

	mu      sync.Mutex
	started map[*informer]bool
	tasks   sync.WaitGroup
}

// NewGroup returns a Group whose informers read as user. Its name, such as kube-scheduler, is also its
// field manager. A nil logger discards.
func NewGroup(name, user string, credentials func(user string) *rest.Config, logger *slog.Logger) (*Group, error) {
	g := &Group{
		name:        name,
		logger:      orDiscard(logger),
		clock:       new(clock.Clock),
		credentials: credentials,
		events:      newRecorder(),
		shared:      map[selection]*informer{},
		started:     map[*informer]bool{},
	}
	var err error
	g.reader, err = connect(credentials(user), name, &g.writes)
	return g, err
}

// Follow puts the Group on a cluster's clock, before any controller is added.
func (g *Group) Follow(c *clock.Clock) { g.clock = c }

// Run fills the caches and reconciles until ctx ends.
func (g *Group) Run(ctx context.Context) error {
	ctx = withoutKlog(ctx)
	g.life.Lock()
	g.running = ctx
	g.life.Unlock()
	for _, i := range g.shared {
		g.start(ctx, i)
	}
	for _, c := range g.controllers {
		g.tasks.Go(func() { c.run(ctx) })
	}
	g.tasks.Go(func() { g.events.run(ctx, g.clock, g.logger) })

	leave := join(ctx, g)
	<-ctx.Done()
	leave()
	g.life.Lock()
	g.running = nil
	g.life.Unlock()
	g.tasks.Wait()
	g.reader.close()
	return nil
}

func (g *Group) start(ctx context.Context, i *informer) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.started[i] = true
	g.tasks.Go(func() {
		i.run(ctx)
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.started, i)
	})
}

func (g *Group) informers() []*informer {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Collect(maps.Keys(g.started))
}

// withoutKlog stops client-go from printing in our host, without touching klog's global settings.
func withoutKlog(ctx context.Context) context.Context { return klog.NewContext(ctx, klog.Logger{}) }

func orDiscard(logger *slog.Logger) *slog.Logger {
	if logger == nil {
		return slog.New(slog.DiscardHandler)
	}
	return logger
}
