package chaos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/minikubeapi/minikube-api/internal/managers"
	"github.com/minikubeapi/minikube-api/internal/parts"
	"github.com/minikubeapi/minikube-api/internal/terminal"
)

// improvise rolls rounds until there have been enough. Each is saved before it is played, so that a run that
// takes the program down still leaves its schedule.
func (r *run) improvise(ctx context.Context, schedule io.Writer) error {
	dice := newDice(r.Seed, r.shape(ctx))
	if _, err := fmt.Fprintf(schedule, "# Seed %d, for %d members and %d API servers, with an election timeout of %v.\n",
		r.Seed, len(dice.members), len(dice.apiServers), r.election); err != nil {
		return err
	}
	for going := true; going && !r.troubled(); {
		left := math.MaxInt
		if r.Faults > 0 {
			left = r.Faults - len(r.history.strikes)
		}
		if left == 0 || r.Duration > 0 && r.now()-r.held >= r.Duration {
			break
		}
		round, text := dice.round(left), "\n"
		for _, step := range round {
			text += step.String() + "\n"
		}
		if _, err := io.WriteString(schedule, text); err != nil {
			return err
		}
		going = r.play(ctx, round)
	}
	return nil
}

func (r *run) shape(ctx context.Context) shape {
	s := shape{election: r.election}
	status, _ := r.cluster.EtcdStatus(ctx) // An existing etcd has no members that we may break.
	for _, m := range status.Members {
		s.members = append(s.members, m.Name)
	}
	for _, server := range r.cluster.APIServers() {
		if s.apiServers = append(s.apiServers, server.Name); r.StaleReads {
			s.staleServer = server.Name
		}
	}
	for _, manager := range r.cluster.Managers() {
		s.managers = append(s.managers, manager.Name)
	}
	return s
}

// play takes the steps in turn, and reports whether it got to their end. One that the cluster refuses, as to kill a
// member that is dead, is passed over.
func (r *run) play(ctx context.Context, steps []Step) bool {
	for _, step := range steps {
		if !r.wait(ctx, step) {
			return false
		}
		if step.action == sleepStep {
			continue
		}
		r.Stage.caption(step, false)
		// A step is seen through, since half of a change of members would be left for the checks to trip over.
		at := r.now()
		result, err := r.take(context.WithoutCancel(ctx), step)
		if err != nil {
			r.refusals++
			result = "refused: " + err.Error()
			r.Stage.with(func(p *Progress) { p.Caption = fmt.Sprintf("The cluster refused the step %q.", step) })
		} else if actions[step.action].fault {
			r.history.strikes = append(r.history.strikes, strike{step: step, at: at})
		}
		fmt.Fprintf(r.Progress, "%7.1fs  %-40s %s\n", at.Seconds(), terminal.Line(step.String()), terminal.Line(result))
	}
	return true
}

func (r *run) take(ctx context.Context, step Step) (string, error) {
	status, err := r.cluster.EtcdStatus(ctx)
	for _, m := range status.Members {
		if m.Reason != "" { // The next start would hide it.
			r.mishap("%s stopped by itself: %s", m.Name, m.Reason)
		}
	}
	switch {
	case step.action != awaitStep:
		return actions[step.action].do(ctx, r.cluster, step)
	case err == nil && !status.Quorum:
		return "", errors.New("there is no quorum to wait for")
	}
	return r.awaitWrites(ctx), nil
}

// awaitWrites waits for a write that is sent from now on, and notes what the faults since the last one cost.
func (r *run) awaitWrites(ctx context.Context) string {
	from := r.now()
	var acknowledged []operation
	if !r.await(ctx, func(context.Context) bool {
		r.record(func(*history) { acknowledged = r.acknowledged })
		return len(acknowledged) > 0 && acknowledged[len(acknowledged)-1].sent >= from
	}) {
		r.mishap("no write was acknowledged between %.1fs and %.1fs", from.Seconds(), r.now().Seconds())
		return "writes did not come back"
	}
	var worst time.Duration
	for ; r.measured < len(r.history.strikes); r.measured++ {
		s := &r.history.strikes[r.measured]
		s.silence = longestSilence(acknowledged, s.at)
		worst = max(worst, s.silence)
	}
	return fmt.Sprintf("writes stopped for %v; %d faults and %d writes so far", worst.Round(time.Millisecond), r.measured, len(acknowledged))
}

// longestSilence returns the longest wait for the next acknowledgement, from a time on.
func longestSilence(acknowledged []operation, from time.Duration) (longest time.Duration) {
	times := []time.Duration{from}
	for _, op := range acknowledged {
		if op.answered > from {
			times = append(times, op.answered)
		}
	}
	slices.Sort(times)
	for i := range times[1:] {
		longest = max(longest, times[i+1]-times[i])
	}
	return longest
}

// heal undoes whatever the schedule or a presenter has left broken, and waits for writes.
func (r *run) heal(ctx context.Context) {
	injected := parts.Of(r.cluster).Faults
	for _, listed := range injected.List() {
		if fault, err := injected.Find(listed.ID); err == nil {
			fault.Remove()
		}
	}
	for _, node := range r.cluster.Nodes() {
		_ = r.cluster.StartNode(node.Name) // It refuses only a node that runs.
	}
	var lines []string
	if len(r.shape(ctx).members) > 0 {
		lines = append(lines, healAll, resumeAll, startAll)
	}
	for _, server := range r.cluster.APIServers() {
		if !server.Running {
			lines = append(lines, "apiserver start "+server.Name)
		} else if server.Stale {
			lines = append(lines, "apiserver resume "+server.Name)
		}
	}
	for _, manager := range r.cluster.Managers() {
		switch manager.State {
		case managers.Dead:
			lines = append(lines, "manager start "+manager.Name)
		case managers.Frozen:
			lines = append(lines, "manager resume "+manager.Name)
		}
	}
	for _, step := range stepsOf(lines) {
		var err error
		if !r.await(ctx, func(ctx context.Context) bool { _, err = r.take(ctx, step); return err == nil }) {
			r.mishap("%v: %v", step, err)
		}
	}
	r.awaitWrites(ctx)
}

func (r *run) mishap(format string, values ...any) {
	r.record(func(h *history) {
		if text := fmt.Sprintf(format, values...); !slices.Contains(h.mishaps, text) {
			h.mishaps = append(h.mishaps, text)
		}
	})
}

func (r *run) troubled() (troubled bool) {
	r.record(func(h *history) { troubled = len(h.mishaps) > 0 })
	return troubled
}
