package loop

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/minikubeapi/minikube-api/internal/broadcast"
)

// Monitor knows which Groups are running in this process. A Group joins the Monitor of the context that it runs
// under, and leaves when it stops. The zero value is ready to use.
type Monitor struct {
	mu      sync.Mutex
	members []member
	changed broadcast.Signal // a member has joined, or has been frozen or thawed
	pools   sync.Map         // of selection to *pool
}

// A member is a Group while it runs.
type member struct {
	*Group
	replica *Replica
	running context.Context
}

// Replica is one copy of a program, which runs a Group for each Lease that it holds.
type Replica struct {
	monitor *Monitor
	frozen  atomic.Bool
}

type replicaKey struct{}

// Replica returns the context for one copy of a program to run its Groups under.
func (m *Monitor) Replica(ctx context.Context) (context.Context, *Replica) {
	r := &Replica{monitor: m}
	return context.WithValue(ctx, replicaKey{}, r), r
}

// Context is [Monitor.Replica] for a program that is never frozen, or asked what it runs.
func (m *Monitor) Context(ctx context.Context) context.Context {
	ctx, _ = m.Replica(ctx)
	return ctx
}

// join enters a Group with its context's Monitor, if there is one.
func join(ctx context.Context, g *Group) (leave func()) {
	r, ok := ctx.Value(replicaKey{}).(*Replica)
	if !ok {
		return func() {}
	}
	m := r.monitor
	m.mu.Lock()
	defer m.mu.Unlock()
	m.members = append(m.members, member{g, r, ctx})
	m.changed.Notify()
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.members = slices.DeleteFunc(m.members, func(other member) bool { return other.Group == g })
	}
}

// find returns the members whose replicas pass a test.
func (m *Monitor) find(test func(*Replica) bool) []member {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.members), func(each member) bool { return !test(each.replica) })
}

// Running names the replica's Groups. Under an [Election], they are the Leases that it believes it holds.
func (r *Replica) Running() (names []string) {
	for _, each := range r.monitor.find(func(other *Replica) bool { return other == r }) {
		names = append(names, each.name)
	}
	slices.Sort(names)
	return names
}

// SetFrozen says whether the replica's requests are being held. [Monitor.Settle] would then wait for it for
// ever, and so overlooks it.
func (r *Replica) SetFrozen(frozen bool) {
	r.frozen.Store(frozen)
	r.monitor.changed.Notify()
}

func awake(r *Replica) bool { return !r.frozen.Load() }
