package etcd

import (
	"context"
	"fmt"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"
	"go.etcd.io/etcd/client/pkg/v3/types"
	"go.etcd.io/etcd/server/v3/etcdserver/api/rafthttp"
	"go.etcd.io/etcd/server/v3/storage/backend"
	"go.etcd.io/etcd/server/v3/storage/datadir"
	"go.etcd.io/etcd/server/v3/storage/schema"
)

// rewriteAddresses deals with peer ports that were taken while the cluster was down. etcd changes an
// address only by consensus, for which the members must first find each other, so their databases are
// edited before they start. It returns the members that moved.
func (c *Cluster) rewriteAddresses(before []record) (moved []*member, err error) {
	for _, record := range before {
		moved = append(moved, c.filter(func(m *member) bool {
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
	hook := newFatalHook()
	return hook.protect(func() error {
		database := backend.NewDefaultBackend(hook.logger(), path)
		list := schema.NewMembershipBackend(hook.logger(), database)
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

// announceAddresses puts the new addresses in the log too, which is where a later newcomer learns them.
func (c *Cluster) announceAddresses(ctx context.Context, moved []*member) error {
	for _, m := range moved {
		err := c.retry(ctx, func(ctx context.Context) error {
			_, err := c.client.MemberUpdate(ctx, m.id.Load(), []string{m.peerPort.url()})
			return ignoreGone(err)
		})
		if err != nil {
			return fmt.Errorf("moving %s to a free port: %w", m.name, err)
		}
	}
	return nil
}

// pinnedTransport keeps a member from following old addresses, which it meets again when it replays its log.
type pinnedTransport struct {
	rafthttp.Transporter
	addresses map[uint64]string
}

func (p pinnedTransport) AddPeer(id types.ID, urls []string) {
	if url, known := p.addresses[uint64(id)]; known {
		urls = []string{url}
	}
	p.Transporter.AddPeer(id, urls)
}

func (p pinnedTransport) UpdatePeer(types.ID, []string) {}
