package loop

import "time"

// An owner of n objects is woken by the changes to each, and counts all n each time. Left to run as often as it
// could, it would take a whole processor from the work that it is waiting for.
const (
	restPerObject = 50 * time.Microsecond // many times what it takes to count one
	shortestRest  = 10 * time.Millisecond
)

// Rest puts off a key's next reconcile, in proportion to the objects that this one has gone through.
func (c *Controller) Rest(key Key, objects int) {
	if pause := time.Duration(objects) * restPerObject; pause >= shortestRest {
		c.mu.Lock()
		defer c.mu.Unlock()
		if until := time.Now().Add(pause); until.After(c.rests[key]) {
			c.rests[key] = until
		}
	}
}

// resting queues a key for the end of its rest, if that is yet to come.
func (c *Controller) resting(key Key) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	left := time.Until(c.rests[key])
	if left > 0 {
		c.queue.AddAfter(key, left)
	} else {
		delete(c.rests, key)
	}
	return left > 0
}
