package netfault

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/minikubeapi/minikube-api/internal/broadcast"
)

// A Route is one direction between two hosts.
type Route struct{ From, To string }

// A Condition is what is wrong with a route. The zero value is nothing.
type Condition struct {
	Cut   bool
	Delay time.Duration
}

// Network holds the faults between hosts. Any goroutine may call its methods.
type Network struct {
	// Paused reports whether a host neither sends nor hears. It is set before first use, and
	// whoever changes its answer calls Recheck.
	Paused func(host string) bool

	mu      sync.RWMutex
	faults  map[Route]Condition // never holds a zero Condition
	changed broadcast.Signal
}

// Condition returns the state of a route, which is cut while either end is paused.
func (n *Network) Condition(route Route) Condition {
	if n.Paused(route.From) || n.Paused(route.To) {
		return Condition{Cut: true}
	}
	n.mu.RLock()
	defer n.mu.RUnlock()
	return n.faults[route]
}

// Faults returns the routes that Alter has left cut or delayed.
func (n *Network) Faults() map[Route]Condition {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return maps.Clone(n.faults)
}

// Alter edits the conditions of several routes at one instant.
func (n *Network) Alter(routes []Route, edit func(*Condition)) {
	defer n.Recheck()
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.faults == nil {
		n.faults = map[Route]Condition{}
	}
	for _, route := range routes {
		state := n.faults[route]
		edit(&state)
		if n.faults[route] = state; state == (Condition{}) {
			delete(n.faults, route)
		}
	}
}

// Wait returns once passable reports true, which it asks now and after each Alter and Recheck.
func (n *Network) Wait(ctx context.Context, passable func() bool) error {
	return n.changed.Wait(ctx, passable)
}

// Recheck tells all who Wait that a host has come, gone, paused or resumed.
func (n *Network) Recheck() { n.changed.Notify() }

// Deliver takes as long as one message does, and reports whether it arrives.
func (n *Network) Deliver(ctx context.Context, route Route) bool {
	state := n.Condition(route)
	if state.Cut || state.Delay == 0 {
		return !state.Cut
	}
	select {
	case <-time.After(state.Delay):
		return !n.Condition(route).Cut
	case <-ctx.Done():
		return false
	}
}

// Sound reports whether a route is neither cut nor delayed.
func (n *Network) Sound(route Route) bool { return n.Condition(route) == Condition{} }
