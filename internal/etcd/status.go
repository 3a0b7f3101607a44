package etcd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"
)

// The states of a member, and its roles. Leader and Follower also serve to name one.
const (
	Running = "running"
	Paused  = "paused"
	Stopped = "stopped"

	Leader   = "leader"
	Follower = "follower"
	learner  = "learner"
)

// Status is the cluster as an onlooker sees it, who needs no quorum.
type Status struct {
	Members   []Member `json:"members"`
	Leader    string   `json:"leader"`    // empty during an election
	Electing  bool     `json:"electing"`  // nobody leads, or the leader is out of touch with a majority
	Voters    int      `json:"voters"`    // the members that count towards a majority
	Majority  int      `json:"majority"`  // how many of them a write needs
	Connected int      `json:"connected"` // the running voters in touch with the leader, itself included; in an election, with the best placed
	Quorum    bool     `json:"quorum"`    // whether that is a majority
	Tolerates int      `json:"tolerates"` // how many more of them may fail
	Links     []Link   `json:"links"`     // only those with a fault
	Alarms    []string `json:"alarms"`
}

// Member is one member's own account. Of a member that cannot answer, it is the last that was heard.
type Member struct {
	Name          string  `json:"name"`
	ID            string  `json:"id"`
	State         string  `json:"state"`
	Reason        string  `json:"reason,omitempty"` // why it stopped, if nobody killed it
	Role          string  `json:"role"`             // leader, follower, learner, candidate or pre-candidate; empty if stopped
	Term          uint64  `json:"term"`
	LastIndex     uint64  `json:"lastIndex"`
	Commit        uint64  `json:"commit"`
	Applied       uint64  `json:"applied"`
	Revision      int64   `json:"revision"`
	DatabaseBytes int64   `json:"databaseBytes"`
	Endpoint      string  `json:"endpoint"`
	PID           int     `json:"pid,omitempty"` // if it is a process of its own
	Log           []Entry `json:"log,omitempty"`
}

// Link is a fault on the way from one member to another.
type Link struct {
	From  string        `json:"from"`
	To    string        `json:"to"`
	Cut   bool          `json:"cut"`
	Delay time.Duration `json:"delayNanoseconds"`
}

// maxTail is the most log entries that a Status has for each member.
const maxTail = 100

// Status asks every member for its state and for the last entries of its log.
func (c *Cluster) Status(ctx context.Context, tail int) Status {
	all := c.members()
	status := Status{Members: make([]Member, len(all)), Links: c.links(), Alarms: []string{}}
	states := make([]memberState, len(all))
	var questions sync.WaitGroup
	for i, m := range all {
		questions.Go(func() { status.Members[i], states[i] = c.describe(ctx, m, min(max(tail, 0), maxTail)) })
	}
	questions.Wait()

	// Whoever has applied the most knows best who the voters are.
	best := slices.MaxFunc(states, func(a, b memberState) int { return cmp.Compare(a.Applied, b.Applied) })
	status.Alarms = append(status.Alarms, slices.Compact(slices.Sorted(slices.Values(best.Alarms)))...)
	var voters []*member
	var leader *member
	var highest uint64
	for i, m := range status.Members {
		if m.State == Running && (len(best.Voters) == 0 || slices.Contains(best.Voters, all[i].id.Load())) {
			voters = append(voters, all[i])
		}
		if m.State == Running && m.Role == Leader && m.Term > highest {
			leader, status.Leader, highest = all[i], m.Name, m.Term
		}
	}
	status.Voters = cmp.Or(len(best.Voters), len(all))
	status.Majority = majority(status.Voters)
	if leader != nil {
		status.Connected = c.reach(leader, voters)
	}
	if status.Connected < status.Majority {
		// A leader without a majority is about to step down, so what counts is who could follow the next.
		status.Connected, status.Electing = c.connected(voters), true
	}
	status.Quorum, status.Tolerates = status.Connected >= status.Majority, max(status.Connected-status.Majority, 0)
	return status
}

func (c *Cluster) describe(ctx context.Context, m *member, tail int) (Member, memberState) {
	described := Member{Name: m.name, ID: fmt.Sprintf("%x", m.id.Load()), State: Stopped, Endpoint: m.clientPort.url()}
	answered := m.observe(ctx, tail)
	v := *cmp.Or(m.lastSeen.Load(), &memberState{})
	if inc := m.current.Load(); inc != nil {
		described.State, described.Role = Running, v.Role
		if !answered {
			described.State = Paused // by us, or by somebody's SIGSTOP
		}
		if child, ok := inc.engine.(*process); ok {
			described.PID = child.pid()
		}
	} else if failure := m.failure.Load(); failure != nil {
		described.Reason = (*failure).Error()
	}
	described.Term, described.LastIndex, described.Commit, described.Applied = v.Term, v.LastIndex, v.Commit, v.Applied
	described.Revision, described.DatabaseBytes, described.Log = v.Revision, v.Bytes, v.Log[max(len(v.Log)-tail, 0):]
	return described, v
}

// observe notes what a member knows, and reports whether it answered.
func (m *member) observe(ctx context.Context, tail int) bool {
	inc := m.current.Load()
	if inc == nil || inc.paused.Load() {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	v, err := inc.inspect(ctx, tail)
	if err == nil {
		m.lastSeen.Store(&v)
	}
	return err == nil
}

// connected returns the largest following that one of the members could have as leader.
func (c *Cluster) connected(among []*member) (most int) {
	for _, hub := range among {
		most = max(most, c.reach(hub, among))
	}
	return most
}

// reach counts the members that can both hear one member and answer it.
func (c *Cluster) reach(hub *member, among []*member) (count int) {
	for _, m := range among {
		if !c.network.Condition(route(hub, m)).Cut && !c.network.Condition(route(m, hub)).Cut {
			count++
		}
	}
	return count
}

func (c *Cluster) links() []Link {
	links := []Link{}
	for way, state := range c.network.Faults() {
		links = append(links, Link{From: way.From, To: way.To, Cut: state.Cut, Delay: state.Delay})
	}
	slices.SortFunc(links, func(a, b Link) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	return links
}
