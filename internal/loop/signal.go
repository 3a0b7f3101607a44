package loop

import (
	"context"
	"sync"
)

// signal lets goroutines wait for a condition without polling. Unlike a sync.Cond, it heeds a context.
type signal struct {
	mu   sync.Mutex
	next chan struct{}
}

// notify makes all who wait check their conditions again.
func (s *signal) notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

func (s *signal) wait(ctx context.Context, done func() bool) error {
	for {
		s.mu.Lock()
		if s.next == nil {
			s.next = make(chan struct{})
		}
		next := s.next
		s.mu.Unlock()
		if done() {
			return nil
		}
		select {
		case <-next:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
