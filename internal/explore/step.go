package explore

import (
	"context"
	"fmt"
	"strings"
	"time"
)

const (
	// glance is the silence that is enough when the state is right and the controller has done all that it usually does.
	glance = 50 * time.Millisecond
	// rewatchTime is the wait for watches that have yet to be opened again. client-go backs off for up to 1.6 s first.
	rewatchTime = 5 * time.Second
	// startTime is the wait for a controller's first request, which may follow a build.
	startTime = time.Minute
)

// A task is one step of the workload, under way.
type task struct {
	n      int
	began  time.Time
	cancel context.CancelFunc
	ended  chan struct{}
	// These are set before ended is closed.
	err     error
	endedAt time.Time
}

func (t *task) done() bool {
	select {
	case <-t.ended:
		return true
	default:
		return false
	}
}

func (t *task) stop() {
	t.cancel()
	<-t.ended
}

// playStep takes a step, and waits until it is time for the next or the trial is decided.
func (r *run) playStep(ctx context.Context, n int) error {
	if err := r.enter(ctx, n); err != nil {
		return err
	}
	t := &task{n: n, began: time.Now(), ended: make(chan struct{})}
	var taskCtx context.Context
	taskCtx, t.cancel = context.WithCancel(ctx)
	defer t.stop()
	go func() {
		defer close(t.ended)
		if n > 0 {
			t.err = r.cluster.Step(taskCtx, n)
		}
		t.endedAt = time.Now()
	}()
	if err := r.await(ctx, t); err != nil || r.trial.result != "" {
		return err
	}
	t.stop()
	if r.seen.took = append(r.seen.took, t.endedAt.Sub(t.began)); n == 0 {
		r.seen.watches = int(r.instance.watches.Load())
	}
	if r.plan.fault != stale || n != r.plan.through || r.control {
		return nil
	}
	if err := r.restartStale(ctx); err != nil || r.trial.result != "" {
		return err
	}
	return r.await(ctx, t)
}

func (r *run) enter(ctx context.Context, n int) error {
	if err := r.history.sync(ctx); err != nil {
		return err
	}
	r.entered[n], r.shaken = r.history.reached(), false
	r.history.enter(n)
	r.mu.Lock()
	r.step = n
	r.mu.Unlock()
	if n == 0 {
		return r.startController()
	}
	defer r.meter.Disturb("the start of a step")
	if n == r.plan.step {
		if err := r.beginWithStep(ctx); err != nil {
			return err
		}
		r.shaken = r.hasStruck()
	}
	r.note("step %d", n)
	return nil
}

// await looks at the run every moment, until the step is over.
func (r *run) await(ctx context.Context, t *task) error {
	for w := (&waiter{run: r, task: t, since: time.Now()}); ; {
		if err := r.meter.Tick(ctx); err != nil {
			return err
		}
		if over, err := w.look(ctx); over || err != nil {
			return err
		}
	}
}

// A waiter is the wait for the end of one step.
type waiter struct {
	*run
	task *task
	// since is when the controller was last given a fresh start, or the workload was last at work.
	since time.Time
	// needed is the silence that the state at the revision judged calls for.
	needed time.Duration
	judged int
}

func (w *waiter) look(ctx context.Context) (over bool, _ error) {
	w.mu.Lock()
	pending, i := w.pending, w.instance
	w.pending = nil
	w.mu.Unlock()
	if !w.task.done() || !i.heard.Load() {
		w.since = time.Now()
	}
	switch {
	case pending != nil:
		w.shaken = true
		return false, pending(ctx)
	case i.dead.Load() && w.repair == nil: // The tap has just killed it, and will say what follows.
		return false, nil
	case i.hasEnded() && !i.dead.Load():
		return w.exited(ctx)
	case !i.heard.Load() && !i.dead.Load():
		if w.meter.Silent(startTime) {
			return true, withOutput(fmt.Errorf("the controller has made no request in %v; does it read its kubeconfig?", startTime), i.output.lines())
		}
		return false, nil
	case w.repair != nil:
		return w.underFault(ctx)
	}
	return w.atRest(ctx)
}

func (w *waiter) exited(ctx context.Context) (over bool, _ error) {
	if w.plan.fault == secondLeader && w.hasStruck() && w.starts == 1 { // That is the best answer to a lost Lease.
		w.note("the controller exits")
		w.stand(leading)
		w.repair = nil
		return false, w.restart(ctx)
	}
	text := "the controller exits"
	if err := w.instance.err; err != nil {
		text += ": " + strings.TrimSpace(err.Error())
	}
	w.fail(symptom{kind: exited, text: text, detail: w.instance.output.lines()})
	return true, nil
}

// quiet reports whether the cluster has settled and the controller been silent for a time.
func (w *waiter) quiet(ctx context.Context, d time.Duration) (bool, error) {
	if !w.instance.dead.Load() && int(w.instance.watches.Load()) < w.watches {
		if !w.meter.Silent(max(d, rewatchTime)) {
			return false, nil
		}
		w.watches = 0 // It has no use for them after all.
	}
	limited, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	// Built-in controllers that are still at work are only a reason to look again.
	if quiet, _ := w.meter.Quiet(limited, d, w.cluster.Settle); !quiet {
		return false, context.Cause(ctx)
	}
	return true, w.history.sync(ctx)
}

// blocked reports whether the step has taken so long that it must be waiting for the controller.
func (w *waiter) blocked(margin time.Duration) bool {
	return w.base.learned() && !w.task.done() && time.Since(w.task.began) > 2*w.base.typical().took[w.task.n]+margin && w.meter.Silent(margin)
}

// underFault lets the controller do its worst, and then takes the next step or ends the fault.
func (w *waiter) underFault(ctx context.Context) (over bool, _ error) {
	w.shaken = true
	n, window := w.task.n, w.base.window
	// A controller may rightly go round in circles for as long as the fault lasts.
	circling := len(inStep(w.history.writesBy(controller), n)) > 2*w.base.fewestWrites(n)+10 || time.Since(w.since) > w.Patience
	if !circling && !w.meter.Silent(window) {
		return false, nil
	}
	complete := w.base.sameWorkload(w.history, n)
	if !w.task.done() && !w.blocked(w.patience) && (!complete || !circling && !w.blocked(window)) {
		return false, nil
	}
	if quiet, err := w.quiet(ctx, window); err != nil || !quiet && !circling {
		return false, err
	}
	if n < w.plan.through {
		if !complete || w.history.awaitsRemoval(w.history.reached()) {
			w.miss(fmt.Sprintf("step %d cannot be finished while the fault lasts", n))
		}
		w.cut = w.cut || !w.task.done() || w.task.err != nil
		return true, nil
	}
	repair := w.repair
	w.repair = nil
	err := repair(ctx)
	w.since = time.Now()
	w.meter.Disturb("the end of the fault")
	return false, err
}
