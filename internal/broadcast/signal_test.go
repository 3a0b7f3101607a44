package broadcast

import (
	"context"
	"errors"
	"testing"
)

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func TestNotifyWakesOnlyThoseWhoCameBefore(t *testing.T) {
	var s Signal
	first, second := s.Next(), s.Next()
	s.Notify()
	if later := s.Next(); !closed(first) || !closed(second) || closed(later) {
		t.Errorf("closed: first %t, second %t, later %t", closed(first), closed(second), closed(later))
	}
}

func TestWaitSeesAChangeMadeWhileItLooks(t *testing.T) {
	var s Signal
	looks := 0
	err := s.Wait(t.Context(), func() bool {
		looks++
		s.Notify()
		return looks == 3
	})
	if err != nil || looks != 3 {
		t.Errorf("Wait = %v after %d looks, want nil after 3", err, looks)
	}
}

func TestWaitEndsWithItsContext(t *testing.T) {
	cause := errors.New("stopped")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(cause)
	if err := new(Signal).Wait(ctx, func() bool { return false }); !errors.Is(err, cause) {
		t.Errorf("Wait = %v, want %v", err, cause)
	}
}
