package etcd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
)

func (c *Cluster) boot(ctx context.Context) error {
	records, err := c.dir.plan(c.config)
	if err != nil {
		return err
	}
	records[0].Client = cmp.Or(c.config.ClientAddress, records[0].Client)
	for _, record := range records {
		if _, err := c.register(record); err != nil {
			return err
		}
	}
	if c.dir.reopened() {
		return c.reopen(ctx)
	}
	return c.create(ctx)
}

// create makes a new cluster. Until its last step the directory is marked unfinished and no client is let in,
// so whatever a kill leaves can be thrown away.
func (c *Cluster) create(ctx context.Context) error {
	if c.config.Restore != "" {
		if err := c.restore(c.config.Restore); err != nil {
			return fmt.Errorf("cannot restore %s: %w", c.config.Restore, err)
		}
	} else if err := c.begin(unfinishedStart); err != nil {
		return err
	}
	if err := c.launchAll(ctx, c.members()); err != nil {
		return err
	}
	if err := c.elect(ctx); err != nil {
		return err
	}
	c.dir.unfinished = ""
	if err := c.save(); err != nil {
		return err
	}
	for _, m := range c.filter(up) {
		m.clientPort.admit(true)
	}
	return nil
}

// begin clears away an earlier attempt to create the cluster, and records this one.
func (c *Cluster) begin(attempt string) error {
	if err := c.dir.discardUnfinished(); err != nil {
		return err
	}
	c.dir.unfinished = attempt
	return c.save()
}

// reopen starts a cluster that has run before, if need be without a minority of its members.
func (c *Cluster) reopen(ctx context.Context) error {
	files, err := c.checkFiles()
	if err != nil {
		return err
	}
	moved, err := c.rewriteAddresses(files)
	if err != nil {
		return err
	}
	var sound []*member
	for _, f := range files {
		sound = append(sound, f.member)
	}
	if err := c.launchAll(ctx, sound); err != nil && len(c.filter(up)) < c.needed() {
		return err
	}
	if err := c.elect(ctx); err != nil {
		return err
	}
	if err := c.announceAddresses(ctx, moved); err != nil {
		return err
	}
	if err := c.save(); err != nil {
		return err
	}
	return c.finishChanges(ctx)
}

// needed is the fewest members that may be a majority, since one that was joining or leaving may have no vote.
func (c *Cluster) needed() int {
	return majority(len(c.filter(func(m *member) bool { return m.pending == "" })))
}

// checkFiles returns the files of the members that may start. If those are too few, it has changed nothing.
func (c *Cluster) checkFiles() (sound []*memberFiles, err error) {
	var failures error
	// A member that was joining, and whose ID was not yet saved, can have no vote. It will join afresh.
	for _, f := range readAllFiles(c.filter(func(m *member) bool { return m.pending == "" || m.id.Load() != 0 })) {
		if f.damage == nil || f.neverRan() {
			sound = append(sound, f)
		} else {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", f.member.name, f.damage))
			_ = f.member.keepDown(f.damage)
		}
	}
	if len(sound) < c.needed() {
		return nil, fmt.Errorf("data directory %s cannot open: %d of %d members sound, %d needed\n%w\n%s",
			c.dir.path, len(sound), len(c.members()), c.needed(), failures, recoveryAdvice(c.dir.path))
	}
	for _, f := range sound {
		if f.neverRan() {
			f.db, err = &database{}, os.RemoveAll(f.member.dir)
		} else {
			err = f.log.tail.repair()
		}
		if err != nil {
			return nil, err
		}
	}
	return sound, nil
}

// launchAll starts members side by side.
func (c *Cluster) launchAll(ctx context.Context, members []*member) error {
	failures := make([]error, len(members))
	var launches sync.WaitGroup
	for i, m := range members {
		launches.Go(func() { failures[i] = c.launch(ctx, m) })
	}
	launches.Wait()
	c.stepDone("launched the members")
	return errors.Join(failures...)
}

// elect spares a starting cluster the election timeout, by having the member with the best log stand at once.
func (c *Cluster) elect(ctx context.Context) error {
	var best memberState
	var candidate engine
	for _, m := range c.members() {
		if inc := m.current.Load(); inc != nil && m.pending == "" {
			if state, err := inc.inspect(ctx, 0); err == nil && (candidate == nil || state.newerThan(best)) {
				best, candidate = state, inc.engine
			}
		}
	}
	if candidate != nil {
		candidate.campaign(ctx)
	}
	for {
		round, cancel := context.WithTimeout(ctx, c.config.Election)
		_, err := c.awaitLeadership(round)
		cancel()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil || len(c.filter(down)) > 0 && !c.Status(ctx, 0).Quorum {
			return errors.Join(errors.New("etcd elected no leader"), ctx.Err(), c.failures())
		}
	}
}

// failures says why members are down.
func (c *Cluster) failures() (all error) {
	for _, m := range c.members() {
		if failure := m.failure.Load(); failure != nil {
			all = errors.Join(all, fmt.Errorf("%s is down: %w", m.name, *failure))
		}
	}
	return all
}
