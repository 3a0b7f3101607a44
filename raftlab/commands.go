package raftlab

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A command either acts on the cluster, and is then part of the lab's script, or answers about the lab.
type command struct {
	name, args, help string

	act    func(l *Lab, args []string) error
	answer func(l *Lab, args []string) (string, error)
}

// commands is filled by init, because back and help refer to it.
var commands []command

func init() {
	commands = []command{
		{"tick", "[N]", "let N ticks pass; in each, what is in flight arrives and timers advance", (*Lab).tick, nil},
		{"settle", "", "deliver messages until there are none, with no time passing", (*Lab).settle, nil},
		{"deliver", "[ID|FROM] [TO]", "deliver one message, or all that are in flight", (*Lab).deliverSome, nil},
		{"drop", "[ID|FROM] [TO]", "lose one message, or all that are in flight", (*Lab).dropSome, nil},
		{"timeout", "NODE", "make a node's election timer run out now", (*Lab).timeout, nil},
		{"propose", "[NODE] WORD", "ask a node, or else the leader, to add a word to the log", (*Lab).propose, nil},
		{"read", "NODE [local]", "read the latest word, through a majority or from the node alone", (*Lab).read, nil},
		{"crash", "NODE", "stop a node; its disk survives", (*Lab).crash, nil},
		{"restart", "NODE", "start a node from its disk", (*Lab).restart, nil},
		{"wipe", "NODE", "restart a node with an empty disk, which Raft assumes never happens", (*Lab).wipe, nil},
		{"partition", "GROUP...", "cut groups such as n1,n2 off from each other and from the rest", (*Lab).partition, nil},
		{"isolate", "NODE", "cut a node off from every other, and keep the earlier cuts", (*Lab).isolate, nil},
		{"heal", "", "end the partition", (*Lab).heal, nil},
		{"snapshot", "NODE", "replace a node's applied entries with a snapshot", (*Lab).snapshot, nil},
		{"add", "NODE", "ask the leader to add a member", (*Lab).add, nil},
		{"remove", "NODE", "ask the leader to remove a member", (*Lab).remove, nil},
		{"prevote", "on|off", "switch PreVote, which restarts the running nodes", (*Lab).switchPreVote, nil},
		{"checkquorum", "on|off", "switch CheckQuorum, which restarts the running nodes", (*Lab).switchCheckQuorum, nil},
		{"show", "", "show each node's role, term, vote and log", nil, (*Lab).show},
		{"messages", "", "list what is in flight", nil, (*Lab).listMessages},
		{"back", "[N]", "undo the last N commands", nil, (*Lab).back},
		{"start", "NODES [SEED]", "begin again", nil, (*Lab).startOver},
		{"help", "", "list the commands", nil, (*Lab).help},
	}
}

// takes reports whether the command's usage allows that many arguments.
func (c command) takes(count int) bool {
	most := len(strings.Fields(c.args))
	return count >= most-strings.Count(c.args, "[") && (count <= most || strings.HasSuffix(c.args, "..."))
}

func (l *Lab) perform(words []string) (string, error) {
	i := slices.IndexFunc(commands, func(c command) bool { return strings.EqualFold(c.name, words[0]) })
	if i < 0 {
		return "", fmt.Errorf("unknown command %q; help lists the commands", words[0])
	}
	c, args := commands[i], words[1:]
	if !c.takes(len(args)) {
		return "", fmt.Errorf("usage: %s", strings.TrimSpace(c.name+" "+c.args))
	}
	if c.answer != nil {
		return c.answer(l, args)
	}
	known := len(l.events)
	if err := c.act(l, args); err != nil {
		return "", err
	}
	l.script = append(l.script, strings.Join(words, " "))
	return narrate(l.events[known:]), nil
}

func (l *Lab) back(args []string) (string, error) {
	if len(l.script) == 0 {
		return "", errors.New("there is nothing to undo")
	}
	count, err := number(args, len(l.script))
	if err != nil {
		return "", err
	}
	kept, undone := l.script[:len(l.script)-count], l.script[len(l.script)-count:]
	l.reset(l.config)
	for _, line := range kept {
		_, err := l.Do(line)
		must(err)
	}
	return fmt.Sprintf("back at t=%d, before: %s\n", l.now, strings.Join(undone, "; ")), nil
}

func (l *Lab) startOver(args []string) (said string, err error) {
	var config Config
	if config.Nodes, err = number(args, maxNodes); err != nil {
		return "", err
	}
	if len(args) > 1 {
		if config.Seed, err = strconv.ParseUint(args[1], 10, 64); err != nil {
			return "", fmt.Errorf("a seed is a whole number, not %q", args[1])
		}
	}
	l.reset(config)
	return l.show(nil)
}

// number reads the first argument as a count, which is 1 if there is none.
func number(args []string, most int) (int, error) {
	if len(args) == 0 {
		return 1, nil
	}
	count, err := strconv.Atoi(args[0])
	if err != nil || count < 1 || count > most {
		return 0, fmt.Errorf("want a number from 1 to %d, not %q", most, args[0])
	}
	return count, nil
}

// find returns the node that a word names: n1 and so on, the leader of the latest term, or the first follower.
func (l *Lab) find(word string) (*node, error) {
	var found *node
	for _, n := range l.nodes {
		if word == n.String() || word == "follower" && n.role() == word {
			return n, nil
		}
		if word == "leader" && n.leads() && (found == nil || n.seen.GetTerm() > found.seen.GetTerm()) {
			found = n
		}
	}
	switch {
	case found != nil:
		return found, nil
	case word == "leader" || word == "follower":
		return nil, fmt.Errorf("there is no %s now", word)
	}
	return nil, fmt.Errorf("there is no node %q; say n1 to n%d, leader or follower", word, len(l.nodes))
}

func (l *Lab) findRunning(word string) (*node, error) {
	n, err := l.find(word)
	if err == nil && n.raw == nil {
		return nil, fmt.Errorf("%s is down", n)
	}
	return n, err
}
