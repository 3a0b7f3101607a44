package clustertest

import (
	"context"
	"fmt"
	"reflect"
	"testing"
	"time"
)

const (
	defaultPatience = 30 * time.Second
	firstPause      = time.Millisecond
	longestPause    = 50 * time.Millisecond
)

// Settle waits until the built-in controllers and the nodes have nothing more to do. It does not wait for your
// own controller, or for timers. After 30 seconds the test fails, with who was still at work.
func (c *Cluster) Settle(t testing.TB) {
	t.Helper()
	c.WaitQuiet(t, 0)
}

// WaitQuiet is [Cluster.Settle] that also waits until nothing has changed, and no client has asked anything new,
// for a time. That must be longer than your controller's longest pause.
func (c *Cluster) WaitQuiet(t testing.TB, silence time.Duration) {
	t.Helper()
	c.Call(t, "settle", map[string]string{"quiet": silence.String(), "timeout": patienceOf(t).String()}, nil)
}

// AdvanceClock lets time pass for CronJobs, deadlines, back-offs and containers, and returns the cluster's new
// time. Your own controller's timers do not follow it.
func (c *Cluster) AdvanceClock(t testing.TB, d time.Duration) time.Time {
	t.Helper()
	var clock struct{ Time time.Time }
	c.Call(t, "clock/advance", d.String(), &clock)
	return clock.Time
}

// WaitFor calls get until it returns want, as reflect.DeepEqual compares them. An error from get is a reason to
// try again. After 30 seconds the test fails, with the last value.
func WaitFor[T any](t testing.TB, want T, get func(context.Context) (T, error)) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patienceOf(t))
	defer cancel()
	var problem string
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		switch got, err := get(ctx); {
		case err == nil && reflect.DeepEqual(want, got):
			return
		case err == nil:
			problem = fmt.Sprintf("the last state is %#v, want %#v", got, want)
		case ctx.Err() == nil || problem == "": // being cut short is no news
			problem = "the last error: " + err.Error()
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			t.Fatalf("gave up waiting after %v; %s", patienceOf(t), problem)
		}
	}
}

// Within returns t with another limit for waits:
//
//	cluster.Settle(clustertest.Within(t, 2*time.Minute))
func Within(t testing.TB, limit time.Duration) testing.TB { return limited{t, limit} }

type limited struct {
	testing.TB
	limit time.Duration
}

func patienceOf(t testing.TB) time.Duration {
	if l, ok := t.(limited); ok {
		return l.limit
	}
	return defaultPatience
}
