package etcd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/internal/etcd/netfault"
)

const maxDelay = time.Minute

func cut(state *netfault.Condition)  { state.Cut = true }
func mend(state *netfault.Condition) { *state = netfault.Condition{} }

func route(from, to *member) netfault.Route { return netfault.Route{From: from.name, To: to.name} }

// routes returns every way from a member of one group to another member of the other.
func routes(from, to []*member) (all []netfault.Route) {
	for _, a := range from {
		for _, b := range to {
			if a != b {
				all = append(all, route(a, b))
			}
		}
	}
	return all
}

func bothWays(a, b []*member) []netfault.Route { return append(routes(a, b), routes(b, a)...) }

// Isolate cuts members off from every other. Their clients can still reach them.
func (c *Cluster) Isolate(ctx context.Context, who string) ([]string, error) {
	return c.alterAround(ctx, "isolate", who, cut)
}

// Delay makes every message to or from members late by the given time.
func (c *Cluster) Delay(ctx context.Context, who string, delay time.Duration) ([]string, error) {
	if delay < 0 || delay > maxDelay {
		return nil, fmt.Errorf("the delay is %v, and must be between 0 and %v", delay, maxDelay)
	}
	return c.alterAround(ctx, "delay", who, func(state *netfault.Condition) { state.Delay = delay })
}

// Heal ends the cuts and delays to and from members.
func (c *Cluster) Heal(ctx context.Context, who string) ([]string, error) {
	return c.alterAround(ctx, "heal", who, mend)
}

func (c *Cluster) alterAround(ctx context.Context, action, who string, edit func(*netfault.Condition)) ([]string, error) {
	return c.each(ctx, action, who, anyMember, func(_ context.Context, m *member) error {
		c.network.Alter(bothWays([]*member{m}, c.members()), edit)
		return nil
	})
}

// Cut drops the messages from some members to others, but not the answers. It returns both groups.
func (c *Cluster) Cut(ctx context.Context, from, to string) (groups [][]string, err error) {
	err = c.change(ctx, func(ctx context.Context) error {
		sides, err := c.chooseGroups(ctx, []string{from, to})
		if err != nil {
			return err
		}
		ways := routes(sides[0], sides[1])
		if len(ways) == 0 {
			return errors.New("a cut needs two different members")
		}
		c.network.Alter(ways, cut)
		groups = [][]string{names(sides[0]), names(sides[1])}
		c.logFault("cut", []string{JoinGroups(groups, " -> ")}, time.Now())
		return nil
	})
	return groups, err
}

// Partition lets members talk only within their group, in place of any earlier cuts. Those in no
// group form one more. It returns all of the groups.
func (c *Cluster) Partition(ctx context.Context, who ...string) (groups [][]string, err error) {
	err = c.change(ctx, func(ctx context.Context) error {
		sides, err := c.chooseGroups(ctx, who)
		if err != nil {
			return err
		}
		placed := slices.Concat(sides...)
		if rest := c.filter(func(m *member) bool { return !slices.Contains(placed, m) }); len(rest) > 0 {
			sides = append(sides, rest)
		}
		if len(sides) < 2 || len(slices.Concat(sides...)) != len(c.members()) {
			return errors.New("a partition needs two or more groups, with no member in two of them")
		}
		for i, side := range sides {
			c.network.Alter(bothWays(side, slices.Concat(sides[i+1:]...)), cut)
			groups = append(groups, names(side))
		}
		for _, side := range sides {
			c.network.Alter(routes(side, side), func(state *netfault.Condition) { state.Cut = false })
		}
		c.logFault("partition", []string{JoinGroups(groups, " | ")}, time.Now())
		return nil
	})
	return groups, err
}

func (c *Cluster) chooseGroups(ctx context.Context, who []string) (groups [][]*member, err error) {
	// A member that is named anywhere is not free to be picked as a follower.
	named := strings.Split(strings.Join(who, ","), ",")
	taken := c.filter(func(m *member) bool { return slices.Contains(named, m.name) })
	for _, words := range who {
		group, err := c.choose(ctx, words, slices.Concat(taken, slices.Concat(groups...)))
		if err != nil {
			return nil, err
		}
		groups = append(groups, group)
	}
	return groups, nil
}
