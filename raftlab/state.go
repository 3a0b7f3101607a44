package raftlab

import (
	"fmt"
	"slices"
)

// State is everything in a lab at one moment. It shares no memory with the lab.
type State struct {
	Tick        int       `json:"tick"`
	PreVote     bool      `json:"preVote"`
	CheckQuorum bool      `json:"checkQuorum"`
	Nodes       []Node    `json:"nodes"`
	Messages    []Message `json:"messages"` // in flight, oldest first
	Events      []Event   `json:"events"`   // since the start, oldest first
	// Violations has the first breach of each safety property, as "Property: what happened".
	Violations []string `json:"violations"`
	// Script brings any lab to this state.
	Script []string `json:"script"`
}

// A Node is one member. Of a node that is down, it tells what is on the disk.
type Node struct {
	Name string `json:"name"`
	// Role is follower, pre-candidate, candidate, leader or down.
	Role   string   `json:"role"`
	Term   uint64   `json:"term"`
	Vote   string   `json:"vote"`   // whom it voted for in this term, if anybody
	Leader string   `json:"leader"` // whom it takes for the leader, if anybody
	Voters []string `json:"voters"` // whom it takes for the members
	// Timer is the ticks left until it calls an election, or 0 if it will not.
	Timer int `json:"timer"`
	// Side is the same for nodes that can reach each other.
	Side int `json:"side"`
	// Snapshot is the last index that a snapshot has replaced. Log holds the entries after it.
	Snapshot uint64  `json:"snapshot"`
	Log      []Entry `json:"log"`
	// Value is the latest word that it has applied.
	Value string `json:"value"`
}

// An Entry is one place in a node's log.
type Entry struct {
	Index uint64 `json:"index"`
	Term  uint64 `json:"term"`
	// Value is a proposed word, a change of members such as +n4 or -n2, or empty for a new leader's first entry.
	Value string `json:"value"`
	// Committed reports whether this node knows that the entry is final.
	Committed bool `json:"committed"`
}

// A Message is on its way between two nodes.
type Message struct {
	ID   int    `json:"id"` // what deliver and drop take
	From string `json:"from"`
	To   string `json:"to"`
	// Type is the library's name for it, such as MsgVote, MsgApp or MsgHeartbeatResp.
	Type string `json:"type"`
	Text string `json:"text"`
	// Refused is true of an answer that says no. Why is the sender's reason for that, or for granting a vote.
	Refused bool   `json:"refused,omitempty"`
	Why     string `json:"why,omitempty"`
}

// An Event says what happened and why.
type Event struct {
	Tick int    `json:"tick"`
	Node string `json:"node"` // empty if it concerns no single node
	Text string `json:"text"` // a whole sentence
	// Refused is true if a node turned down or ignored a request, and Text then has the reason. Why is the reason
	// for a vote that it granted.
	Refused bool   `json:"refused,omitempty"`
	Why     string `json:"why,omitempty"`
}

// State returns the lab as it is now.
func (l *Lab) State() State {
	return State{
		Tick: l.now, PreVote: l.preVote, CheckQuorum: l.checkQuorum,
		Nodes:      l.describeNodes(),
		Messages:   l.describeMessages(),
		Events:     append([]Event{}, l.events...),
		Violations: append([]string{}, l.safety.violations...),
		Script:     slices.Concat([]string{fmt.Sprintf("start %d %d", l.config.Nodes, l.config.Seed)}, l.script),
	}
}

func (l *Lab) describeNodes() (nodes []Node) {
	for _, n := range l.nodes {
		saved, _, _ := n.disk.InitialState()
		described := Node{
			Name: n.String(), Role: n.role(), Term: saved.GetTerm(), Vote: name(saved.GetVote()), Leader: name(n.seen.Lead),
			Voters: names(n.voters), Side: n.side, Snapshot: n.compacted(), Log: []Entry{}, Value: n.value,
		}
		if n.mayCampaign() {
			described.Timer = n.timeout - n.silence
		}
		for _, e := range n.entries() {
			described.Log = append(described.Log, Entry{
				Index: e.GetIndex(), Term: e.GetTerm(), Value: content(e), Committed: e.GetIndex() <= saved.GetCommit(),
			})
		}
		nodes = append(nodes, described)
	}
	return nodes
}

func (l *Lab) describeMessages() []Message {
	messages := []Message{}
	for _, m := range l.network.inFlight {
		messages = append(messages, Message{
			ID: m.id, From: name(m.GetFrom()), To: name(m.GetTo()), Type: m.GetType().String(), Text: describe(m),
			Refused: m.refused, Why: m.why,
		})
	}
	return messages
}
