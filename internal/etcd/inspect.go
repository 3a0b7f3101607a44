package etcd

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"go.etcd.io/raft/v3"
)

// A memberState is what one member knows, with or without a quorum.
//
// An entry is first appended to the log, then committed once a majority has it, and then applied
// to the database. So Applied ≤ Commit ≤ LastIndex.
type memberState struct {
	Role                  string
	Term, Commit, Applied uint64
	LastTerm, LastIndex   uint64 // of the last entry in its log
	Revision, Bytes       int64  // of its database
	Voters                []uint64
	Alarms                []string
	Log                   []Entry // only the end
}

// newerThan compares logs as a voter does.
func (s memberState) newerThan(other memberState) bool {
	return cmp.Or(cmp.Compare(s.LastTerm, other.LastTerm), cmp.Compare(s.LastIndex, other.LastIndex)) > 0
}

// inspect reads a member that keeps running. Its indexes grow meanwhile, so they are read from the lowest up.
func (s *server) inspect(_ context.Context, tail int) (state memberState, err error) {
	if !s.calls.enter() {
		return state, errClosed
	}
	defer s.calls.leave()

	state.Applied = s.appliedIndex()
	state.Revision, state.Bytes = s.etcd.KV().Rev(), s.etcd.Backend().Size()
	for _, alarm := range s.etcd.Alarms() {
		state.Alarms = append(state.Alarms, alarm.Alarm.String())
	}

	status := s.raftStatus()
	state.Role, state.Term, state.Commit = roleOf(status), status.GetTerm(), status.GetCommit()
	state.Voters = slices.Collect(maps.Keys(status.Config.Voters.IDs()))

	state.LastIndex, _ = s.raft.log.LastIndex()
	state.LastTerm, _ = s.raft.log.Term(state.LastIndex)
	state.Log = s.lastEntries(uint64(tail), state.Commit)
	return state, nil
}

// appliedIndex counts a snapshot from the leader, which etcd forgets to. The log begins just after it.
func (s *server) appliedIndex() uint64 {
	first, _ := s.raft.log.FirstIndex()
	return max(s.etcd.AppliedIndex(), first-1)
}

// raftStatus is empty if Raft has stopped, or if the hook has ended the goroutine that would answer.
func (s *server) raftStatus() raft.Status {
	answer := make(chan raft.Status, 1)
	go func() { answer <- s.raft.node.Status() }()
	select {
	case status := <-answer:
		return status
	case <-s.hook.fired.Done():
		return raft.Status{}
	}
}

var roles = map[raft.StateType]string{
	raft.StateLeader: Leader, raft.StateFollower: Follower, raft.StateCandidate: "candidate", raft.StatePreCandidate: "pre-candidate",
}

func roleOf(status raft.Status) string {
	if _, found := status.Config.Learners[status.ID]; found {
		return learner
	}
	return roles[status.RaftState]
}

// lastEntries returns up to count entries from the end of the log.
func (s *server) lastEntries(count, commit uint64) (log []Entry) {
	// The storage panics when asked for an entry that a new leader has just cut off.
	defer func() { _ = recover() }()
	first, _ := s.raft.log.FirstIndex()
	last, _ := s.raft.log.LastIndex()
	end := last + 1
	count = min(count, end-first)
	if count == 0 {
		return nil
	}
	entries, _ := s.raft.log.Entries(end-count, end, math.MaxUint64)
	for _, entry := range entries {
		log = append(log, Entry{Index: entry.GetIndex(), Term: entry.GetTerm(), Committed: entry.GetIndex() <= commit, Summary: summarize(entry)})
	}
	return log
}
