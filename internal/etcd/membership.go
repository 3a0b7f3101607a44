package etcd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
)

// Add brings in a new member and returns its name. It joins as a learner, which gets the log but no
// vote, and is promoted once it has caught up: the majority never has to wait for an empty member.
func (c *Cluster) Add(ctx context.Context) (name string, err error) {
	began := time.Now()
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
	c.logFault("add", []string{name}, began)
	return name, nil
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
	m, err := c.register(record{Name: name, Pending: pendingAdd})
	if err != nil {
		return err
	}
	if err := c.join(ctx, m); err != nil {
		return errors.Join(fmt.Errorf("cannot add %s: %w", name, err), c.abandon(ctx, m))
	}
	// Its ID is saved before it can have a vote.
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
	c.stepDone("promoted " + name)
	if err := c.setPending(m, ""); err != nil {
		return err
	}
	return c.awaitVoter(ctx, m)
}

// abandon undoes a join that failed, unless the cluster is closing: then the next start takes it up.
func (c *Cluster) abandon(ctx context.Context, m *member) error {
	if c.alive.Err() != nil {
		return nil
	}
	err := c.forget(m)
	_, _ = c.removeStrayLearners(ctx) // One that stays counts in no majority, and goes at the next start.
	return errors.Join(err, c.save())
}

// join makes a member a learner, and starts it.
func (c *Cluster) join(ctx context.Context, m *member) error {
	if err := c.save(); err != nil {
		return err
	}
	err := c.retry(ctx, func(ctx context.Context) error {
		_, err := c.client.MemberAddAsLearner(ctx, []string{m.peerPort.url()})
		if errors.Is(err, rpctypes.ErrPeerURLExist) {
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	c.stepDone("added " + m.name + " to etcd")
	list, err := c.listMembers(ctx)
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
	defer c.stepDone("launched " + m.name)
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
