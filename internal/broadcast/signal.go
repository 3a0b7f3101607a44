// Package broadcast lets goroutines wait for a change without polling. It is a sync.Cond that works in a select.
package broadcast

import (
	"context"
	"sync"
)

// Signal wakes all who wait for the next time that something happens. Its zero value is ready to use.
type Signal struct {
	mu   sync.Mutex
	next chan struct{} // nil while nobody waits
}

// Next returns a channel that the next Notify closes. Take it before looking at the state that it
// is about, or a change may fall between the two.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = make(chan struct{})
	}
	return s.next
}

// Notify wakes all who wait. It never blocks.
func (s *Signal) Notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next != nil {
		close(s.next)
		s.next = nil
	}
}

// Wait returns once done reports true, which it asks now and after each Notify, or with the cause of ctx's end.
func (s *Signal) Wait(ctx context.Context, done func() bool) error {
	for next := s.Next(); !done(); next = s.Next() {
		select {
		case <-next:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}
