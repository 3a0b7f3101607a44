package explore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	cleanRuns = 3
	// shortestWindow is longer than the pauses of client-go itself, which looks every 100 ms to see if a cache is full.
	shortestWindow = 250 * time.Millisecond
)

// A baseline is what the clean runs have shown.
type baseline struct {
	runs []*observed
	// window is the silence after which the controller is done: twice its longest pause.
	window time.Duration
	// Once all the runs have ended:
	names  *names
	states [][]state // by step, and then by run
}

func (b *baseline) typical() *observed { return b.runs[0] }

// learn makes the clean runs. It returns a trial if one of them breaks an invariant.
func (e *explorer) learn(ctx context.Context) (broken *trial, _ error) {
	e.say("learning from %d clean runs", cleanRuns)
	b := &baseline{}
	e.base = b
	// The first is alone and waits longest, since nothing is known of the controller yet.
	for len(b.runs) < cleanRuns {
		atOnce := 1
		if len(b.runs) > 0 && e.Parallel > 1 {
			atOnce = cleanRuns - len(b.runs)
		}
		trials, err := e.runClean(ctx, atOnce)
		if atOnce > 1 && ctx.Err() == nil && (err != nil || !b.alike(trials)) {
			e.say("two copies of the controller get in each other's way, as over a fixed port, so runs will take turns")
			e.Parallel = 1
			continue
		}
		if err != nil {
			return nil, err
		}
		for _, t := range trials {
			if t.result == suspect {
				t.result = Failed
				return t, nil
			}
			b.runs, b.window = append(b.runs, t.observed), max(b.window, shortestWindow, min(2*t.pause, e.Patience))
		}
		if len(b.typical().history.writesBy(controller)) == 0 {
			return nil, withOutput(errors.New("the controller changed nothing during the workload, so there is nothing to explore"), trials[0].output)
		}
	}
	b.sumUp(e.Steps)
	e.say("the controller makes %s", count(len(b.places()), "write"))
	return nil, nil
}

// runClean makes some clean runs at once. Any symptom but a broken invariant is an error.
func (e *explorer) runClean(ctx context.Context, n int) ([]*trial, error) {
	trials := make([]*trial, n)
	group, ctx := errgroup.WithContext(ctx)
	for i := range trials {
		group.Go(func() (err error) {
			s := script{plan: plan{fault: noFault}, patience: max(e.Patience/5, e.base.window), skew: len(e.base.runs) + i}
			if trials[i], err = e.run(ctx, e.Start, s); err != nil || trials[i].result != suspect {
				return err
			}
			if first := trials[i].symptoms[0]; first.kind != brokeInvariant {
				return withOutput(fmt.Errorf("with no fault, %s %s", trials[i].at(), strings.Join(first.sentenceAndCause(), "\n")), trials[i].output)
			}
			return nil
		})
	}
	return trials, group.Wait()
}

// sentenceAndCause leaves out the controller's output, which the caller adds to every error.
func (s symptom) sentenceAndCause() []string {
	if s.kind == exited {
		return []string{s.text}
	}
	return append([]string{s.text}, s.detail...)
}

func withOutput(err error, output []string) error {
	if len(output) == 0 {
		return err
	}
	return fmt.Errorf("%w\nThe controller's last output:\n    %s", err, strings.Join(output, "\n    "))
}

// alike reports whether runs that were side by side created and deleted as much as the one that was alone.
func (b *baseline) alike(trials []*trial) bool {
	work := func(o *observed) map[string]int {
		counts := map[string]int{}
		for _, c := range o.history.allChanges() {
			if c.by == controller && (c.before == nil || c.deletes()) {
				counts[c.latest().GetKind()]++
			}
		}
		return counts
	}
	return !slices.ContainsFunc(trials, func(t *trial) bool { return !maps.Equal(work(t.observed), work(b.typical())) })
}

func (b *baseline) sumUp(steps int) {
	var histories []*history
	for _, clean := range b.runs {
		histories = append(histories, clean.history)
	}
	b.names, b.states = learnNames(histories), make([][]state, steps+1)
	for step := range b.states {
		for _, h := range histories {
			b.states[step] = append(b.states[step], stateOf(h.allChanges(), step, b.names))
		}
	}
}

// learned is false during the clean runs.
func (b *baseline) learned() bool { return b.states != nil }

// fewestWrites is the least that the controller has done in a step.
func (b *baseline) fewestWrites(step int) int {
	var counts []int
	for _, clean := range b.runs {
		counts = append(counts, len(inStep(clean.history.writesBy(controller), step)))
	}
	return slices.Min(counts)
}

// sameWorkload reports whether a step has made the writes that it makes in a clean run. If not, the states cannot be
// compared.
func (b *baseline) sameWorkload(h *history, step int) bool {
	got := h.tally(workload, step, b.names)
	return slices.ContainsFunc(b.runs, func(clean *observed) bool { return maps.Equal(got, clean.history.tally(workload, step, b.names)) })
}
