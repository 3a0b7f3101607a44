package explore

import (
	"cmp"
	"slices"
)

const (
	// Each plan for a second leader waits out a Lease, and one step is much like another.
	maxLeaderPlans = 2
	// maxStalePoints is after how many of a step's writes a cache is stopped.
	maxStalePoints = 3
)

// choose lists the plans, by kind of fault, and the kinds that have no place in this controller.
func (e *explorer) choose() (plans []plan, skipped []Skipped) {
	b := e.base
	choosers := map[string]struct {
		plans func() []plan
		none  string
	}{
		crash:        {b.crashes, "no write is the same in two clean runs"},
		lostReply:    {func() []plan { return b.atEachWrite(lostReply) }, "no write is the same in two clean runs"},
		failedWrite:  {func() []plan { return b.atEachWrite(failedWrite) }, "no write is the same in two clean runs"},
		lag:          {b.lags, "the controller watches nothing that changes"},
		missedState:  {b.missedStates, "the controller has no watch, or the workload no state between two others"},
		stale:        {b.staleRestarts, "the controller never lists at resourceVersion=0"},
		secondLeader: {b.secondLeaders, "the controller holds no Lease"},
	}
	skipped = []Skipped{}
	for _, fault := range Faults {
		if len(e.Faults) > 0 && !slices.Contains(e.Faults, fault) {
			continue
		}
		found := choosers[fault].plans()
		if plans = append(plans, found...); len(found) == 0 {
			skipped = append(skipped, Skipped{fault, choosers[fault].none})
		}
	}
	return plans, skipped
}

// fairOrder takes one plan of each kind in turn, so that a budget is spread over all of them.
func fairOrder(plans []plan) []int {
	order, turn, seen := make([]int, len(plans)), make([]int, len(plans)), map[string]int{}
	for i, p := range plans {
		order[i], turn[i] = i, seen[p.fault]
		seen[p.fault]++
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(turn[a], turn[b]) })
	return order
}

// A place is a write of the controller's, as a plan names it.
type place struct {
	plan
	// beforeRemoval is true if something that the workload deleted had yet to go.
	beforeRemoval bool
}

// places returns the writes that most clean runs made.
func (b *baseline) places() (found []place) {
	seen := map[plan]int{}
	for _, clean := range b.runs {
		earlier := map[plan]int{}
		for _, w := range clean.history.writesBy(controller) {
			p := w.place(b.names)
			earlier[p]++
			p.nth = earlier[p]
			if seen[p]++; seen[p] == cleanRuns/2+1 {
				found = append(found, place{p, clean.history.awaitsRemoval(w.revision)})
			}
		}
	}
	return found
}

func (b *baseline) atEachWrite(fault string) (plans []plan) {
	for _, p := range b.places() {
		p.fault = fault
		plans = append(plans, p.plan)
	}
	return plans
}

func (b *baseline) crashes() []plan {
	plans := b.atEachWrite(crash)
	for _, p := range b.places() {
		if next := b.nextChange(p.step); next > 0 && !p.beforeRemoval {
			p.fault, p.through = crash, next
			plans = append(plans, p.plan)
		}
	}
	if len(b.typical().watched) == 0 { // A controller that polls misses a state only by not looking.
		plans = append(plans, b.hidden(crash)...)
	}
	return plans
}

// nextChange is the first step after this one in which the workload writes, or 0.
func (b *baseline) nextChange(step int) int {
	for _, w := range b.typical().history.writesBy(workload) {
		if w.step > step {
			return w.step
		}
	}
	return 0
}

// following is nextChange, unless the workload cannot go on until the controller has removed a finalizer.
func (b *baseline) following(step int) int {
	h := b.typical().history
	if own := inStep(h.writesBy(workload), step); len(own) == 0 || h.awaitsRemoval(own[len(own)-1].revision) {
		return 0
	}
	return b.nextChange(step)
}

func (b *baseline) lags() (plans []plan) {
	clean := b.typical()
	for step := 1; step < len(clean.took); step++ {
		first, ours := []string{}, map[string]bool{}
		for _, w := range inStep(clean.history.allWrites(), step) {
			if resource := resourceOf(w.request); clean.watched[resource] {
				if !slices.Contains(first, resource) {
					first = append(first, resource)
				}
				ours[resource] = ours[resource] || w.by == controller
			}
		}
		for _, resource := range first {
			p := plan{fault: lag, step: step, through: step, resource: resource}
			switch {
			case ours[resource]:
				p.nth = 1
			case len(first) == 1: // With nothing else to see, the controller would only be late.
				continue
			}
			plans = append(plans, p)
			if p.through = b.following(step); p.through > 0 && p.nth > 0 {
				plans = append(plans, p)
			}
		}
	}
	return plans
}

func (b *baseline) missedStates() []plan {
	if len(b.typical().watched) == 0 {
		return nil
	}
	return b.hidden(missedState)
}

// hidden returns a plan for each stretch of the workload that leaves no trace of something: a deletion, or the first
// of two writes.
func (b *baseline) hidden(fault string) (plans []plan) {
	clean := b.typical()
	for step := 1; step < len(clean.took); step++ {
		own := inStep(clean.history.writesBy(workload), step)
		if len(own) > 1 || len(own) == 1 && own[0].change.after == nil {
			plans = append(plans, plan{fault: fault, step: step, through: step})
		}
		if next := b.following(step); next > 0 {
			plans = append(plans, plan{fault: fault, step: step, through: next})
		}
	}
	return plans
}

// staleRestarts stop the cache where the controller had work to do, and restart it once that work is out of date.
func (b *baseline) staleRestarts() (plans []plan) {
	clean := b.typical()
	if len(clean.listedFromCache) == 0 {
		return nil
	}
	add := func(p plan) {
		if p.fault = stale; p.through > 0 && !slices.Contains(plans, p) {
			plans = append(plans, p)
		}
	}
	all := clean.history.writesBy(workload)
	for step := 1; step < len(clean.took); step++ {
		own := inStep(all, step)
		for i, w := range own[:min(len(own), maxStalePoints)] {
			add(plan{step: step, through: step, resource: allResources})
			// Each resource has a cache of its own, so an object's children can be there before it is.
			if resource := resourceOf(w.request); w.change.before == nil && clean.listedFromCache[resource] {
				add(plan{step: step, through: step, resource: resource})
			}
			for _, through := range []int{step, b.nextChange(step), all[len(all)-1].step} {
				add(plan{step: step, through: through, resource: allResources, nth: i + 1})
			}
		}
	}
	return plans
}

func (b *baseline) secondLeaders() (plans []plan) {
	clean := b.typical()
	for step := 1; step < len(clean.took) && len(clean.leases) > 0 && len(plans) < maxLeaderPlans; step++ {
		if len(inStep(clean.history.writesBy(controller), step)) > 0 {
			plans = append(plans, plan{fault: secondLeader, step: step, through: step})
		}
	}
	return plans
}
