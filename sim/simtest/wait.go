package simtest

import (
	"context"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const (
	defaultPatience = 30 * time.Second
	firstPause      = time.Millisecond
	longestPause    = 50 * time.Millisecond
)

// WaitFor calls get until it returns want, as go-cmp compares them. An error from get is a reason to try again.
// After 30 seconds the test fails, with the difference between want and the last value.
func WaitFor[T any](t testing.TB, want T, get func(context.Context) (T, error), options ...cmp.Option) {
	t.Helper()
	ctx, cancel, patience := waiting(t)
	defer cancel()
	var problem string
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		switch got, err := get(ctx); {
		case err == nil && cmp.Equal(want, got, options...):
			return
		case err == nil:
			problem = "the last state (-want +got):\n" + cmp.Diff(want, got, options...)
		case ctx.Err() == nil || problem == "": // being cut short is no news
			problem = "the last error: " + err.Error()
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			t.Fatalf("gave up waiting after %v; %s", patience, problem)
		}
	}
}

// Within returns t with another limit for waits:
//
//	simtest.WaitFor(simtest.Within(t, 2*time.Minute), want, get)
func Within(t testing.TB, limit time.Duration) testing.TB { return limited{t, limit} }

type limited struct {
	testing.TB
	limit time.Duration
}

// waiting returns the context of a wait. It does not descend from the test's, which has ended in a cleanup.
func waiting(t testing.TB) (context.Context, context.CancelFunc, time.Duration) {
	patience := defaultPatience
	if l, ok := t.(limited); ok {
		patience = l.limit
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	return ctx, cancel, patience
}
