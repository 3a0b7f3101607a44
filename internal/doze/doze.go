// Package doze tells a cluster's parts when nobody is looking, so that they can spare their signs of life.
//
// Heartbeats are nearly all that an idle cluster does, and here they come several times as often as in Kubernetes,
// so that a fault shows in seconds. But all the parts are in one process, where nothing fails unless it is told to.
// So while no client has a request open and no fault has been asked for, they all slow down together. The next
// request brings back the usual pace, and the first fault keeps it for good.
//
// Kubernetes has no counterpart. CockroachDB quiesces its idle Raft groups in much the same way.
package doze

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minikubeapi/minikube-api/internal/broadcast"
)

// Slowdown is how many times further apart heartbeats are in a cluster that dozes.
const Slowdown = 5

// State says whether a cluster dozes. The zero value never does until it is allowed to.
type State struct {
	dozing  atomic.Bool
	changed broadcast.Signal

	mu        sync.Mutex
	after     time.Duration
	timer     *time.Timer
	requests  int
	disturbed bool
}

type stateKey struct{}

// NewContext lets the parts that run under a context find the state.
func NewContext(ctx context.Context, s *State) context.Context {
	return context.WithValue(ctx, stateKey{}, s)
}

// From returns the context's state, or one that never dozes.
func From(ctx context.Context) *State {
	if s, ok := ctx.Value(stateKey{}).(*State); ok {
		return s
	}
	return new(State)
}

// Allow lets the cluster doze whenever it has been left alone for this long.
func (s *State) Allow(after time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.after, s.timer = after, time.AfterFunc(after, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.set(s.requests == 0 && !s.disturbed)
	})
}

// Disturb wakes the cluster for good.
func (s *State) Disturb() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.disturbed = true; s.timer != nil {
		s.timer.Stop()
	}
	s.set(false)
}

// Wakeful keeps the cluster awake for the requests that a handler serves.
func (s *State) Wakeful(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.count(+1)
		defer s.count(-1)
		next.ServeHTTP(w, r)
	})
}

func (s *State) count(requests int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.requests += requests; s.requests == 0 && s.timer != nil && !s.disturbed {
		s.timer.Reset(s.after)
	}
	s.set(false)
}

func (s *State) set(dozing bool) {
	if s.dozing.Swap(dozing) != dozing {
		s.changed.Notify()
	}
}

// Dozing reports whether the cluster dozes now.
func (s *State) Dozing() bool { return s.dozing.Load() }

// Changed returns a channel that is closed when the cluster next dozes off or wakes.
func (s *State) Changed() <-chan struct{} { return s.changed.Next() }

// Skips reports whether to leave out a heartbeat, given the time of the last and their usual interval.
func (s *State) Skips(last time.Time, interval time.Duration) bool {
	return s.Dozing() && time.Since(last) < Slowdown*interval
}

// AwaitWaking returns when the cluster is awake or ctx has ended.
func (s *State) AwaitWaking(ctx context.Context) {
	_ = s.changed.Wait(ctx, func() bool { return !s.Dozing() })
}
