package etcd

import (
	"github.com/minikubeapi/minikube-api/internal/doze"
)

// followDoze slows every member's clock while the cluster dozes. Raft counts in ticks, so it does not notice.
func (c *Cluster) followDoze() {
	for {
		changed := c.config.Doze.Changed()
		c.setPace()
		select {
		case <-changed:
		case <-c.alive.Done():
			return
		}
	}
}

func (c *Cluster) setPace() {
	c.paceMu.Lock()
	defer c.paceMu.Unlock()
	tick := c.config.Heartbeat
	if c.config.Doze.Dozing() {
		tick *= doze.Slowdown
	}
	if tick == c.tick {
		return
	}
	c.tick = tick
	for _, m := range c.members() {
		if inc := m.current.Load(); inc != nil {
			inc.engine.(*server).raft.ticker.Reset(tick)
		}
	}
}

// rouse ends dozing for good, before a change. No member can have been paused yet, whose clock this would start.
func (c *Cluster) rouse() {
	c.config.Doze.Disturb()
	c.setPace()
}
