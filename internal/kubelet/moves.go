package kubelet

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// A move is the next thing that will happen in a sandbox if it is left alone.
type move struct {
	at time.Time
	do func(at time.Time)
}

// An offer proposes a move: counting from when, after how long, and what it does.
type offer func(from time.Time, wait time.Duration, do func(at time.Time))

// play makes every move that is due by now, and returns how long it is until the next.
func (s *sandbox) play(now time.Time) time.Duration {
	for {
		next, ok := s.nextMove()
		if !ok || next.at.After(now) {
			s.clock = now
			if !ok {
				return forever
			}
			return next.at.Sub(now)
		}
		if next.at.After(s.clock) {
			s.clock = next.at
		}
		next.do(s.clock)
	}
}

func (s *sandbox) nextMove() (next move, found bool) {
	consider := func(from time.Time, wait time.Duration, do func(time.Time)) {
		if wait != forever && (!found || from.Add(wait).Before(next.at)) {
			next, found = move{from.Add(wait), do}, true
		}
	}
	switch {
	case s.released:
	case s.stopped():
		consider(s.clock, 0, func(time.Time) { s.release() })
	case !s.signalled.IsZero():
		s.movesOnTheWayOut(consider)
	case s.workIsOver():
		consider(s.clock, 0, s.signal)
	default:
		if limit := s.pod.Spec.ActiveDeadlineSeconds; limit != nil {
			consider(s.started, seconds(*limit), s.expire)
		}
		s.movesInLife(consider)
	}
	return next, found
}

// movesInLife declares how each stage ends.
func (s *sandbox) movesInLife(consider offer) {
	itsTurn := s.mounted
	for _, c := range s.containers {
		switch {
		case c.stage == queued && (itsTurn || c.role == ephemeral && s.mounted):
			consider(s.clock, 0, func(at time.Time) { c.enter(creating, at) })
		case c.stage == creating && !c.checked:
			consider(s.clock, 0, func(time.Time) { s.check(c) })
		case c.stage == creating && c.obstacle == nil:
			consider(c.since, c.startDelay(), func(at time.Time) { s.start(c, at) })
		case c.stage == backingOff:
			consider(c.since, c.backOff, c.retry)
		case c.running():
			s.movesToAnExit(c, consider)
			c.movesOfReadiness(s.clock, consider)
		}
		itsTurn = itsTurn && c.makesWay()
	}
}

// movesToAnExit are the ends that a run does not bring about by itself.
func (s *sandbox) movesToAnExit(c *container, consider offer) {
	r := c.last
	if r.process == nil || c.script.setsExit {
		consider(r.started, c.script.runFor, func(at time.Time) { s.exit(c, at, c.script.exitCode) })
	}
	if limit := c.limit(corev1.ResourceMemory); c.script.memory != nil && !limit.IsZero() && limit.Cmp(*c.script.memory) < 0 {
		consider(r.started, 0, func(at time.Time) { r.reason = oomKilled; s.exit(c, at, exitKilled) })
	}
	if !r.killAt.IsZero() {
		consider(r.killAt, 0, func(at time.Time) { s.exit(c, at, exitKilled) })
	}
}

func (c *container) movesOfReadiness(now time.Time, consider offer) {
	r := c.last
	fit := c.script.readyDelay != forever && (r.fit || c.script.setsReadiness)
	switch {
	case c.role == initialiser, c.role == ephemeral:
	case c.stage == unready && fit:
		consider(r.started, c.script.readyDelay, func(at time.Time) { c.enter(ready, at); r.narrate(at, "ready") })
	case c.stage == ready && !fit:
		consider(now, 0, func(at time.Time) { c.enter(unready, at); r.narrate(at, "no longer ready") })
	}
}

// movesOnTheWayOut gives each container that still runs until the end of the grace period.
func (s *sandbox) movesOnTheWayOut(consider offer) {
	for i, c := range s.containers {
		if !c.running() {
			continue
		}
		switch r := c.last; {
		case r.process == nil || c.script.setsStop:
			consider(s.signalled, c.script.stopDelay, func(at time.Time) { s.exit(c, at, c.script.codeWhenStopped()) })
		case !r.killAt.IsZero():
			consider(r.killAt, 0, func(at time.Time) { s.exit(c, at, exitKilled) })
		case c.role != sidecar || !slices.ContainsFunc(s.containers[i+1:], (*container).running):
			// Sidecars stop last, in the reverse of the order in which they started.
			consider(s.clock, 0, func(time.Time) { s.stop(c, s.signalled.Add(s.gracePeriod())) })
		}
		consider(s.signalled, s.gracePeriod(), func(at time.Time) { s.exit(c, at, exitKilled) })
		if c.stage == ready {
			c.movesOfReadiness(s.clock, consider)
		}
	}
}

// workIsOver reports whether an init container has failed for good, or only sidecars are left.
func (s *sandbox) workIsOver() bool {
	for _, c := range s.containers {
		if (c.role == application || c.role == initialiser) && c.stage != exited {
			return false
		}
		if c.role == initialiser && !c.succeeded() {
			return true
		}
	}
	return true
}

func (s *sandbox) stopped() bool {
	return !s.signalled.IsZero() && !slices.ContainsFunc(s.containers, (*container).running)
}
