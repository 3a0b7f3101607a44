package etcd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
)

// Add brings in a new member and returns its name. It joins as a learner, which gets the log but no
// vote, and is promoted once it has caught up: the majority never has to wait for an empty member.
func (c *Cluster) Add(ctx context.Context) (name string, err error) {
	err = c.change(ctx, func(ctx context.Context) error {
		if len(c.members()) >= maxMembers {
			return fmt.Errorf("a cluster has at most %d members", maxMembers)
		}
		if err := c.checkCanAdd(ctx); err != nil {
			return err
		}
		for number := 1; name == "" || slices.Contains(names(c.members()), name); number++ {
			name = nameOf(number)
		}
		return c.add(ctx, name)
	})
	if err != nil {
		return "", err
	}
	c.logFault("add", []string{name})
	return name, nil
}

// Remove takes members out of the cluster for good, and deletes their data.
func (c *Cluster) Remove(ctx context.Context, who string) ([]string, error) {
	if who == All {
		return nil, errors.New("cannot remove every member")
	}
	return c.each(ctx, "remove", who, anyMember, c.remove)
}

// Replace removes members, and adds an empty one under each name, as for a machine whose disk is lost.
func (c *Cluster) Replace(ctx context.Context, who string) ([]string, error) {
	return c.each(ctx, "replace", who, anyMember, func(ctx context.Context, m *member) error {
		if err := c.checkCanAdd(ctx); err != nil {
			return err
		}
		if err := c.remove(ctx, m); err != nil {
			return err
		}
		return c.add(ctx, m.name)
	})
}

func (c *Cluster) checkCanAdd(ctx context.Context) error {
	switch status := c.Status(ctx, 0); {
	case !status.Quorum:
		return errors.New("cannot add a member without a quorum")
	case len(status.Links) > 0:
		// The newcomer asks any member who its peers are, and one that is cut off would not know.
		return errors.New("cannot add a member while links are cut or delayed: heal them first")
	}
	return nil
}

func (c *Cluster) add(ctx context.Context, name string) error {
	if err := os.RemoveAll(c.dir.of(name)); err != nil {
		return err
	}
	m, err := c.register(record{Name: name})
	if err != nil {
		return err
	}
	if err := c.join(ctx, m); err != nil {
		// Whatever of it reached the log is at most a learner, which no majority counts.
		return errors.Join(fmt.Errorf("cannot add %s: %w", name, err), c.forget(m))
	}
	if err := c.save(); err != nil {
		return err
	}
	err = c.retry(ctx, func(ctx context.Context) error {
		_, err := c.client.MemberPromote(ctx, m.id.Load())
		if errors.Is(err, rpctypes.ErrMemberNotLearner) {
			return nil
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("%s joined, but may still be a learner: %w", name, err)
	}
	return c.awaitVoter(ctx, m)
}

// join makes a member a learner, and starts it.
func (c *Cluster) join(ctx context.Context, m *member) error {
	var list []*pb.Member
	err := c.retry(ctx, func(ctx context.Context) error {
		if _, err := c.client.MemberAddAsLearner(ctx, []string{m.peerPort.url()}); err != nil && !errors.Is(err, rpctypes.ErrPeerURLExist) {
			return err
		}
		answer, err := c.client.MemberList(ctx)
		if err == nil {
			list = answer.Members
		}
		return err
	})
	if err != nil {
		return err
	}
	m.joining = map[string]string{}
	for _, peer := range list {
		name := fmt.Sprint(peer.ID) // Only the newcomer's own name matters.
		if peer.PeerURLs[0] == m.peerPort.url() {
			name = m.name
		}
		m.joining[name] = peer.PeerURLs[0]
	}
	// It fails until the member that it asks has heard of it.
	return c.retry(ctx, func(context.Context) error { return c.launch(ctx, m) })
}

// awaitVoter waits until the member itself knows that it may vote.
func (c *Cluster) awaitVoter(ctx context.Context, m *member) error {
	return c.retry(ctx, func(ctx context.Context) error {
		if !m.observe(ctx, 0) || !slices.Contains(m.lastSeen.Load().Voters, m.id.Load()) {
			return fmt.Errorf("%s was promoted, but has not heard so", m.name)
		}
		return nil
	})
}

func (c *Cluster) remove(ctx context.Context, m *member) error {
	others := c.filter(func(other *member) bool { return other != m && running(other) })
	switch {
	case len(c.members()) == 1:
		return fmt.Errorf("cannot remove %s: it is the only member", m.name)
	case !c.Status(ctx, 0).Quorum:
		return fmt.Errorf("cannot remove %s without a quorum", m.name)
	case c.connected(others) < majority(len(c.members())-1):
		return fmt.Errorf("cannot remove %s: the members that are left would have no quorum", m.name)
	}
	err := c.retry(ctx, func(ctx context.Context) error {
		if err := c.transferLeadership(ctx, m, others); err != nil {
			return err
		}
		_, err := c.client.MemberRemove(ctx, m.id.Load())
		return ignoreGone(err)
	})
	if err != nil {
		return fmt.Errorf("%s may not have been removed: %w", m.name, err)
	}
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

// forget drops all that is left of a member.
func (c *Cluster) forget(m *member) error {
	c.closeMember(m)
	forgetMetrics(m)
	c.network.Alter(bothWays([]*member{m}, c.members()), mend)
	memberList := c.filter(func(other *member) bool { return other != m })
	c.memberList.Store(&memberList)
	if err := c.save(); err != nil {
		return err
	}
	return os.RemoveAll(m.dir)
}

func ignoreGone(err error) error {
	if errors.Is(err, rpctypes.ErrMemberNotFound) {
		return nil
	}
	return err
}

// retry repeats a change of members that does no harm twice. Raft silently drops one that comes while
// another is pending, or before a new leader has caught up.
func (c *Cluster) retry(ctx context.Context, attempt func(context.Context) error) error {
	for limit := 250 * time.Millisecond; ; limit = min(2*limit, 4*time.Second) {
		try, cancel := context.WithTimeout(ctx, limit)
		err := attempt(try)
		cancel()
		if err == nil || !c.Status(ctx, 0).Quorum || !sleep(ctx, 10*time.Millisecond) {
			return err
		}
	}
}
