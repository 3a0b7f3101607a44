package etcd

import (
	"maps"
	"sync"
	"time"
)

// A route is one direction between two members.
type route struct{ from, to string }

// A condition is what is wrong with a route. The zero value is nothing.
type condition struct {
	cut   bool
	delay time.Duration
}

// network holds the faults between members. The gates carry them out.
type network struct {
	mu      sync.RWMutex
	faults  map[route]condition
	changed chan struct{}
}

func (n *network) condition(r route) condition {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return n.faults[r]
}

func (n *network) all() map[route]condition {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return maps.Clone(n.faults)
}

func (n *network) alter(routes []route, edit func(*condition)) {
	defer n.wake()
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.faults == nil {
		n.faults = map[route]condition{}
	}
	for _, r := range routes {
		state := n.faults[r]
		edit(&state)
		if n.faults[r] = state; state == (condition{}) {
			delete(n.faults, r)
		}
	}
}

// next returns a channel that is closed when a route, or a member, may have become passable.
func (n *network) next() <-chan struct{} {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.changed == nil {
		n.changed = make(chan struct{})
	}
	return n.changed
}

func (n *network) wake() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.changed != nil {
		close(n.changed)
		n.changed = nil
	}
}
