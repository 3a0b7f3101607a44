package kubelet

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// exit ends a container's run, and applies the restart policy.
func (s *sandbox) exit(c *container, at time.Time, code int32) {
	r := c.last
	r.message = cmp.Or(r.message, c.terminationMessage(code))
	r.narrate(at, "exited with code %d", code)
	s.free(r)
	c.finish(at, code, s.signalled.IsZero() && (r.restartIt || s.restarts(c, code)))
	if c.stage == backingOff && c.backOff > 0 {
		s.warn("BackOff", "Back-off restarting failed container %s in pod %s", c.name, s.pod.Name)
	}
}

func (s *sandbox) restarts(c *container, code int32) bool {
	switch policy := s.pod.Spec.RestartPolicy; {
	case c.role == sidecar, c.role == ephemeral:
		return c.role == sidecar
	case code != 0:
		return policy != corev1.RestartPolicyNever
	default:
		return c.role == application && policy == corev1.RestartPolicyAlways
	}
}

// stop asks a process to end: first by its preStop hook, and then by a signal. It is killed at the deadline.
func (s *sandbox) stop(c *container, deadline time.Time) {
	r, hooks := c.last, ptr.Deref(c.spec.Lifecycle, corev1.Lifecycle{})
	r.killAt = deadline
	if hooks.PreStop == nil {
		r.process.main.Signal(r.process.stopSignal)
		return
	}
	s.fleet.tasks.Go(func() {
		if err := r.process.target.hook(r.ctx, hooks.PreStop); err != nil {
			s.reactIn(r, func() { s.warn("FailedPreStopHook", "PreStopHook failed: %v", err) })
		}
		r.process.main.Signal(r.process.stopSignal)
	})
}

// restart replaces a running container, because its spec has changed.
func (s *sandbox) restart(c *container, why string) {
	r := c.last
	if !r.killAt.IsZero() {
		return
	}
	r.restartIt = true
	if r.process == nil {
		s.exit(c, s.clock, 0)
		return
	}
	s.tell("Killing", "Container %s %s, will be restarted", c.name, why)
	s.stop(c, s.clock.Add(s.gracePeriod()))
}

func (s *sandbox) gracePeriod() time.Duration {
	return seconds(*cmp.Or(s.pod.DeletionGracePeriodSeconds, s.pod.Spec.TerminationGracePeriodSeconds,
		new(int64(corev1.DefaultTerminationGracePeriodSeconds))))
}

// signal tells the whole Pod to stop. Nothing starts in the sandbox afterwards.
func (s *sandbox) signal(at time.Time) {
	if !s.signalled.IsZero() {
		return
	}
	s.signalled = at
	for _, c := range s.containers {
		if c.running() {
			s.tell("Killing", "Stopping container %s", c.name)
			c.last.narrate(at, "received SIGTERM")
		} else {
			c.enter(exited, at)
		}
	}
}

const deadlineExceeded, deadlineMessage = "DeadlineExceeded", "Pod was active on the node longer than the specified deadline"

func (s *sandbox) expire(at time.Time) {
	s.overdue = true
	s.tell(deadlineExceeded, deadlineMessage)
	s.signal(at)
}

// destroy ends everything at once, as when the power goes or the Pod is deleted by force.
func (s *sandbox) destroy() {
	now := s.fleet.clock.Now()
	s.signalled = cmp.Or(s.signalled, now)
	for _, c := range s.containers {
		if c.running() {
			s.exit(c, now, exitKilled)
		}
	}
	s.advance()
}

// release gives back what a Pod that has stopped no longer needs.
func (s *sandbox) release() {
	s.released = true
	s.machine.disconnect(s)
	for _, v := range s.volumes {
		if v.owned {
			v.tree.Release()
		}
	}
	if s.pause != nil {
		s.fleet.tasks.Go(s.pause.Close)
	}
	s.volumes, s.tokens, s.pendingResize = nil, nil, nil
	s.retryResizes()
}
