package network

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"sync"

	"github.com/minikubeapi/minikube-api/internal/nodes"
)

// A Hop is one step on the way of a request.
type Hop struct {
	At      string `json:"at"`
	Outcome string `json:"outcome"`
}

// A route is the way that one connection has gone. An Ingress adds to it from its own goroutine.
type route struct {
	explain bool // whether to keep the hops

	mu      sync.Mutex
	hops    []Hop
	address netip.AddrPort // that was dialled last
	service string         // that it went through last
	reply   nodes.Reply
}

func (r *route) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

func (r *route) pass(at, format string, args ...any) {
	if r.explain {
		r.update(func() { r.hops = append(r.hops, Hop{at, fmt.Sprintf(format, args...)}) })
	}
}

// stop notes where and why the route ends, and returns the reason.
func (r *route) stop(at string, err error) error {
	r.pass(at, "%v", err)
	r.update(func() { r.reply.Error = cmp.Or(r.reply.Error, err.Error()) })
	return err
}

func (r *route) asked() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return cmp.Or(r.service, r.address.String())
}

func (r *route) result() (nodes.Reply, []Hop) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.reply, slices.Clone(r.hops)
}
