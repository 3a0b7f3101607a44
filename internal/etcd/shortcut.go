package etcd

import (
	"slices"

	"go.etcd.io/raft/v3/raftpb"
)

// A shortcut delivers a Raft message by a function call, and reports whether it could.
type shortcut func(*raftpb.Message) bool

// shortcutFrom spares a member the sockets and the encoding, which are most of what three members cost over one.
// It serves only a sound route between two engines in this process. All else goes to the peer's port, as ever.
func (c *Cluster) shortcutFrom(from *member) shortcut {
	return func(message *raftpb.Message) bool {
		members := c.members()
		i := slices.IndexFunc(members, func(m *member) bool { return m.id.Load() == message.GetTo() })
		// A proposal would keep its sender waiting until the receiver had a leader.
		if i < 0 || down(from) || message.GetType() == raftpb.MsgProp || !c.network.Sound(route(from, members[i])) {
			return false
		}
		receiver := members[i].current.Load()
		if receiver == nil {
			return false
		}
		message.Entries = slices.Clone(message.Entries) // The receiver keeps the slice. The entries never change.
		return receiver.engine.(*server).etcd.Process(receiver.alive, message) == nil
	}
}

// shortcutTransport tries the shortcut first.
type shortcutTransport struct {
	pinnedTransport
	shortcut shortcut
}

func (t shortcutTransport) Send(messages []*raftpb.Message) {
	for i, message := range messages {
		if !t.shortcut(message) {
			t.pinnedTransport.Send(messages[i : i+1])
		}
	}
}
