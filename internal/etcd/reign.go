package etcd

import (
	"context"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
)

// A reign is the time in which requests go to one leader, or to nobody.
type reign struct {
	leader *life
	term   uint64
	lasts  context.Context
	end    context.CancelFunc
}

func newReign(leader *life, term uint64) *reign {
	r := &reign{leader: leader, term: term}
	r.lasts, r.end = context.WithCancel(context.Background())
	return r
}

// holds reports whether there is a leader that has not stepped down.
func (r *reign) holds() bool { return r.leader != nil && r.leader.leading() != 0 }

// steer finds out who leads. A leader that is cut off goes on claiming to for a while, so the highest
// term wins. Only the members' own word counts: a real client could not see the network either.
func (c *Cluster) steer() {
	c.steering.Lock()
	defer c.steering.Unlock()
	var leader *life
	var highest uint64
	for _, m := range c.members() {
		if life := m.life.Load(); life != nil && !life.paused.Load() {
			if term := life.leading(); term > highest {
				leader, highest = life, term
			}
		}
	}
	if old := c.reign.Load(); old.leader != leader || old.term != highest {
		c.reign.Store(newReign(leader, highest))
		old.end()
		if leader != nil {
			c.config.Logger.Debug("election", "lease", "etcd", "holder", leader.member.name, "term", highest)
		}
	}
}

func (c *Cluster) currentReign() (*reign, error) {
	if reign := c.reign.Load(); reign.holds() {
		return reign, nil
	}
	return nil, rpctypes.ErrGRPCNoLeader
}

// leader returns nil if there is none.
func (c *Cluster) leader() *member {
	if reign := c.reign.Load(); reign.holds() {
		return reign.leader.member
	}
	return nil
}

func (c *Cluster) awaitReign(ctx context.Context) (*reign, error) {
	for {
		reign := c.reign.Load()
		if reign.holds() {
			return reign, nil
		}
		select {
		case <-reign.lasts.Done():
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-c.alive.Done():
			return nil, errClosed
		}
	}
}

// AwaitLeader returns the leader's name, once there is one.
func (c *Cluster) AwaitLeader(ctx context.Context) (string, error) {
	reign, err := c.awaitReign(ctx)
	if err != nil {
		return "", err
	}
	return reign.leader.member.name, nil
}
