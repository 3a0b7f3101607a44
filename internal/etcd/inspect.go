package etcd

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"time"

	"go.etcd.io/etcd/server/v3/etcdserver"
	"go.etcd.io/etcd/server/v3/etcdserver/api/rafthttp"
	"go.etcd.io/raft/v3"
)

// raftParts is what etcd keeps to itself. What it does export misleads when there is no quorum: its
// term is that of the last applied entry, and it has no word for a candidate.
type raftParts struct {
	node      raft.Node
	log       *raft.MemoryStorage
	clock     *time.Ticker
	transport *rafthttp.Transporter
}

func findRaftParts(etcd *etcdserver.EtcdServer) (raftParts, error) {
	node, log := private[raft.Node](etcd, "Node"), private[*raft.MemoryStorage](etcd, "raftStorage")
	clock, transport := private[*time.Ticker](etcd, "ticker"), private[rafthttp.Transporter](etcd, "transport")
	if node == nil || log == nil || clock == nil || transport == nil {
		return raftParts{}, errors.New("this version of go.etcd.io/etcd/server is not supported: its Raft node has other fields")
	}
	return raftParts{*node, *log, *clock, transport}, nil
}

// private returns the address of a field of etcd's Raft node, or nil.
func private[T any](etcd *etcdserver.EtcdServer, name string) *T {
	field := reflect.ValueOf(etcd).Elem().FieldByName("r").FieldByName(name)
	if !field.IsValid() || field.Type() != reflect.TypeFor[T]() {
		return nil
	}
	return (*T)(field.Addr().UnsafePointer())
}

// A view is what one member knows.
type view struct {
	Role                  string
	Term, Commit, Applied uint64
	LastTerm, LastIndex   uint64
	Revision, Bytes       int64
	Voters, Learners      []uint64
	Alarms                []string
	Log                   []Entry
}

// newerThan compares logs as a voter does.
func (v view) newerThan(other view) bool {
	return cmp.Or(cmp.Compare(v.LastTerm, other.LastTerm), cmp.Compare(v.LastIndex, other.LastIndex)) > 0
}

var roles = map[raft.StateType]string{
	raft.StateLeader: Leader, raft.StateFollower: Follower, raft.StateCandidate: "candidate", raft.StatePreCandidate: "pre-candidate",
}

// status is empty if Raft has stopped, or if the fuse has ended the goroutine that would answer.
func (s *server) status() raft.Status {
	answer := make(chan raft.Status, 1)
	go func() { answer <- s.raft.node.Status() }()
	select {
	case status := <-answer:
		return status
	case <-s.fuse.blown.Done():
		return raft.Status{}
	}
}

func (s *server) inspect(_ context.Context, tail int) (view, error) {
	if !s.door.enter() {
		return view{}, errClosed
	}
	defer s.door.leave()
	applied := s.etcd.AppliedIndex() // Read first, so that it is never ahead of the commit index.
	status := s.status()
	first, _ := s.raft.log.FirstIndex()
	v := view{
		Role: roles[status.RaftState], Term: status.GetTerm(), Commit: status.GetCommit(),
		Applied:  max(applied, first-1), // etcd forgets to count a snapshot as applied.
		Revision: s.etcd.KV().Rev(), Bytes: s.etcd.Backend().Size(),
		Voters: slices.Collect(maps.Keys(status.Config.Voters.IDs())), Learners: slices.Collect(maps.Keys(status.Config.Learners)),
	}
	v.LastIndex, _ = s.raft.log.LastIndex()
	v.LastTerm, _ = s.raft.log.Term(v.LastIndex)
	if slices.Contains(v.Learners, status.ID) {
		v.Role = "learner"
	}
	for _, alarm := range s.etcd.Alarms() {
		v.Alarms = append(v.Alarms, alarm.Alarm.String())
	}
	if tail > 0 {
		v.Log = s.tail(max(first, v.LastIndex+1-min(uint64(tail), v.LastIndex)), v.Commit)
	}
	return v, nil
}

// tail returns the log from an index on.
func (s *server) tail(from, commit uint64) (log []Entry) {
	// The storage panics when asked for an entry that a new leader has just cut off.
	defer func() { _ = recover() }()
	last, _ := s.raft.log.LastIndex()
	if from > last {
		return nil
	}
	entries, _ := s.raft.log.Entries(from, last+1, math.MaxUint64)
	for _, entry := range entries {
		log = append(log, Entry{Index: entry.GetIndex(), Term: entry.GetTerm(), Committed: entry.GetIndex() <= commit, Summary: summarize(entry)})
	}
	return log
}
