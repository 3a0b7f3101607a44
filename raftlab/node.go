package raftlab

import (
	"io"
	"log"
	"math"
	"slices"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
)

// electionTicks is the shortest election timeout. It is ten heartbeats, as in etcd.
const electionTicks = 10

type node struct {
	id   uint64
	side int // of a partition
	disk *raft.MemoryStorage
	memory
}

// memory is what a crash takes.
type memory struct {
	raw  *raft.RawNode // nil while the node is down
	seen raft.BasicStatus

	// The library draws its timeouts from crypto/rand, so the lab keeps the election timer itself.
	silence, timeout int

	// The state machine, and the reads that wait for it to catch up.
	applied uint64
	value   string
	voters  []uint64
	reads   []raft.ReadState
}

func (l *Lab) addNode() *node {
	n := &node{id: uint64(len(l.nodes) + 1), disk: l.newDisk()}
	l.nodes = append(l.nodes, n)
	l.start(n)
	return n
}

// newDisk holds only who the first members were. Later changes reach a node through the log.
func (l *Lab) newDisk() *raft.MemoryStorage {
	founders := &pb.ConfState{}
	for id := range uint64(l.config.Nodes) {
		founders.Voters = append(founders.Voters, id+1)
	}
	disk := raft.NewMemoryStorage()
	must(disk.ApplySnapshot(&pb.Snapshot{Metadata: &pb.SnapshotMetadata{ConfState: founders}}))
	return disk
}

// start rebuilds a node from its disk: first the snapshot, then the committed entries after it.
func (l *Lab) start(n *node) {
	raw, err := raft.NewRawNode(&raft.Config{
		ID: n.id, Storage: storage{n.disk, n}, Logger: quiet,
		ElectionTick: electionTicks, HeartbeatTick: 1, PreVote: l.preVote, CheckQuorum: l.checkQuorum,
		MaxSizePerMsg: math.MaxUint64, MaxInflightMsgs: 256, StepDownOnRemoval: true,
	})
	must(err)
	n.memory = memory{raw: raw, seen: raw.BasicStatus()}
	snapshot, err := n.disk.Snapshot()
	must(err)
	n.restore(snapshot)
	l.resetTimer(n)
	l.input(n, nil, func() {})
}

func (n *node) restore(snapshot *pb.Snapshot) {
	n.applied, n.value = snapshot.GetMetadata().GetIndex(), string(snapshot.GetData())
	n.voters = snapshot.GetMetadata().GetConfState().GetVoters()
}

func (l *Lab) resetTimer(n *node) {
	n.silence, n.timeout = 0, electionTicks+l.timeouts.IntN(electionTicks)
}

func (l *Lab) tickNode(n *node) {
	switch {
	case n.leads():
		l.input(n, nil, n.raw.Tick)
	case n.raw != nil:
		// Tick would consult the library's own timeout. This only ages the lease that CheckQuorum gives a leader.
		n.raw.TickQuiesced()
		if n.mayCampaign() {
			if n.silence++; n.silence >= n.timeout {
				l.timeOut(n)
			}
		}
	}
}

func (l *Lab) timeOut(n *node) {
	if n.silence = 0; l.preVote {
		l.note(n, "times out, and asks whether it could win term %d", n.seen.GetTerm()+1)
	} else {
		l.note(n, "times out")
	}
	l.input(n, nil, func() { must(n.raw.Campaign()) })
}

func (n *node) String() string { return name(n.id) }

func (n *node) leads() bool { return n.seen.RaftState == raft.StateLeader }

func (n *node) mayCampaign() bool {
	return n.raw != nil && !n.leads() && slices.Contains(n.voters, n.id)
}

func (n *node) role() string {
	if n.raw == nil {
		return "down"
	}
	return [...]string{
		raft.StateFollower: "follower", raft.StatePreCandidate: "pre-candidate",
		raft.StateCandidate: "candidate", raft.StateLeader: "leader",
	}[n.seen.RaftState]
}

// compacted is the index of the last entry that a snapshot has replaced.
func (n *node) compacted() uint64 {
	first, _ := n.disk.FirstIndex()
	return first - 1
}

func (n *node) lastIndex() uint64 {
	last, _ := n.disk.LastIndex()
	return last
}

// termAt is 0 for an entry that the node does not have.
func (n *node) termAt(index uint64) uint64 {
	term, _ := n.disk.Term(index)
	return term
}

func (n *node) entries() []*pb.Entry {
	entries, _ := n.disk.Entries(n.compacted()+1, n.lastIndex()+1, math.MaxUint64)
	return entries
}

// storage is a disk as the library sees it.
type storage struct {
	*raft.MemoryStorage
	node *node
}

// Snapshot is what a leader sends to a follower that is too far behind. It is taken afresh, as etcd's is,
// because a new member refuses one from before it joined.
func (s storage) Snapshot() (*pb.Snapshot, error) {
	n := s.node
	return &pb.Snapshot{Data: []byte(n.value), Metadata: &pb.SnapshotMetadata{
		Index: new(n.applied), Term: new(n.termAt(n.applied)), ConfState: &pb.ConfState{Voters: n.voters},
	}}, nil
}

var quiet = quietLogger{&raft.DefaultLogger{Logger: log.New(io.Discard, "", 0)}}

// quietLogger saves the cost of formatting what nobody will read.
type quietLogger struct{ *raft.DefaultLogger }

func (quietLogger) Infof(string, ...any) {}

// must is for errors that only a fault in the lab could cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
