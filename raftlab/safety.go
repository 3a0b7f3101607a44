package raftlab

import (
	"fmt"
	"slices"
	"strings"

	pb "go.etcd.io/raft/v3/raftpb"
)

// safety sees what no node can, the whole history, and holds each step against it.
type safety struct {
	leaders    map[uint64]uint64 // by term
	entries    map[place]link    // that any log has ever held
	committed  []commit          // from index 1
	violations []string
	announce   func(violation string)
}

type place struct{ index, term uint64 }

// A link is an entry's content, and the term of the entry before it.
type link struct {
	content      string
	previousTerm uint64
}

// A commit is what the first node to apply an index made of it.
type commit struct {
	by         uint64
	term       uint64 // of the entry
	duringTerm uint64
	value      string // of the state machine afterwards
}

func newSafety(announce func(string)) safety {
	return safety{leaders: map[uint64]uint64{}, entries: map[place]link{}, announce: announce}
}

func (s *safety) violate(property, format string, args ...any) {
	if !slices.ContainsFunc(s.violations, func(known string) bool { return strings.HasPrefix(known, property) }) {
		violation := property + ": " + fmt.Sprintf(format, args...)
		s.violations = append(s.violations, violation)
		s.announce(violation)
	}
}

// checkLeaders: a term has at most one leader, and that leader holds all that earlier terms committed.
func (s *safety) checkLeaders(nodes []*node) {
	for _, n := range nodes {
		if !n.leads() {
			continue
		}
		term := n.seen.GetTerm()
		if other, taken := s.leaders[term]; !taken {
			s.leaders[term] = n.id
		} else if other != n.id {
			s.violate("Election Safety", "%s and %s both became leader of term %d", name(other), n, term)
		}
		// What it has applied, checkApplied has seen.
		for index := n.applied + 1; index <= uint64(len(s.committed)); index++ {
			if c := s.committed[index-1]; c.duringTerm < term && n.termAt(index) != c.term {
				s.violate("Leader Completeness", "%s leads term %d without entry %d, which was committed in term %d", n, term, index, c.duringTerm)
			}
		}
	}
}

// checkAppend: a leader only adds to its log, and two logs that share an entry share all before it. The second
// follows by induction if an index and a term always come with the same content and the same term before.
func (s *safety) checkAppend(n *node, entries []*pb.Entry) {
	first := entries[0].GetIndex()
	if n.leads() && first <= n.lastIndex() {
		s.violate("Leader Append-Only", "%s overwrote its entry %d while it led term %d", n, first, n.seen.GetTerm())
	}
	previousTerm := n.termAt(first - 1)
	for _, e := range entries {
		at, this := place{e.GetIndex(), e.GetTerm()}, link{content(e), previousTerm}
		if known, seen := s.entries[at]; !seen {
			s.entries[at] = this
		} else if known != this {
			s.violate("Log Matching", "%s's log up to entry %d of term %d differs from another with that entry", n, at.index, at.term)
		}
		previousTerm = at.term
	}
}

// checkApplied: every node that reaches an index has the same entry there, and the same state.
func (s *safety) checkApplied(n *node, term uint64) {
	if n.applied > uint64(len(s.committed)) {
		s.committed = append(s.committed, commit{by: n.id, term: term, duringTerm: n.seen.GetTerm(), value: n.value})
	} else if first := s.committed[n.applied-1]; first.term != term || first.value != n.value {
		s.violate("State Machine Safety", "at entry %d, %s had %q from term %d, but %s has %q from term %d",
			n.applied, name(first.by), first.value, first.term, n, n.value, term)
	}
}

// checkRead: a read sees every entry that was committed before it began.
func (s *safety) checkRead(n *node, committedBefore uint64) {
	if n.applied < committedBefore {
		s.violate("Linearizable Reads", "%s answered as of entry %d a read that began after entry %d was committed", n, n.applied, committedBefore)
	}
}
