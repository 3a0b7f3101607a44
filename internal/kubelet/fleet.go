package kubelet

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	clusterclock "github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/internal/kubelet/network"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/loop"
)

// MaxCount is how many machines a Fleet may have.
const MaxCount = 1000

// Config describes a Fleet.
type Config struct {
	// Client is the credential that the machines share.
	Client *rest.Config
	// Count is the number of machines, which are called node-1, node-2 and so on.
	Count int
	// Heartbeat is how often a machine renews its Lease: every second by default.
	Heartbeat time.Duration
	// Realistic runs the commands and probes of containers whose image is simulated.
	Realistic bool
	// Rules script the containers that they match.
	Rules []Rule
	// Clock is the time of all containers: the system's by default.
	Clock userland.Clock
	// Logger is told of each reconcile, at Debug level.
	Logger *slog.Logger
}

// Fleet is all the machines of one cluster.
type Fleet struct {
	config   Config
	clock    clock
	machines []*machine
	byName   map[string]*machine
	runtime  *userland.Runtime
	network  *network.Network // nil if there are no machines

	group              *loop.Group
	kubelet, heartbeat *loop.Controller
	nodes              loop.Informer[*corev1.Node]
	pods               loop.Informer[*corev1.Pod]
	podsOn             func(node string) []*corev1.Pod
	sources
	mirrors mirrors

	// life ends when Run does, and with it all that runs for a container.
	life context.Context
	end  context.CancelFunc
	// tasks are started only with mu held and for a sandbox that exists, so none starts once Run has discarded all.
	tasks sync.WaitGroup

	// mu guards what follows, every sandbox, and the state of every machine. Nothing waits while it is held.
	mu        sync.Mutex
	sandboxes map[loop.Key]*sandbox
	disks     disks
	rules     []rule
	absent    map[string]bool // the machines that have yet to register for the first time
	present   chan struct{}
}

// New returns a Fleet whose machines are on. It must be run.
func New(config Config) (*Fleet, error) {
	if config.Count < 0 || config.Count > MaxCount {
		return nil, fmt.Errorf("cannot simulate %d nodes: the number must be from 0 to %d", config.Count, MaxCount)
	}
	if config.Heartbeat < 0 {
		return nil, fmt.Errorf("a node's heartbeat cannot be %v", config.Heartbeat)
	}
	config.Heartbeat = cmp.Or(config.Heartbeat, time.Second)
	config.Clock = cmp.Or[userland.Clock](config.Clock, new(clusterclock.Clock))
	group, err := loop.NewGroup("kubelet", "", func(string) *rest.Config { return config.Client }, config.Logger)
	if err != nil {
		return nil, err
	}
	if shared, ok := config.Clock.(*clusterclock.Clock); ok {
		group.Follow(shared)
	}
	f := &Fleet{
		config:    config,
		clock:     clock{config.Clock},
		runtime:   userland.NewRuntime(config.Clock),
		byName:    map[string]*machine{},
		group:     group,
		sandboxes: map[loop.Key]*sandbox{},
		disks:     disks{},
		absent:    map[string]bool{},
		present:   make(chan struct{}),
	}
	f.life, f.end = context.WithCancel(context.Background())
	for _, r := range config.Rules {
		if err := f.AddRule(r); err != nil {
			return nil, err
		}
	}
	for i := range config.Count {
		m := newMachine(i + 1)
		f.machines = append(f.machines, m)
		f.byName[m.name], f.absent[m.name] = m, true
	}
	if config.Count == 0 {
		close(f.present)
		return f, nil
	}
	group.Add("heartbeat", "", f.setUpHeartbeat)
	group.Add("kubelet", "", f.setUpKubelet)
	group.Add("mirror-pods", "", f.setUpMirrors)
	return f, nil
}

// Run keeps the machines in touch with the API until ctx ends, and then stops all that they run.
func (f *Fleet) Run(ctx context.Context) error {
	err := f.group.Run(ctx)
	f.end()
	f.locked(func() {
		for key := range f.sandboxes {
			f.discard(key)
		}
	})
	f.tasks.Wait()
	if f.network != nil {
		f.network.Close()
	}
	return err
}

// Registered is closed once every machine has a Node that is ready for Pods.
func (f *Fleet) Registered() <-chan struct{} { return f.present }

func (f *Fleet) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}
