package managers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/transport"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// The states of a replica.
const (
	Running = "running"
	Frozen  = "frozen"
	Dead    = "dead"
)

// Config describes a Pair.
type Config struct {
	// Run runs one replica. It passes its clients' transports through gate.
	Run func(ctx context.Context, identity string, gate transport.WrapperFunc) error
	// Lease is the one whose holder is called the leader, and LeaseDuration is how long that lasts.
	Lease         string
	LeaseDuration time.Duration
	// Monitor is told of the replicas' controllers.
	Monitor *loop.Monitor
}

// Status is what one replica is doing.
type Status struct {
	Name  string `json:"name"`
	State string `json:"state"` // running, frozen or dead
	// Leases are those that it believes it holds. A frozen replica may be wrong.
	Leases []string `json:"leases"`
}

// Pair is the two replicas.
type Pair struct {
	config   Config
	ctx      context.Context
	fail     context.CancelCauseFunc
	mu       sync.Mutex
	replicas []*replica
}

// A replica is one run of a manager, from a start to a kill.
type replica struct {
	name   string
	gate   *gate
	groups *loop.Replica
	kill   context.CancelFunc
	ended  chan struct{}
}

// Start starts both replicas. The Pair must then be run.
func Start(config Config) *Pair {
	p := &Pair{config: config}
	p.ctx, p.fail = context.WithCancelCause(context.Background())
	// The second is a little late, so that a new cluster has one leader for all Leases, and no contest to pay for.
	p.replicas = []*replica{p.launch("manager-1", 0), p.launch("manager-2", config.LeaseDuration/12)}
	return p
}

// Run kills the replicas when ctx ends, or when one of them fails.
func (p *Pair) Run(ctx context.Context) (err error) {
	select {
	case <-ctx.Done():
		p.fail(nil)
	case <-p.ctx.Done():
		err = context.Cause(p.ctx)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.replicas {
		<-r.ended
	}
	return err
}

func (p *Pair) launch(name string, delay time.Duration) *replica {
	ctx, kill := context.WithCancel(p.ctx)
	r := &replica{name: name, gate: &gate{lifetime: ctx}, kill: kill, ended: make(chan struct{})}
	ctx, r.groups = p.config.Monitor.Replica(ctx)
	go func() {
		defer close(r.ended)
		select {
		case <-ctx.Done():
		case <-time.After(delay):
			if err := p.config.Run(ctx, name, r.gate.wrap); err != nil {
				p.fail(err)
			}
		}
	}()
	return r
}

func (r *replica) state() string {
	switch {
	case r.gate.lifetime.Err() != nil:
		return Dead
	case r.gate.frozen():
		return Frozen
	}
	return Running
}

func (r *replica) setFrozen(frozen bool) {
	r.groups.SetFrozen(frozen)
	r.gate.setFrozen(frozen)
}

// List returns each replica's own view. It does not ask the API.
func (p *Pair) List() (all []Status) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, r := range p.replicas {
		all = append(all, Status{r.name, r.state(), append([]string{}, r.groups.Running()...)})
	}
	return all
}

// Kill ends replicas as a crash would. Like the methods after it, it takes a name, leader, standby or all, and
// returns the names that it acted on.
func (p *Pair) Kill(ctx context.Context, who string) ([]string, error) {
	return p.each(ctx, who, []string{Running, Frozen}, func(i int) {
		p.replicas[i].kill()
		<-p.replicas[i].ended
	})
}

// Revive starts dead replicas again, under their old identities.
func (p *Pair) Revive(ctx context.Context, who string) ([]string, error) {
	return p.each(ctx, who, []string{Dead}, func(i int) { p.replicas[i] = p.launch(p.replicas[i].name, 0) })
}

// Freeze stops replicas in their tracks.
func (p *Pair) Freeze(ctx context.Context, who string) ([]string, error) {
	return p.each(ctx, who, []string{Running}, func(i int) { p.replicas[i].setFrozen(true) })
}

// Resume lets frozen replicas go on from where they were.
func (p *Pair) Resume(ctx context.Context, who string) ([]string, error) {
	return p.each(ctx, who, []string{Frozen}, func(i int) { p.replicas[i].setFrozen(false) })
}

// each acts on the replicas that are meant, and are in one of the given states.
func (p *Pair) each(ctx context.Context, who string, from []string, act func(i int)) (names []string, _ error) {
	meant, err := p.resolve(ctx, who, from)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return nil, errors.New("the cluster is closed")
	}
	for i, r := range p.replicas {
		switch {
		case meant != "all" && meant != r.name:
		case slices.Contains(from, r.state()):
			act(i)
			names = append(names, r.name)
		case meant != "all":
			return nil, fmt.Errorf("%s is %s", r.name, r.state())
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no manager is %s", strings.Join(from, " or "))
	}
	return names, nil
}

// resolve turns a role into a name. It waits for an election that is under way.
func (p *Pair) resolve(ctx context.Context, who string, from []string) (name string, _ error) {
	if who == "all" || slices.ContainsFunc(p.List(), func(s Status) bool { return s.Name == who }) {
		return who, nil
	}
	if who != "leader" && who != "standby" {
		return "", fmt.Errorf("there is no manager %q: say manager-1, manager-2, leader, standby or all", who)
	}
	leads := func(s Status) bool { return slices.Contains(s.Leases, p.config.Lease) }
	err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, 3*p.config.LeaseDuration, true, func(context.Context) (bool, error) {
		all := p.List()
		running := slices.DeleteFunc(slices.Clone(all), func(s Status) bool { return s.State != Running })
		// If two believe that they lead, the one that is awake is right.
		for _, s := range slices.Concat(running, all) {
			if slices.Contains(from, s.State) && leads(s) == (who == "leader") && (s.State == Dead || slices.ContainsFunc(all, leads)) {
				name = s.Name
				return true, nil
			}
		}
		return len(running) == 0 || slices.ContainsFunc(all, leads), nil
	})
	if err != nil || name == "" {
		return "", cmp.Or(ctx.Err(), fmt.Errorf("no manager that is %s is the %s", strings.Join(from, " or "), who))
	}
	return name, nil
}
