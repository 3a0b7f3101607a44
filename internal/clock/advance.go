package clock

import (
	"context"
	"runtime/metrics"
	"time"
)

// One jump would not do. A Job that sleeps for five minutes and is kept for one has a second timer only once the
// first has fired, and a rollout would miss its deadline before its Pods had had their turn. So time passes in
// hops, from each timer to the next, with a halt in which the cluster reacts.

const (
	// A loop that sleeps for a second would make a year take for ever. After so many hops, the rest is covered
	// in strides of equal length.
	exactHops, strides = 1000, 100
	// longestLull bounds the wait for an idle process, since its other work may never pause.
	longestLull = 50
)

// Advance moves the clock by d. Before each hop and after the last it calls react, which waits for what the timers
// have set off, and reports whether that came to an end. If it did not, there is little use in halting often.
func (c *Clock) Advance(ctx context.Context, d time.Duration, react func() (ended bool)) error {
	for hops := exactHops + strides; ; hops-- {
		if !react() {
			hops = min(hops, strides)
		}
		if ctx.Err() != nil || d == 0 {
			return ctx.Err()
		}
		hop := c.untilNext(d)
		if hops <= strides {
			hop = max(hop, d/time.Duration(hops))
		}
		c.Jump(hop)
		d -= hop
	}
}

// Lull waits until no other goroutine can run. A container's programs, its probes and the connections between them
// are goroutines that report to nobody, so that is the one sign that all of them are waiting for the clock again.
func Lull() {
	states := []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}, {Name: "/sched/goroutines/running:goroutines"}}
	for range longestLull {
		time.Sleep(time.Millisecond)
		if metrics.Read(states); states[0].Value.Uint64()+states[1].Value.Uint64() <= 1 {
			return
		}
	}
}
