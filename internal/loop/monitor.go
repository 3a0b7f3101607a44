package loop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// Monitor follows the Groups that run under its context. The zero value is ready to use.
type Monitor struct {
	mu      sync.Mutex
	running map[*Group]context.Context
	joined  signal
}

type monitorKey struct{}

// Context returns a context under which every Group that runs is known to the Monitor.
func (m *Monitor) Context(ctx context.Context) context.Context {
	return context.WithValue(ctx, monitorKey{}, m)
}

func join(ctx context.Context, g *Group) (leave func()) {
	m, ok := ctx.Value(monitorKey{}).(*Monitor)
	if !ok {
		return func() {}
	}
	defer m.joined.notify()
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.running == nil {
		m.running = map[*Group]context.Context{}
	}
	m.running[g] = ctx
	return func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.running, g)
	}
}

func (m *Monitor) groups() map[*Group]context.Context {
	m.mu.Lock()
	defer m.mu.Unlock()
	groups := maps.Clone(m.running)
	maps.DeleteFunc(groups, setAside)
	return groups
}

// Settle waits until a Group of each name is running, and all Groups have seen every change and have nothing
// more to write. It does not wait for timers, or for work that the server refuses. If ctx ends first, the
// error says what was unsettled.
func (m *Monitor) Settle(ctx context.Context, names ...string) error {
	for {
		err := m.round(quiet(ctx), names)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("the controllers have not settled: %w", errors.Join(err, ctx.Err()))
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// round lets every cache catch up and every queue drain. If nobody wrote meanwhile, nothing can wake them again.
func (m *Monitor) round(ctx context.Context, names []string) error {
	var groups map[*Group]context.Context
	var missing []string
	err := m.joined.wait(ctx, func() bool {
		groups, missing = m.groups(), slices.Clone(names)
		for g := range groups {
			missing = slices.DeleteFunc(missing, func(name string) bool { return name == g.name })
		}
		return len(missing) == 0
	})
	if err != nil {
		return fmt.Errorf("nobody is running %s", missing[0])
	}

	before := activity(groups)
	for g, running := range groups {
		if err := g.drain(ctx, running); err != nil {
			return err
		}
	}
	if !maps.Equal(before, activity(m.groups())) {
		return errors.New("they are still writing")
	}
	return nil
}

// activity changes with each write, and when a Group or an informer starts or stops.
func activity(groups map[*Group]context.Context) map[any]int64 {
	counts := map[any]int64{}
	for g := range groups {
		counts[g] = g.writes.Load()
		for _, i := range g.informers() {
			counts[i] = 0
		}
	}
	return counts
}

func (g *Group) drain(ctx, running context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(running, cancel)()

	var caches errgroup.Group
	for _, i := range g.informers() {
		caches.Go(func() error {
			if !i.optional {
				return i.CatchUp(ctx)
			}
			// A custom resource whose conversion webhook hangs must not hold up the rest.
			ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
			defer cancel()
			_ = i.CatchUp(ctx)
			return nil
		})
	}
	if err := caches.Wait(); err != nil {
		return err
	}
	for _, c := range g.controllers {
		if c.rested.wait(ctx, c.idle) != nil {
			return fmt.Errorf("%s still has work", c.name)
		}
	}
	if g.events.rested.wait(ctx, g.events.idle) != nil {
		return errors.New("there are Events still to write")
	}
	return ctx.Err()
}
