package etcd

import (
	"context"
	"fmt"
	"slices"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
)

// A change of members is made both in etcd's log and in the directory, and a kill can fall between the two.
// So cluster.json names the change before it begins, every step may be repeated, and the next start finishes it.
const (
	pendingAdd     = "add"
	pendingRemove  = "remove"
	pendingReplace = "replace" // becomes pendingAdd once the old member is gone
)

func (c *Cluster) setPending(m *member, change string) error {
	m.pending = change
	return c.save()
}

// finishChanges completes what a kill interrupted. A change that cannot be made now does not stop the cluster.
func (c *Cluster) finishChanges(ctx context.Context) error {
	learners, err := c.removeStrayLearners(ctx)
	if err != nil {
		return fmt.Errorf("listing etcd's members: %w", err)
	}
	for _, m := range c.members() {
		var err error
		switch {
		case m.pending == pendingRemove:
			err = c.remove(ctx, m)
		case m.pending == pendingReplace, m.pending == pendingAdd && down(m), slices.Contains(learners, m.id.Load()):
			err = c.replace(ctx, m)
		case m.pending == pendingAdd: // It was promoted.
			err = c.setPending(m, "")
		}
		if err != nil {
			c.config.Logger.Warn("an interrupted change of members was not finished", "member", m.name, "error", err)
		}
	}
	return ctx.Err()
}

// removeStrayLearners removes those that etcd lists and we do not run. It returns the IDs of the other learners.
func (c *Cluster) removeStrayLearners(ctx context.Context) (ours []uint64, err error) {
	listed, err := c.listMembers(ctx)
	if err != nil {
		return nil, err
	}
	for _, peer := range listed {
		switch {
		case !peer.IsLearner:
		case slices.ContainsFunc(c.members(), func(m *member) bool { return m.id.Load() == peer.ID }):
			ours = append(ours, peer.ID)
		default:
			err := c.retry(ctx, func(ctx context.Context) error {
				_, err := c.client.MemberRemove(ctx, peer.ID)
				return ignoreGone(err)
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return ours, nil
}

// listMembers is a linearizable read, so it sees every change that was committed before it.
func (c *Cluster) listMembers(ctx context.Context) (listed []*pb.Member, err error) {
	err = c.retry(ctx, func(ctx context.Context) error {
		answer, err := c.client.MemberList(ctx)
		if err == nil {
			listed = answer.Members
		}
		return err
	})
	return listed, err
}
