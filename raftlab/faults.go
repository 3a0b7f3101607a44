package raftlab

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"go.etcd.io/raft/v3"
)

// The commands that play the world: time, the network, and the machines.

const (
	maxTicks = 1000
	maxHops  = 100
)

func (l *Lab) tick(args []string) error {
	count, err := number(args, maxTicks)
	for range count {
		l.now++
		l.hop()
		for _, n := range l.nodes {
			l.tickNode(n)
		}
	}
	return err
}

func (l *Lab) settle([]string) error {
	for hops := 0; len(l.network.inFlight) > 0; hops++ {
		if hops == maxHops {
			l.note(nil, "the nodes are still talking after %d rounds", maxHops)
			break
		}
		l.hop()
	}
	return nil
}

func (l *Lab) timeout(args []string) error {
	n, err := l.findRunning(args[0])
	switch {
	case err != nil:
		return err
	case n.leads():
		return fmt.Errorf("%s is a leader, which has no election timer", n)
	case !n.mayCampaign():
		return fmt.Errorf("%s is not a member, as far as it knows, so it calls no elections", n)
	}
	l.timeOut(n)
	return nil
}

func (l *Lab) deliverSome(args []string) error {
	chosen, err := l.takeMessages(args)
	for _, m := range chosen {
		if obstacle := l.obstacle(m.Message); obstacle != "" {
			l.note(nil, "%s is lost: %s", m, obstacle)
		} else {
			l.note(nil, "%s", m)
		}
		l.deliver(m.Message)
	}
	return err
}

func (l *Lab) dropSome(args []string) error {
	chosen, err := l.takeMessages(args)
	for _, m := range chosen {
		l.note(nil, "%s is dropped", m)
		l.reportSnapshot(m.Message, raft.SnapshotFailure)
	}
	return err
}

// takeMessages takes out of the network every message, the one with an ID, or the oldest from one node to another.
func (l *Lab) takeMessages(args []string) (chosen []parcel, err error) {
	switch len(args) {
	case 0:
		return l.network.takeAll(), nil
	case 1:
		chosen = l.network.takeFirst(func(m parcel) bool { return strconv.Itoa(m.id) == args[0] })
	default:
		from, badFrom := l.find(args[0])
		to, badTo := l.find(args[1])
		if err := errors.Join(badFrom, badTo); err != nil {
			return nil, err
		}
		chosen = l.network.takeFirst(func(m parcel) bool { return m.GetFrom() == from.id && m.GetTo() == to.id })
	}
	if chosen == nil {
		return nil, fmt.Errorf("no message %q is in flight; messages lists them", strings.Join(args, " to "))
	}
	return chosen, nil
}

func (l *Lab) partition(groups []string) error {
	sides := map[*node]int{}
	for i, group := range groups {
		for word := range strings.SplitSeq(group, ",") {
			n, err := l.find(word)
			if err != nil {
				return err
			}
			if sides[n] != 0 {
				return fmt.Errorf("%s is named twice", n)
			}
			sides[n] = i + 1
		}
	}
	for _, n := range l.nodes {
		n.side = sides[n]
	}
	l.note(nil, "the network is %s", l.describeSides())
	return nil
}

func (l *Lab) isolate(args []string) error {
	alone, err := l.find(args[0])
	if err != nil {
		return err
	}
	unused := 0
	for _, n := range l.nodes {
		unused = max(unused, n.side+1)
	}
	alone.side = unused
	l.note(nil, "the network is %s", l.describeSides())
	return nil
}

func (l *Lab) heal([]string) error { return l.partition(nil) }

func (l *Lab) crash(args []string) error {
	n, err := l.findRunning(args[0])
	if err == nil {
		n.memory = memory{}
		l.note(n, "crashes")
	}
	return err
}

func (l *Lab) restart(args []string) error {
	n, err := l.find(args[0])
	if err == nil {
		l.note(n, "restarts as a follower, with the term, vote and log on its disk")
		l.start(n)
	}
	return err
}

func (l *Lab) wipe(args []string) error {
	n, err := l.find(args[0])
	if err == nil {
		l.note(n, "restarts with an empty disk: no term, no vote, no log")
		n.disk = l.newDisk()
		l.start(n)
	}
	return err
}

func (l *Lab) switchPreVote(args []string) error {
	return l.reconfigure("PreVote", &l.preVote, args[0])
}

func (l *Lab) switchCheckQuorum(args []string) error {
	return l.reconfigure("CheckQuorum", &l.checkQuorum, args[0])
}

// reconfigure restarts the nodes, because the library reads its settings only at the start.
func (l *Lab) reconfigure(what string, setting *bool, word string) error {
	if word != "on" && word != "off" {
		return fmt.Errorf("want on or off, not %q", word)
	}
	if *setting == (word == "on") {
		l.note(nil, "%s is already %s", what, word)
		return nil
	}
	*setting = !*setting
	l.note(nil, "the nodes restart with %s %s", what, word)
	for _, n := range l.nodes {
		if n.raw != nil {
			l.start(n)
		}
	}
	return nil
}
