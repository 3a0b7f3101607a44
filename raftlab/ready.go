package raftlab

import (
	"encoding/binary"
	"slices"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"
)

// input makes one call into a node, and then does all that the node asks for. m is the message that the
// call gives it, if it is that kind of call.
func (l *Lab) input(n *node, m *pb.Message, call func()) {
	defer func() {
		// The library panics when it meets the impossible, as a wiped disk makes it do. etcd would exit.
		if reason := recover(); reason != nil {
			n.memory = memory{}
			l.note(n, "crashes, because the library panics: %v", reason)
		}
	}()
	call()
	if m != nil {
		l.observe(n, m)
		ready := n.raw.Ready()
		answer, decided := l.explainAnswer(n, m, ready.Messages)
		l.handle(n, ready, m)
		l.network.label(answer, decided)
	}
	// A node's own vote, and its own copy of an entry, count only once stored; so one Ready leads to another.
	for n.raw.HasReady() {
		l.handle(n, n.raw.Ready(), m)
	}
}

// handle keeps the order that Raft's safety rests on: nothing is sent until what it promises is on disk.
func (l *Lab) handle(n *node, ready raft.Ready, cause *pb.Message) {
	saved, _, _ := n.disk.InitialState()
	l.observe(n, cause)
	l.store(n, ready)
	for _, m := range ready.Messages {
		l.network.send(m)
	}
	if n.seen.GetCommit() > saved.GetCommit() && len(ready.CommittedEntries) > 0 {
		l.note(n, "commits %s", span(ready.CommittedEntries))
	}
	for _, e := range ready.CommittedEntries {
		l.apply(n, e)
	}
	l.answerReads(n, ready.ReadStates)
	l.safety.checkLeaders(l.nodes)
	n.raw.Advance(ready)
}

func (l *Lab) observe(n *node, cause *pb.Message) {
	before := n.seen
	n.seen = n.raw.BasicStatus()
	l.explainRole(n, before, cause)
	l.keepTimer(n, before, cause)
}

// keepTimer resets the lab's election timer whenever the library resets its own.
func (l *Lab) keepTimer(n *node, before raft.BasicStatus, cause *pb.Message) {
	now := n.seen
	if now.GetTerm() != before.GetTerm() || now.RaftState != before.RaftState && now.RaftState != raft.StatePreCandidate {
		l.resetTimer(n)
	}
	votedFor := cause.GetType() == pb.MsgVote && now.GetVote() == cause.GetFrom()
	if (fromLeader(cause) || votedFor) && cause.GetTerm() == now.GetTerm() {
		n.silence = 0
	}
}

func fromLeader(m *pb.Message) bool {
	return m.GetType() == pb.MsgApp || m.GetType() == pb.MsgHeartbeat || m.GetType() == pb.MsgSnap
}

func (l *Lab) store(n *node, ready raft.Ready) {
	if !raft.IsEmptySnap(ready.Snapshot) {
		must(n.disk.ApplySnapshot(ready.Snapshot))
		n.restore(ready.Snapshot)
		l.note(n, "replaces its log with the leader's snapshot, up to entry %d", n.applied)
		l.safety.checkApplied(n, n.termAt(n.applied))
	}
	if len(ready.Entries) > 0 {
		if first := ready.Entries[0].GetIndex(); first <= n.lastIndex() {
			l.note(n, "discards %s: the leader's log differs there", span(n.entries()[first-n.compacted()-1:]))
		}
		l.note(n, "appends %s", span(ready.Entries))
		l.safety.checkAppend(n, ready.Entries)
		must(n.disk.Append(ready.Entries))
	}
	if !raft.IsEmptyHardState(ready.HardState) {
		must(n.disk.SetHardState(ready.HardState))
	}
}

func (l *Lab) apply(n *node, e *pb.Entry) {
	if change := changeIn(e); change != nil {
		n.voters = n.raw.ApplyConfChange(change).GetVoters()
	} else if len(e.GetData()) > 0 {
		n.value = string(e.GetData())
	}
	n.applied = e.GetIndex()
	l.safety.checkApplied(n, e.GetTerm())
}

// changeIn returns the change of members in an entry, if it is one.
func changeIn(e *pb.Entry) *pb.ConfChange {
	if e.GetType() != pb.EntryConfChange {
		return nil
	}
	change := &pb.ConfChange{}
	must(proto.Unmarshal(e.GetData(), change))
	return change
}

// answerReads takes the commit indexes that a leader has confirmed, and answers those that the node has reached.
func (l *Lab) answerReads(n *node, confirmed []raft.ReadState) {
	n.reads = slices.DeleteFunc(append(n.reads, confirmed...), func(read raft.ReadState) bool {
		if read.Index > n.applied {
			return false
		}
		l.note(n, "answers the read with %q, now that a majority has confirmed the leader", n.value)
		l.safety.checkRead(n, binary.BigEndian.Uint64(read.RequestCtx))
		return true
	})
}
