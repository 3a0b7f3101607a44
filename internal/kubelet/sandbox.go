package kubelet

import (
	"fmt"
	"net/netip"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// A sandbox is what really exists of a Pod on a machine. It does no I/O, and its caller tells it the time.
type sandbox struct {
	pod        *corev1.Pod // as last heard from the API
	machine    *machine
	address    netip.Addr
	containers []*container // the init containers, and then the others

	started time.Time
	clock   time.Time // how far it has been played
	// signalled is when its containers were sent SIGTERM, or zero.
	signalled time.Time
	overdue   bool // it was stopped for outliving activeDeadlineSeconds

	// changed is closed at the next change, for those who follow a log. It is nil if nobody does.
	changed chan struct{}
}

// A move is the next thing that will happen in a sandbox if it is left alone.
type move struct {
	at time.Time
	do func(at time.Time)
}

// newSandbox takes on a Pod. If the Pod's status shows containers that ran, the machine has been rebooted since.
func newSandbox(pod *corev1.Pod, m *machine, now time.Time) *sandbox {
	s := &sandbox{pod: pod, machine: m, started: now, clock: now}
	if pod.Status.StartTime != nil {
		s.started = pod.Status.StartTime.Time
	}
	for _, spec := range pod.Spec.InitContainers {
		role := initialiser
		if ptr.Deref(spec.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
			role = sidecar
		}
		s.containers = append(s.containers, &container{name: spec.Name, image: spec.Image, role: role})
	}
	for _, spec := range pod.Spec.Containers {
		s.containers = append(s.containers, &container{name: spec.Name, image: spec.Image, role: application})
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if c := s.container(status.Name); c != nil {
			s.recall(c, status)
		}
	}
	if hasEnded(pod) {
		for _, c := range s.containers {
			c.enter(exited, now)
		}
	}
	s.obey(pod)
	return s
}

// recall rebuilds a container's past from the last report of it.
func (s *sandbox) recall(c *container, status corev1.ContainerStatus) {
	ended := status.State.Terminated
	if status.State.Waiting != nil {
		ended = status.LastTerminationState.Terminated
	}
	switch {
	case status.State.Running != nil:
		c.start(status.State.Running.StartedAt.Time)
		s.exit(c, s.clock, exitUnknown)
	case ended != nil:
		c.start(ended.StartedAt.Time)
		s.exit(c, ended.FinishedAt.Time, ended.ExitCode)
	}
	c.restarts = status.RestartCount
}

// obey takes in the latest version of the Pod. The sandbox must have been played up to the present.
func (s *sandbox) obey(pod *corev1.Pod) {
	s.pod = pod
	for i, spec := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers)[:len(s.containers)] {
		c := s.containers[i]
		c.script = scriptFor(pod, &spec, c.role)
		if c.image != spec.Image && c.running() {
			c.exit(s.clock, 0, true)
		}
		c.image = spec.Image
	}
	if pod.DeletionTimestamp != nil || hasEnded(pod) {
		s.signal(s.clock)
	}
	s.notify()
}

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
		s.notify()
	}
}

func (s *sandbox) nextMove() (next move, found bool) {
	consider := func(from time.Time, wait time.Duration, do func(time.Time)) {
		if wait != forever && (!found || from.Add(wait).Before(next.at)) {
			next, found = move{from.Add(wait), do}, true
		}
	}
	if !s.signalled.IsZero() {
		s.movesOnTheWayOut(consider)
		return next, found
	}
	if s.workIsOver() {
		return move{s.clock, s.signal}, true
	}
	if limit := s.pod.Spec.ActiveDeadlineSeconds; limit != nil {
		consider(s.started, seconds(*limit), func(at time.Time) { s.overdue = true; s.signal(at) })
	}
	s.movesInLife(consider)
	return next, found
}

// movesInLife declares how each stage ends: counting from when, after how long, and with what.
func (s *sandbox) movesInLife(consider func(from time.Time, wait time.Duration, do func(time.Time))) {
	itsTurn := true
	for _, c := range s.containers {
		switch {
		case c.stage == queued && itsTurn:
			consider(s.clock, 0, func(at time.Time) { c.enter(creating, at) })
		case c.stage == creating && c.script.blocked == nil:
			consider(c.since, c.script.startDelay, c.start)
		case c.stage == backingOff:
			consider(c.since, c.backOff, c.retry)
		case c.running():
			consider(c.last.started, c.script.runFor, func(at time.Time) { s.exit(c, at, c.script.exitCode) })
		}
		switch {
		case c.stage == unready && c.role != initialiser:
			consider(c.last.started, c.script.readyDelay, func(at time.Time) { c.enter(ready, at); c.last.print(at, "ready") })
		case c.stage == ready && c.script.readyDelay == forever:
			consider(s.clock, 0, func(at time.Time) { c.enter(unready, at); c.last.print(at, "no longer ready") })
		}
		itsTurn = itsTurn && c.makesWay()
	}
}

// movesOnTheWayOut gives each container that still runs until the end of the grace period.
func (s *sandbox) movesOnTheWayOut(consider func(from time.Time, wait time.Duration, do func(time.Time))) {
	grace := ptr.Deref(s.pod.Spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	grace = ptr.Deref(s.pod.DeletionGracePeriodSeconds, grace)
	for _, c := range s.containers {
		if !c.running() {
			continue
		}
		// A server that is told to stop has done nothing wrong, but a task has not finished.
		var code int32
		if c.script.runFor != forever {
			code = exitTerminated
		}
		consider(s.signalled, c.script.stopDelay, func(at time.Time) { s.exit(c, at, code) })
		consider(s.signalled, seconds(grace), func(at time.Time) { s.exit(c, at, exitKilled) })
	}
}

// makesWay reports whether the containers after this one may start.
func (c *container) makesWay() bool {
	return c.role == application || c.role == sidecar && c.last != nil || c.succeeded()
}

// workIsOver reports whether an init container has failed for good, or only sidecars are left.
func (s *sandbox) workIsOver() bool {
	for _, c := range s.containers {
		if c.role != sidecar && c.stage != exited {
			return false
		}
		if c.role == initialiser && !c.succeeded() {
			return true
		}
	}
	return true
}

// exit ends a container's run, and applies the restart policy.
func (s *sandbox) exit(c *container, at time.Time, code int32) {
	policy := s.pod.Spec.RestartPolicy
	restart := c.role == sidecar ||
		c.role == application && policy == corev1.RestartPolicyAlways ||
		code != 0 && policy != corev1.RestartPolicyNever
	c.exit(at, code, restart && s.signalled.IsZero())
}

// signal asks the containers to stop. Nothing starts in the sandbox afterwards.
func (s *sandbox) signal(at time.Time) {
	if !s.signalled.IsZero() {
		return
	}
	s.signalled = at
	for _, c := range s.containers {
		if c.running() {
			c.last.print(at, "received SIGTERM")
		} else {
			c.enter(exited, at)
		}
	}
}

// destroy ends everything at once, as when the power goes or the Pod is deleted by force.
func (s *sandbox) destroy(now time.Time) {
	s.play(now)
	for _, c := range s.containers {
		if c.running() {
			c.exit(now, exitKilled, false)
		}
	}
	s.signal(now)
	s.notify()
}

func (s *sandbox) stopped() bool {
	return !s.signalled.IsZero() && !slices.ContainsFunc(s.containers, (*container).running)
}

func (s *sandbox) container(name string) *container {
	for _, c := range s.containers {
		if c.name == name {
			return c
		}
	}
	return nil
}

// main returns the container that answers requests, and that commands mean unless they name another.
func (s *sandbox) main() *container {
	if c := s.container(s.pod.Annotations["kubectl.kubernetes.io/default-container"]); c != nil {
		return c
	}
	return s.containers[len(s.pod.Spec.InitContainers)]
}

// choose returns the named container, or the main one if there is no name.
func (s *sandbox) choose(name string) (*container, error) {
	if name == "" {
		return s.main(), nil
	}
	if c := s.container(name); c != nil {
		return c, nil
	}
	return nil, fmt.Errorf("container %s is not valid for pod %s", name, s.pod.Name)
}

func (s *sandbox) notify() {
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}
