package loop

import (
	"context"
	"slices"
	"sync/atomic"
)

// Replica is the Groups of one copy of a program, as a Monitor knows them.
type Replica struct {
	monitor *Monitor
	aside   atomic.Bool
}

type replicaKey struct{}

// Replica returns a context for one copy of a program, in place of [Monitor.Context].
func (m *Monitor) Replica(ctx context.Context) (context.Context, *Replica) {
	r := &Replica{monitor: m}
	return context.WithValue(m.Context(ctx), replicaKey{}, r), r
}

// Running names the replica's Groups. Under an [Election], they are the Leases that it believes it holds.
func (r *Replica) Running() (names []string) {
	r.monitor.mu.Lock()
	defer r.monitor.mu.Unlock()
	for g, ctx := range r.monitor.running {
		if ctx.Value(replicaKey{}) == r {
			names = append(names, g.name)
		}
	}
	slices.Sort(names)
	return names
}

// SetAside says whether [Monitor.Settle] should overlook the replica, which it must while that is frozen.
func (r *Replica) SetAside(aside bool) {
	r.aside.Store(aside)
	r.monitor.joined.notify()
}

func setAside(_ *Group, ctx context.Context) bool { //nolint:revive // It is a map's key and value.
	r, ok := ctx.Value(replicaKey{}).(*Replica)
	return ok && r.aside.Load()
}
