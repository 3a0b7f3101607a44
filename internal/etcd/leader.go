package etcd

import (
	"context"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
)

// A leadership is the time in which requests go to one leader, or to nobody.
type leadership struct {
	leader *incarnation
	term   uint64
	ctx    context.Context // ends only after Cluster.leadership has been replaced
	end    context.CancelFunc
}

func newLeadership(leader *incarnation, term uint64) *leadership {
	l := &leadership{leader: leader, term: term}
	l.ctx, l.end = context.WithCancel(context.Background())
	return l
}

// active reports whether there is a leader that has not stepped down.
func (l *leadership) active() bool { return l.leader != nil && l.leader.leading() != 0 }

// updateLeader finds out who leads. A leader that is cut off goes on claiming to for a while, so the highest
// term wins. Only the members' own word counts: a real client could not see the network either.
func (c *Cluster) updateLeader() {
	c.leaderMu.Lock()
	defer c.leaderMu.Unlock()
	var leader *incarnation
	var highest uint64
	for _, m := range c.members() {
		if inc := m.current.Load(); inc != nil && !inc.paused.Load() {
			if term := inc.leading(); term > highest {
				leader, highest = inc, term
			}
		}
	}
	if old := c.leadership.Load(); old.leader != leader || old.term != highest {
		c.leadership.Store(newLeadership(leader, highest))
		old.end()
		if leader != nil {
			c.config.Logger.Debug("election", "lease", "etcd", "holder", leader.member.name, "term", highest)
		}
	}
}

func (c *Cluster) currentLeadership() (*leadership, error) {
	if lead := c.leadership.Load(); lead.active() {
		return lead, nil
	}
	return nil, rpctypes.ErrGRPCNoLeader
}

// leader returns nil if there is none.
func (c *Cluster) leader() *member {
	if lead := c.leadership.Load(); lead.active() {
		return lead.leader.member
	}
	return nil
}

func (c *Cluster) awaitLeadership(ctx context.Context) (*leadership, error) {
	for {
		lead := c.leadership.Load()
		if lead.active() {
			return lead, nil
		}
		select {
		case <-lead.ctx.Done():
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-c.alive.Done():
			return nil, errClosed
		}
	}
}

// AwaitLeader returns the leader's name, once there is one.
func (c *Cluster) AwaitLeader(ctx context.Context) (string, error) {
	lead, err := c.awaitLeadership(ctx)
	if err != nil {
		return "", err
	}
	return lead.leader.member.name, nil
}
