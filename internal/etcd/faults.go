package etcd

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Kill crashes members, and returns their names. Like every fault it takes a name, Leader, Follower
// or All, or several of those with commas between.
func (c *Cluster) Kill(ctx context.Context, who string) ([]string, error) {
	return c.each(ctx, "kill", who, up, func(ctx context.Context, m *member) error {
		m.observe(ctx, maxTail)
		c.kill(m)
		return nil
	})
}

// Start brings stopped members back, on their old data and addresses. They catch up in their own time.
func (c *Cluster) Start(ctx context.Context, who string) ([]string, error) {
	return c.each(ctx, "start", who, down, c.restart)
}

// Pause freezes members. Their clients are kept waiting, and their peers hear nothing.
func (c *Cluster) Pause(ctx context.Context, who string) ([]string, error) {
	if c.config.Program != "" && runtime.GOOS == "windows" {
		return nil, errors.New("a process cannot be paused on Windows, which has no SIGSTOP: run the members in this process")
	}
	return c.each(ctx, "pause", who, running, func(ctx context.Context, m *member) error {
		m.observe(ctx, maxTail)
		c.freeze(m, true)
		return nil
	})
}

// Resume wakes paused members, which do not know that time has passed.
func (c *Cluster) Resume(ctx context.Context, who string) ([]string, error) {
	frozen := func(m *member) bool { return up(m) && !m.observe(ctx, 0) }
	return c.each(ctx, "resume", who, frozen, func(_ context.Context, m *member) error {
		c.freeze(m, false)
		return nil
	})
}

func (c *Cluster) freeze(m *member, frozen bool) {
	if inc := m.current.Load(); inc != nil {
		inc.paused.Store(frozen)
		inc.freeze(frozen)
		c.updateLeader()
		c.network.Recheck()
	}
}

// each acts on the chosen members. All passes over those that do not fit; to name one is an error.
func (c *Cluster) each(ctx context.Context, action, who string, fits func(*member) bool, act func(context.Context, *member) error) (done []string, err error) {
	err = c.change(ctx, func(ctx context.Context) error {
		chosen, err := c.choose(ctx, c.recall(action, who), nil)
		if err != nil {
			return err
		}
		unfit := func(m *member) bool { return !fits(m) }
		if who == All {
			chosen = slices.DeleteFunc(slices.Clone(chosen), unfit)
		} else if i := slices.IndexFunc(chosen, unfit); i >= 0 {
			described, _ := c.describe(ctx, chosen[i], 0)
			return fmt.Errorf("cannot %s %s: it is %s", action, described.Name, described.State)
		}
		var failures error
		leader, began := c.leader(), time.Now()
		for _, m := range chosen {
			if err := act(ctx, m); err != nil {
				failures = errors.Join(failures, err)
			} else {
				done = append(done, m.name)
				m.remember(action, m == leader)
			}
		}
		c.logFault(action, done, began)
		return failures
	})
	return done, err
}

// logFault says when the fault began, since what it causes may be logged before it has ended.
func (c *Cluster) logFault(action string, targets []string, began time.Time) {
	if len(targets) > 0 {
		c.config.Logger.Debug("fault", "action", action, "target", strings.Join(targets, ","), "took", time.Since(began))
	}
}
