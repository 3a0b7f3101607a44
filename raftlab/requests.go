package raftlab

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
)

// The commands that play a client or an operator.

var validWord = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN_=.-]*$`)

const maxWordLength = 16

func (l *Lab) propose(args []string) error {
	who, word := "leader", args[len(args)-1]
	if len(args) == 2 {
		who = args[0]
	} else if _, err := l.find(word); err == nil {
		return fmt.Errorf("say what %s should propose, as in: propose %[1]s x", word)
	}
	if !validWord.MatchString(word) || len([]rune(word)) > maxWordLength {
		return fmt.Errorf("a word is up to %d letters and digits, with any of _ = . - after the first; %q is not one", maxWordLength, word)
	}
	n, err := l.findRunning(who)
	if err != nil {
		return err
	}
	l.input(n, nil, func() {
		if n.raw.Propose([]byte(word)) != nil {
			l.note(n, "drops the proposal: it knows of no leader")
		} else if !n.leads() {
			l.note(n, "forwards the proposal to %s", name(n.seen.Lead))
		}
	})
	return nil
}

func (l *Lab) read(args []string) error {
	n, err := l.findRunning(args[0])
	switch {
	case err != nil:
		return err
	case len(args) == 2 && args[1] != "local":
		return fmt.Errorf("want local or nothing after the node, not %q", args[1])
	case len(args) == 2:
		l.note(n, "answers the read with %q, without asking anybody", n.value)
	case n.seen.Lead == raft.None:
		l.note(n, "drops the read: it knows of no leader")
	default:
		l.note(n, "holds the read until a majority confirms that %s still leads", name(n.seen.Lead))
		// The read carries how much had been committed when it began, for the check when it ends.
		l.input(n, nil, func() { n.raw.ReadIndex(binary.BigEndian.AppendUint64(nil, uint64(len(l.safety.committed)))) })
	}
	return nil
}

func (l *Lab) snapshot(args []string) error {
	n, err := l.findRunning(args[0])
	if err != nil {
		return err
	}
	if n.applied <= n.compacted() {
		return fmt.Errorf("%s has applied no entry that a snapshot could replace", n)
	}
	_, err = n.disk.CreateSnapshot(n.applied, &pb.ConfState{Voters: n.voters}, []byte(n.value))
	must(err)
	must(n.disk.Compact(n.applied))
	l.note(n, "replaces its log up to entry %d with a snapshot", n.applied)
	return nil
}

func (l *Lab) add(args []string) error {
	leader, err := l.find("leader")
	if err != nil {
		return err
	}
	next := uint64(len(l.nodes) + 1)
	if args[0] == name(next) && next <= maxNodes {
		l.note(l.addNode(), "starts with an empty log")
	}
	n, err := l.find(args[0])
	switch {
	case err != nil && next > maxNodes:
		return fmt.Errorf("a lab has at most %d nodes", maxNodes)
	case err != nil:
		return fmt.Errorf("the next new node is %s, not %q", name(next), args[0])
	case slices.Contains(leader.voters, n.id):
		return fmt.Errorf("%s is a member already", n)
	}
	l.proposeChange(leader, pb.ConfChangeAddNode, n)
	return nil
}

func (l *Lab) remove(args []string) error {
	leader, err := l.find("leader")
	if err != nil {
		return err
	}
	n, err := l.find(args[0])
	switch {
	case err != nil:
		return err
	case !slices.Contains(leader.voters, n.id):
		return fmt.Errorf("%s is not a member", n)
	case len(leader.voters) == 1:
		return fmt.Errorf("%s is the last member", n)
	}
	l.proposeChange(leader, pb.ConfChangeRemoveNode, n)
	return nil
}

// proposeChange puts a change of members in the log. Each node goes by it once it applies that entry.
func (l *Lab) proposeChange(leader *node, kind pb.ConfChangeType, n *node) {
	index := leader.lastIndex() + 1
	l.input(leader, nil, func() { must(leader.raw.ProposeConfChange(&pb.ConfChange{Type: &kind, NodeId: &n.id})) })
	if entry, err := leader.disk.Entries(index, leader.lastIndex()+1, 0); err == nil && changeIn(entry[0]) == nil {
		l.note(leader, "left that entry empty: members change one at a time, and an earlier change may be uncommitted")
	}
}
