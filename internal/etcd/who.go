package etcd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// All names every member that a request can apply to.
const All = "all"

// choose turns words into members. A word is a name, All, Leader or Follower, or several of those with
// commas between. Each Follower is another one: running, not yet taken, and the best connected.
func (c *Cluster) choose(ctx context.Context, who string, taken []*member) ([]*member, error) {
	var chosen []*member
	for word := range strings.SplitSeq(who, ",") {
		found, err := c.lookUp(ctx, strings.TrimSpace(word), slices.Concat(taken, chosen))
		if err != nil {
			return nil, err
		}
		for _, m := range found {
			if !slices.Contains(chosen, m) {
				chosen = append(chosen, m)
			}
		}
	}
	return chosen, nil
}

func (c *Cluster) lookUp(ctx context.Context, word string, taken []*member) ([]*member, error) {
	switch word {
	case All:
		return c.members(), nil
	case Leader:
		leader, err := c.findLeader(ctx)
		if err != nil {
			return nil, err
		}
		return []*member{leader.member}, nil
	case Follower:
		return c.findFollower(taken)
	}
	if found := c.filter(func(m *member) bool { return m.name == word }); len(found) > 0 {
		return found, nil
	}
	return nil, fmt.Errorf("there is no member %q: say %s, leader, follower or all", word, strings.Join(names(c.members()), ", "))
}

// repairs says what undoes each fault.
var repairs = map[string]string{"kill": "start", "pause": "resume", "isolate": "heal", "delay": "heal"}

func (m *member) remember(action string, led bool) {
	delete(m.roleAtFault, action)
	if repair, ok := repairs[action]; ok {
		if m.roleAtFault[repair] = Follower; led {
			m.roleAtFault[repair] = Leader
		}
	}
}

// recall lets "start leader" undo "kill leader", although another member leads by then.
func (c *Cluster) recall(repair, who string) string {
	words := strings.Split(who, ",")
	for i, word := range words {
		found := c.filter(func(m *member) bool {
			return word != "" && m.roleAtFault[repair] == word && !slices.Contains(words, m.name)
		})
		if len(found) > 0 {
			words[i] = found[0].name
		}
	}
	return strings.Join(words, ",")
}

// findLeader waits out an election, if there can be one.
func (c *Cluster) findLeader(ctx context.Context) (*incarnation, error) {
	if lead, err := c.currentLeadership(); err == nil {
		return lead.leader, nil
	}
	if !c.Status(ctx, 0).Quorum {
		return nil, errors.New("there is no leader, and no quorum to elect one")
	}
	lead, err := c.awaitLeadership(ctx)
	if err != nil {
		return nil, fmt.Errorf("no leader was elected: %w", err)
	}
	return lead.leader, nil
}

func (c *Cluster) findFollower(taken []*member) ([]*member, error) {
	leader := c.leader()
	followers := c.filter(func(m *member) bool {
		return running(m) && !slices.Contains(taken, m) && m != leader
	})
	if len(followers) == 0 {
		return nil, errors.New("there is no running follower left")
	}
	cuts := map[string]int{}
	for _, link := range c.links() {
		if link.Cut {
			cuts[link.From]++
			cuts[link.To]++
		}
	}
	return []*member{slices.MinFunc(followers, func(a, b *member) int { return cuts[a.name] - cuts[b.name] })}, nil
}

func names(members []*member) []string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = m.name
	}
	return names
}
