package etcd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
)

// Remove takes members out of the cluster for good, and deletes their data.
func (c *Cluster) Remove(ctx context.Context, who string) ([]string, error) {
	if who == All {
		return nil, errors.New("cannot remove every member")
	}
	return c.each(ctx, "remove", who, anyMember, c.remove)
}

// Replace removes members, and adds an empty one under each name, as for a machine whose disk is lost.
func (c *Cluster) Replace(ctx context.Context, who string) ([]string, error) {
	return c.each(ctx, "replace", who, anyMember, c.replace)
}

func (c *Cluster) replace(ctx context.Context, m *member) error {
	if err := c.checkCanAdd(ctx); err != nil {
		return err
	}
	if err := c.leave(ctx, m, pendingReplace); err != nil {
		return err
	}
	return c.add(ctx, m.name)
}

func (c *Cluster) remove(ctx context.Context, m *member) error {
	if err := c.leave(ctx, m, pendingRemove); err != nil {
		return err
	}
	return c.save()
}

// leave takes a member out of etcd and deletes its data. It stays in cluster.json until the caller's next save.
func (c *Cluster) leave(ctx context.Context, m *member, change string) error {
	others := c.filter(func(other *member) bool { return other != m && running(other) })
	switch {
	case len(c.members()) == 1:
		return fmt.Errorf("cannot remove %s: it is the only member", m.name)
	case !c.Status(ctx, 0).Quorum:
		return fmt.Errorf("cannot remove %s without a quorum", m.name)
	case c.connected(others) < majority(len(c.members())-1):
		return fmt.Errorf("cannot remove %s: the members that are left would have no quorum", m.name)
	}
	if err := c.setPending(m, change); err != nil {
		return err
	}
	err := c.retry(ctx, func(ctx context.Context) error {
		if err := c.transferLeadership(ctx, m, others); err != nil {
			return err
		}
		_, err := c.client.MemberRemove(ctx, m.id.Load())
		return ignoreGone(err)
	})
	if err != nil {
		if c.alive.Err() == nil {
			// The caller is told of the failure, and would not expect a later start to remove the member.
			err = errors.Join(err, c.setPending(m, ""))
		}
		return fmt.Errorf("%s may not have been removed: %w", m.name, err)
	}
	c.stepDone("removed " + m.name + " from etcd")
	return c.forget(m)
}

// transferLeadership has a member that leads hand over, so that the others need no election when it goes.
func (c *Cluster) transferLeadership(ctx context.Context, m *member, others []*member) error {
	lead, err := c.awaitLeadership(ctx)
	if err != nil || lead.leader.member != m {
		return err
	}
	i := slices.IndexFunc(others, func(transferee *member) bool { return c.connected([]*member{m, transferee}) == 2 })
	if i >= 0 {
		_, _ = c.client.MoveLeader(ctx, others[i].id.Load()) // Its success ends the leadership, and so the call.
	}
	if lead.active() {
		return errors.New("it did not hand over its leadership")
	}
	return nil
}

// forget drops all that is left of a member, but for its record.
func (c *Cluster) forget(m *member) error {
	c.closeMember(m)
	forgetMetrics(m)
	c.network.Alter(bothWays([]*member{m}, c.members()), mend)
	memberList := c.filter(func(other *member) bool { return other != m })
	c.memberList.Store(&memberList)
	defer c.stepDone("deleted the data of " + m.name)
	return os.RemoveAll(m.dir)
}
