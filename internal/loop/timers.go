package loop

import (
	"time"

	"github.com/minikubeapi/minikube-api/internal/clock"
)

// An alarm is the time at which a key is to be queued.
type alarm struct {
	due  time.Time
	stop func() bool
}

// Clock is the cluster's time, which may be ahead of the system's.
func (c *Controller) Clock() *clock.Clock { return c.group.clock }

// WakeAfter queues a key later, by the cluster's clock. If it is asked twice, the earlier time holds.
func (c *Controller) WakeAfter(key Key, delay time.Duration) {
	c.setAlarm(key, delay, c.Clock().AfterFunc)
}

// Chore is WakeAfter for work that may as well be done late.
func (c *Controller) Chore(key Key, delay time.Duration) { c.setAlarm(key, delay, c.Clock().Chore) }

// Poll is WakeAfter in real time, for a heartbeat or another look at what others are doing. They get no further
// when the cluster's clock is moved.
func (c *Controller) Poll(key Key, delay time.Duration) { c.queue.AddAfter(key, delay) }

func (c *Controller) setAlarm(key Key, delay time.Duration, start func(time.Duration, func()) func() bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	next, earlier := &alarm{due: c.Clock().Now().Add(delay)}, c.alarms[key]
	if c.queue.ShuttingDown() || earlier != nil && (!next.due.Before(earlier.due) || !earlier.stop()) {
		return
	}
	c.alarms[key] = next
	next.stop = start(delay, func() {
		c.mu.Lock()
		delete(c.alarms, key)
		c.mu.Unlock()
		c.wake("", []Key{key})
	})
}

// stopAlarms follows the queue's shutdown, after which none is set.
func (c *Controller) stopAlarms() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, a := range c.alarms {
		a.stop()
	}
}
