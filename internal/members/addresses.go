package members

import (
	"context"
	"fmt"
	"time"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	"go.etcd.io/etcd/client/pkg/v3/types"
	"go.etcd.io/etcd/server/v3/storage/backend"
	"go.etcd.io/etcd/server/v3/storage/datadir"
	"go.etcd.io/etcd/server/v3/storage/schema"
)

// rewriteAddresses deals with peer ports that were taken while the cluster was down. etcd changes an
// address only by consensus, for which the members must first find each other, so their databases are
// edited before they start. It returns the members that moved.
func (c *Cluster) rewriteAddresses(before []record) (moved []*member, err error) {
	for _, record := range before {
		moved = append(moved, c.those(func(m *member) bool {
			return m.name == record.Name && record.ID != 0 && m.peerPort.address() != record.Peer
		})...)
	}
	if len(moved) == 0 {
		return nil, nil
	}
	for _, m := range c.members() {
		if path := datadir.ToBackendFileName(m.dir); fileutil.Exist(path) {
			if err := rewriteDatabase(path, moved); err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	return moved, nil
}

func rewriteDatabase(path string, moved []*member) error {
	fuse := newFuse()
	return fuse.protect(func() error {
		database := backend.NewDefaultBackend(fuse.logger(), path)
		list := schema.NewMembershipBackend(fuse.logger(), database)
		list.MustCreateBackendBuckets()
		known, _ := list.MustReadMembersFromBackend()
		for _, m := range moved {
			if entry := known[types.ID(m.id.Load())]; entry != nil {
				entry.PeerURLs = []string{m.peerPort.url()}
				list.MustSaveMemberToBackend(entry)
			}
		}
		return database.Close()
	})
}

// announceAddresses puts the new addresses in the log too, after any old ones that a member may replay.
func (c *Cluster) announceAddresses(ctx context.Context, moved []*member) error {
	for _, m := range moved {
		err := c.insist(ctx, func(ctx context.Context) error {
			_, err := c.client.MemberUpdate(ctx, m.id.Load(), []string{m.peerPort.url()})
			return ignoreGone(err)
		})
		if err != nil {
			return fmt.Errorf("moving %s to a free port: %w", m.name, err)
		}
	}
	return nil
}

// insist repeats a change of members that does no harm twice. Raft silently drops one that comes while
// another is pending, or before a new leader has caught up.
func (c *Cluster) insist(ctx context.Context, attempt func(context.Context) error) error {
	for limit := 250 * time.Millisecond; ; limit = min(2*limit, 4*time.Second) {
		try, cancel := context.WithTimeout(ctx, limit)
		err := attempt(try)
		cancel()
		if err == nil || !c.Status(ctx, 0).Quorum || !sleep(ctx, 10*time.Millisecond) {
			return err
		}
	}
}
