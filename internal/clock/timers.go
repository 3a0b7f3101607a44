package clock

import (
	"slices"
	"sync"
	"time"
)

// A timer runs on one of the system's, which is set again whenever the clock moves.
type timer struct {
	due    time.Time
	f      func()
	chore  bool
	system *time.Timer
}

// timers are those that have neither fired nor been stopped. Whoever takes one out decides which it is.
type timers struct {
	mu      sync.Mutex // held too while the offset changes
	pending map[*timer]bool
}

// AfterFunc calls f once d has passed on this clock, unless stop is called first. F must not block.
func (c *Clock) AfterFunc(d time.Duration, f func()) (stop func() bool) {
	return c.start(d, &timer{f: f})
}

// Chore is AfterFunc for what may as well be done late, so that [Clock.Advance] makes no halt for it.
func (c *Clock) Chore(d time.Duration, f func()) (stop func() bool) {
	return c.start(d, &timer{f: f, chore: true})
}

func (c *Clock) start(d time.Duration, t *timer) (stop func() bool) {
	c.timers.mu.Lock()
	defer c.timers.mu.Unlock()
	if c.timers.pending == nil {
		c.timers.pending = map[*timer]bool{}
	}
	c.timers.pending[t], t.due = true, c.Now().Add(d)
	t.system = time.AfterFunc(d, func() {
		if c.timers.take(t) {
			t.f()
		}
	})
	return func() bool { return c.timers.take(t) }
}

func (all *timers) take(t *timer) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	pending := all.pending[t]
	delete(all.pending, t)
	t.system.Stop()
	return pending
}

// untilNext is how long it is until the first timer is due, or limit if that is sooner.
func (c *Clock) untilNext(limit time.Duration) time.Duration {
	c.timers.mu.Lock()
	defer c.timers.mu.Unlock()
	now := c.Now()
	for t := range c.timers.pending {
		if !t.chore {
			limit = min(limit, t.due.Sub(now))
		}
	}
	return max(limit, 0)
}

// Jump moves the clock at once, and then fires the timers that are due, in order.
func (c *Clock) Jump(d time.Duration) {
	var due []*timer
	c.timers.mu.Lock()
	c.offset.Add(int64(d))
	now := c.Now()
	for t := range c.timers.pending {
		if left := t.due.Sub(now); left > 0 {
			t.system.Reset(left)
			continue
		}
		t.system.Stop()
		delete(c.timers.pending, t)
		due = append(due, t)
	}
	c.timers.mu.Unlock()
	slices.SortFunc(due, func(a, b *timer) int { return a.due.Compare(b.due) })
	for _, t := range due {
		t.f()
	}
}
