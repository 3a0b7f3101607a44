package etcd

import (
	"context"
	"fmt"

	"go.etcd.io/etcd/client/pkg/v3/types"
	"go.etcd.io/etcd/server/v3/etcdserver/api/rafthttp"
	"go.etcd.io/etcd/server/v3/storage/backend"
	"go.etcd.io/etcd/server/v3/storage/schema"
)

// rewriteAddresses deals with peer ports that were taken while the cluster was down. etcd changes an
// address only by consensus, for which the members must first find each other, so their databases are
// edited before they start. It goes by what each database holds, since a kill may have fallen between
// two of them. It returns the members that moved.
func (c *Cluster) rewriteAddresses(sound []*memberFiles) ([]*member, error) {
	moved := map[*member]bool{}
	for _, f := range sound {
		stale := c.filter(func(m *member) bool {
			url, known := f.db.peerURLs[m.id.Load()]
			return known && url != m.peerPort.url()
		})
		if len(stale) == 0 {
			continue
		}
		path := databasePath(f.member.dir)
		if err := rewriteDatabase(path, stale); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		c.stepDone("rewrote the addresses in " + f.member.name)
		for _, m := range stale {
			moved[m] = true
		}
	}
	return c.filter(func(m *member) bool { return moved[m] || m.peerPort.refusal != nil }), nil
}

func rewriteDatabase(path string, moved []*member) error {
	hook := newFatalHook()
	return hook.protect(func() error {
		database := backend.NewDefaultBackend(hook.logger(), path)
		list := schema.NewMembershipBackend(hook.logger(), database)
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
	*rafthttp.Transport
	addresses map[uint64]string
}

func (p pinnedTransport) AddPeer(id types.ID, urls []string) {
	if url, known := p.addresses[uint64(id)]; known {
		urls = []string{url}
	}
	p.Transport.AddPeer(id, urls)
	_ = stopProbes(p.Transport) // It worked at the start.
}

func (p pinnedTransport) UpdatePeer(types.ID, []string) {}
