package loop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// Empty queues do not show that controllers have finished, since a write may be on its way to a cache, where it
// will wake them again. But work only ever starts from a write. So an attempt to settle takes four steps:
//
//  1. count each Group's writes;
//  2. wait until every cache shows all that has been written;
//  3. wait until every queue is empty;
//  4. count again. If nobody wrote meanwhile, nothing is left that could wake anybody.

const (
	// settlePause keeps attempts from competing with the work that they wait for.
	settlePause = 5 * time.Millisecond
	// optionalTimeout is all that a discovered kind gets to catch up, since its conversion webhook may hang.
	optionalTimeout = 2 * time.Second
)

// Settle waits until a Group of each name is running, and all Groups have seen every change and have nothing
// more to write. It does not wait for timers, or for work that the server refuses. If ctx ends first, the
// error says what was unsettled.
func (m *Monitor) Settle(ctx context.Context, names ...string) error {
	for {
		err := m.trySettle(withoutKlog(ctx), names)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("the controllers have not settled: %w", errors.Join(err, ctx.Err()))
		case <-time.After(settlePause):
		}
	}
}

func (m *Monitor) trySettle(ctx context.Context, names []string) error {
	members, err := m.awaitMembers(ctx, names)
	if err != nil {
		return err
	}
	before := activityOf(members)
	for _, each := range members {
		if err := each.drain(ctx); err != nil {
			return err
		}
	}
	if !before.equal(activityOf(m.find(awake))) {
		return errors.New("they are still writing")
	}
	return nil
}

// Mark returns a test of whether any Group has work in hand, or has written since. Unlike Settle it sends no request.
func (m *Monitor) Mark() (stirred func() bool) {
	before := activityOf(m.find(awake))
	return func() bool {
		members := m.find(awake)
		working := func(each member) bool {
			return slices.ContainsFunc(each.controllers, func(c *Controller) bool { return !c.idle() })
		}
		return slices.ContainsFunc(members, working) || !before.equal(activityOf(members))
	}
}

// awaitMembers returns all members that are awake, once those of the given names are among them.
func (m *Monitor) awaitMembers(ctx context.Context, names []string) (members []member, _ error) {
	var missing int
	err := m.changed.Wait(ctx, func() bool {
		members = m.find(awake)
		missing = slices.IndexFunc(names, func(name string) bool {
			return !slices.ContainsFunc(members, func(each member) bool { return each.name == name })
		})
		return missing < 0
	})
	if err != nil {
		return nil, fmt.Errorf("nobody is running %s", names[missing])
	}
	return members, nil
}

// activity is what steps 1 and 4 count. An informer that starts between them has yet to catch up, so it counts too.
type activity struct {
	writes    map[*Group]int64
	informers map[*informer]bool
}

func activityOf(members []member) activity {
	a := activity{map[*Group]int64{}, map[*informer]bool{}}
	for _, each := range members {
		a.writes[each.Group] = each.writes.Load()
		for _, i := range each.informers() {
			a.informers[i] = true
		}
	}
	return a
}

func (a activity) equal(b activity) bool {
	return maps.Equal(a.writes, b.writes) && maps.Equal(a.informers, b.informers)
}

// drain takes steps 2 and 3 for one Group, and fails if that stops meanwhile.
func (m member) drain(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stopWatching := context.AfterFunc(m.running, cancel)
	defer stopWatching()

	if err := m.catchUp(ctx); err != nil {
		return err
	}
	for _, c := range m.controllers {
		if c.finished.Wait(ctx, c.idle) != nil {
			return fmt.Errorf("%s still has work", c.name)
		}
	}
	if m.events.finished.Wait(ctx, m.events.idle) != nil {
		return errors.New("there are Events still to write")
	}
	return ctx.Err()
}

func (g *Group) catchUp(ctx context.Context) error {
	var caches errgroup.Group
	for _, i := range g.informers() {
		caches.Go(func() error {
			if !i.optional {
				return i.CatchUp(ctx)
			}
			ctx, cancel := context.WithTimeout(ctx, optionalTimeout)
			defer cancel()
			_ = i.CatchUp(ctx)
			return nil
		})
	}
	return caches.Wait()
}
