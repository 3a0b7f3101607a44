package sim

import (
	"context"
	"errors"
	"sync"
)

// tasks are goroutines that end together.
type tasks struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu     sync.Mutex
	failed error
}

func newTasks(parent context.Context) *tasks {
	ctx, cancel := context.WithCancel(parent)
	return &tasks{ctx: ctx, cancel: cancel}
}

// run starts a task. After stop it runs the task itself, so that it still releases whatever it was given.
func (t *tasks) run(task func(context.Context) error) {
	t.mu.Lock()
	if t.ctx.Err() != nil {
		t.mu.Unlock()
		_ = task(t.ctx)
		return
	}
	defer t.mu.Unlock()
	t.running.Go(func() {
		if err := task(t.ctx); err != nil && !errors.Is(err, context.Canceled) {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.failed = errors.Join(t.failed, err)
		}
	})
}

// stop ends the tasks, waits for them, and returns their errors.
func (t *tasks) stop() error {
	t.mu.Lock()
	t.cancel()
	t.mu.Unlock()
	t.running.Wait()
	return t.failed
}
