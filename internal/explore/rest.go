package explore

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// maxRewrites is how often one object may change in one step before the controller is taken never to settle.
const maxRewrites = 200

// atRest waits for the controller to finish, with no fault in force, and judges the state.
func (w *waiter) atRest(ctx context.Context) (over bool, _ error) {
	if s, found := w.restless(); found {
		w.fail(s)
		return true, nil
	}
	blocked := w.blocked(w.patience)
	if !w.task.done() && !blocked {
		return false, nil
	}
	if w.judged != len(w.history.allChanges()) {
		w.needed = glance
	}
	if quiet, err := w.quiet(ctx, max(w.needed, glance)); !quiet || err != nil {
		return false, err
	}
	w.judged = len(w.history.allChanges())
	comparable := !w.base.learned() || w.base.sameWorkload(w.history, w.task.n)
	symptoms := w.symptoms(comparable)
	if w.needed = w.silenceFor(symptoms); !w.meter.Silent(w.needed) {
		return false, nil
	}
	return w.decide(symptoms, comparable), nil
}

// silenceFor says how long to wait before believing that a state is final. Load can fake a silence, but not the
// right state, so the long wait is kept for a wrong one.
func (w *waiter) silenceFor(symptoms []symptom) time.Duration {
	n := w.task.n
	usual := len(w.base.runs) > 0 && len(inStep(w.history.writesBy(controller), n)) >= w.base.fewestWrites(n)
	switch {
	case !w.base.learned() && !usual, w.control && n == w.until:
		return w.patience
	case len(symptoms) > 0 && w.base.learned() && symptoms[0].beyondRepair():
		return w.haste()
	case len(symptoms) > 0:
		return w.patience
	case !w.base.learned(), !usual, w.shaken, n == w.Steps:
		return w.base.window
	case n == 0 && n+1 == w.plan.step: // The caches must be full before a fault holds them up.
		return shortestWindow
	}
	return glance
}

func (w *waiter) symptoms(comparable bool) (found []symptom) {
	w.mu.Lock()
	usurping := slices.Clone(w.usurping)
	w.mu.Unlock()
	for _, write := range slices.Compact(slices.Sorted(slices.Values(usurping))) {
		found = append(found, symptom{kind: ledTwice, text: "while another replica leads, the controller still writes: " + write})
	}
	if err := w.history.brokenInvariant(); err != nil {
		found = append(found, symptom{kind: brokeInvariant, text: "an invariant is broken: " + err.Error()})
	}
	if n := w.task.n; w.base.learned() && comparable {
		hidden := w.plan.hides() && w.hasStruck()
		found = append(found, compare(stateOf(w.history.allChanges(), n, w.base.names), w.base.states[n], hidden, w.expected)...)
	}
	return found
}

// decide ends the step, unless its commands may yet finish.
func (w *waiter) decide(symptoms []symptom, comparable bool) (over bool) {
	t := w.task
	switch done := t.done(); {
	case len(symptoms) > 0:
		w.fail(symptoms...)
	case !done && (comparable || !w.blocked(w.Patience)):
		return false
	case !done && !w.cut:
		w.fail(symptom{kind: stepFailed, text: "the workload waits in vain"})
	case done && t.err != nil && !w.shaken && !w.cut:
		w.fail(symptom{kind: stepFailed, text: "the workload fails", detail: strings.Split(t.err.Error(), "\n")})
	case !comparable:
		w.miss(fmt.Sprintf("with this fault, step %d does not make its usual writes", t.n))
	case t.err != nil: // The step was too quick for a controller that was held up, and the state is right by now.
		w.cut = true
	}
	return true
}

// restless finds a controller that never settles.
func (w *waiter) restless() (s symptom, found bool) {
	writes := inStep(w.history.writesBy(controller), w.task.n)
	var last write
	var rewrites int
	if len(writes) > 0 {
		last = writes[len(writes)-1]
		for _, each := range writes {
			if each.change.key == last.change.key {
				rewrites++
			}
		}
	}
	limit := 3*w.Patience + 10*time.Second
	overdue := time.Since(w.since) > limit && !w.meter.Silent(w.patience/2) || time.Since(w.since) > 3*limit
	switch {
	case rewrites > maxRewrites || overdue && rewrites > 2:
		about := w.base.names.of(last.change.latest())
		return symptom{kind: restless, about: about, text: fmt.Sprintf("the controller never settles: it keeps writing %s%s", about, brief(last.shownFields()))}, true
	case overdue:
		return symptom{kind: restless, text: fmt.Sprintf("the controller never settles: after %v, the last to break the silence is %q", limit, w.meter.Noise())}, true
	}
	return s, false
}
