package raftlab

import (
	"fmt"
	"slices"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
)

// A network holds messages until they are delivered or dropped.
type network struct {
	inFlight []parcel
	sent     int
}

type parcel struct {
	*pb.Message
	id int
	decision
}

func (w *network) send(m *pb.Message) {
	w.sent++
	w.inFlight = append(w.inFlight, parcel{Message: m, id: w.sent})
}

// label says what an answer that has been sent means.
func (w *network) label(answer *pb.Message, d decision) {
	if i := slices.IndexFunc(w.inFlight, func(m parcel) bool { return m.Message == answer }); i >= 0 {
		w.inFlight[i].decision = d
	}
}

func (w *network) takeAll() (all []parcel) {
	all, w.inFlight = w.inFlight, nil
	return all
}

// takeFirst removes the oldest message that matches, and returns it as a list of one or none.
func (w *network) takeFirst(matches func(parcel) bool) []parcel {
	i := slices.IndexFunc(w.inFlight, matches)
	if i < 0 {
		return nil
	}
	found := w.inFlight[i]
	w.inFlight = slices.Delete(w.inFlight, i, i+1)
	return []parcel{found}
}

// hop delivers what is in flight. The answers wait for the next one.
func (l *Lab) hop() {
	for _, m := range l.network.takeAll() {
		l.deliver(m.Message)
	}
}

// obstacle says why a message would not arrive, if it would not.
func (l *Lab) obstacle(m *pb.Message) string {
	switch from, to := l.nodes[m.GetFrom()-1], l.nodes[m.GetTo()-1]; {
	case to.raw == nil:
		return "its receiver is down"
	case from.side != to.side:
		return "the partition is in its way"
	}
	return ""
}

func (l *Lab) deliver(m *pb.Message) {
	if l.obstacle(m) != "" {
		l.reportSnapshot(m, raft.SnapshotFailure)
		return
	}
	n := l.nodes[m.GetTo()-1]
	l.input(n, m, func() {
		// Other errors are answers from nodes that are no longer members, which etcd ignores too.
		if err := n.raw.Step(m); err != nil && m.GetType() == pb.MsgProp {
			l.note(n, "drops %s's proposal: it knows of no leader", name(m.GetFrom()))
		}
	})
	l.reportSnapshot(m, raft.SnapshotFinish)
}

// reportSnapshot tells a leader what became of its snapshot. Until then it sends that follower no entries.
func (l *Lab) reportSnapshot(m *pb.Message, status raft.SnapshotStatus) {
	if sender := l.nodes[m.GetFrom()-1]; m.GetType() == pb.MsgSnap && sender.raw != nil {
		l.input(sender, nil, func() { sender.raw.ReportSnapshot(m.GetTo(), status) })
	}
}

func (m parcel) String() string {
	return fmt.Sprintf("%s → %s (%s)", name(m.GetFrom()), name(m.GetTo()), describe(m))
}
