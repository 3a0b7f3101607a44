package kubelet

import (
	"cmp"
	"iter"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

const (
	// A process counts as started once it has lived for minStartup and first waits, or else after maxStartup.
	// By then a server listens, and a command that fails at once has never been shown as ready.
	minStartup = 100 * time.Millisecond
	maxStartup = time.Second
)

// supervise takes a process through its postStart hook and its startup probe, and then runs the other probes until
// the run ends. It has a goroutine of its own, which ends early if there is no probe.
func (s *sandbox) supervise(c *container, r *run) {
	t := &r.process.target
	if !t.awaitStartup(r.ctx) {
		return
	}
	if hook := ptr.Deref(t.spec.Lifecycle, corev1.Lifecycle{}).PostStart; hook != nil {
		if err := t.hook(r.ctx, hook); err != nil {
			s.reactIn(r, func() {
				s.warn("FailedPostStartHook", "PostStartHook failed: %v", err)
				s.kill(c, nil, "FailedPostStartHook")
			})
			return
		}
	}
	for passes := range s.verdicts(r, "Startup", t.spec.StartupProbe) {
		if !passes {
			s.reactIn(r, func() { s.failProbe(c, "Startup", t.spec.StartupProbe) })
			return
		}
		break
	}
	s.reactIn(r, func() { c.comeUp(t.spec.ReadinessProbe == nil) })

	var readiness sync.WaitGroup
	defer readiness.Wait()
	readiness.Go(func() {
		for passes := range s.verdicts(r, "Readiness", t.spec.ReadinessProbe) {
			s.reactIn(r, func() { r.fit = passes })
		}
	})
	for passes := range s.verdicts(r, "Liveness", t.spec.LivenessProbe) {
		if !passes {
			s.reactIn(r, func() { s.failProbe(c, "Liveness", t.spec.LivenessProbe) })
			return
		}
	}
}

// verdicts runs a probe until the run ends, and yields whenever enough results in a row have changed its verdict.
// A nil probe has none.
func (s *sandbox) verdicts(r *run, kind string, probe *corev1.Probe) iter.Seq[bool] {
	return func(yield func(passes bool) bool) {
		if probe == nil {
			return
		}
		clock := s.fleet.clock
		var successes, failures int32
		var verdict *bool
		for next := r.started.Add(seconds(probe.InitialDelaySeconds)); clock.sleep(r.ctx, next.Sub(clock.Now())); {
			next = clock.Now().Add(seconds(max(probe.PeriodSeconds, 1)))
			err := r.process.target.probe(r.ctx, probe)
			if err == nil {
				successes, failures = successes+1, 0
			} else {
				successes, failures = 0, failures+1
				s.reactIn(r, func() { s.warn("Unhealthy", "%s probe failed: %v", kind, err) })
			}
			passes := err == nil
			decided := passes && successes >= probe.SuccessThreshold || !passes && failures >= probe.FailureThreshold
			if decided && (verdict == nil || *verdict != passes) {
				if verdict = &passes; !yield(passes) {
					return
				}
			}
		}
	}
}

func (s *sandbox) failProbe(c *container, kind string, probe *corev1.Probe) {
	message := "Container " + c.name + " failed " + strings.ToLower(kind) + " probe"
	if s.restarts(c, exitKilled) {
		message += ", will be restarted"
	}
	s.kill(c, probe.TerminationGracePeriodSeconds, message)
}

// kill stops a process that is unwell, unless it is being stopped already. That is a failure, whatever its exit code.
func (s *sandbox) kill(c *container, grace *int64, message string) {
	if !c.last.killAt.IsZero() || !s.signalled.IsZero() {
		return
	}
	s.tell("Killing", "%s", message)
	c.last.restartIt = s.restarts(c, exitKilled)
	s.stop(c, s.clock.Add(cmp.Or(seconds(ptr.Deref(grace, 0)), s.gracePeriod())))
}
