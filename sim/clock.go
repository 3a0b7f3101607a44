package sim

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/internal/managers"
)

const (
	// clockKey holds the clock's offset, so that time does not run backwards in a cluster that starts from this one's data.
	clockKey  = "/minikube-api/clock"
	maxOffset = 100 * 365 * 24 * time.Hour
	// The controllers get haltPatience to react to a hop of the clock. Once that has not been enough, they are
	// taken to be stuck, as on a request that always fails, and get only a moment.
	haltPatience, stuckPatience = 10 * time.Second, 50 * time.Millisecond
)

// Now is the cluster's time, which is the system's until [Cluster.AdvanceClock] is called.
func (c *Cluster) Now() time.Time { return c.clock.Now() }

// AdvanceClock lets d pass without the wait. The clock halts at each timer on the way, such as a CronJob's schedule,
// a deadline, a back-off, a probe or a container's sleep, until the built-in controllers and the nodes have reacted.
// The API's timestamps follow it. It takes a quorum.
//
// Raft, Leases, heartbeats, tokens and certificates keep real time. So do the timers of your own controller, for
// which the clock does not halt. Give it [Cluster.Now] if it compares the API's timestamps with the present.
func (c *Cluster) AdvanceClock(ctx context.Context, d time.Duration) error {
	if err := c.advancing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.advancing.Release(1)
	if d < 0 || d > maxOffset-c.clock.Offset() {
		return fmt.Errorf("cannot advance the clock by %v: it only goes forward, and at most 100 years in all", d)
	}
	if err := c.saveClock(ctx, c.clock.Offset()+d); err != nil {
		return err
	}
	c.narrateFault("clock advance", d.String(), time.Now())
	from := c.clock.Offset()
	if err := c.clock.Advance(ctx, d, c.reaction(ctx)); err != nil {
		return fmt.Errorf("the clock has advanced by only %v of %v: %w", c.clock.Offset()-from, d, err)
	}
	return nil
}

// reaction returns what waits, at each halt of the clock, for the containers and then for the controllers.
func (c *Cluster) reaction(ctx context.Context) func() (ended bool) {
	var leases []string
	if slices.ContainsFunc(c.Managers(), func(m Manager) bool { return m.State == managers.Running }) {
		leases = c.config.leases()
	}
	patience, stirred := haltPatience, func() bool { return true }
	return func() bool {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		for clock.Lull(); stirred(); clock.Lull() {
			if c.monitor.Settle(ctx, leases...) != nil {
				patience = stuckPatience
				return false
			}
			stirred = c.monitor.Mark()
		}
		patience = haltPatience
		return true
	}
}

func (c *Cluster) saveClock(ctx context.Context, offset time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, etcdTimeout)
	defer cancel()
	if _, err := c.etcd.Put(ctx, clockKey, offset.String()); err != nil {
		return fmt.Errorf("the clock has not moved, since etcd could not record it: %w", err)
	}
	return nil
}

func (c *Cluster) loadClock(ctx context.Context) error {
	if c.startsEmpty() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, etcdTimeout)
	defer cancel()
	found, err := c.etcd.Get(ctx, clockKey)
	if err != nil {
		return fmt.Errorf("reading %s in etcd: %w", clockKey, err)
	}
	for _, kv := range found.Kvs {
		offset, err := time.ParseDuration(string(kv.Value))
		if err != nil || offset < 0 || offset > maxOffset {
			return fmt.Errorf("%s in etcd is damaged: %q is not how far a clock is ahead", clockKey, kv.Value)
		}
		c.clock.Jump(offset)
	}
	return nil
}
