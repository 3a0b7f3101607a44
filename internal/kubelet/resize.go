package kubelet

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/minikubeapi/minikube-api/internal/podstate"
)

// resize gives containers the resources that the Pod now asks for. Until the machine has room, all keep their old ones.
func (s *sandbox) resize() {
	s.pendingResize = nil
	if !slices.ContainsFunc(s.containers, (*container).wantsResize) {
		return
	}
	requests := podstate.Requests(s.pod)
	if short := s.shortage(requests); short != nil && !s.skipsChecks() {
		s.postponeResize(short)
		return
	}
	s.requests, s.resizeWarning = requests, ""
	for _, c := range s.containers {
		if !c.wantsResize() {
			continue
		}
		restart := c.resizeNeedsRestart()
		if c.resources = c.spec.Resources; c.running() && restart {
			s.restart(c, "resize requires restart")
		} else if c.running() && c.last.box != nil {
			c.last.box.SetLimits(c.limit(corev1.ResourceMemory).Value(), c.limit(corev1.ResourceCPU).MilliValue())
		}
	}
	s.tell("ResizeCompleted", "Pod resize completed")
	s.retryResizes()
}

func (s *sandbox) postponeResize(short *shortage) {
	pending := corev1.PodCondition{Status: corev1.ConditionTrue, Reason: corev1.PodReasonDeferred, Message: short.String()}
	if short.requested > short.capacity {
		pending.Reason = corev1.PodReasonInfeasible
		pending.Message = fmt.Sprintf("Node didn't have enough capacity: %s, requested: %d, capacity: %d", short.name, short.requested, short.capacity)
	}
	if s.resizeWarning != pending.Reason {
		s.warn("Resize"+pending.Reason, "%s", pending.Message)
	}
	s.pendingResize, s.resizeWarning = &pending, pending.Reason
}

// retryResizes is called when this Pod may have left room for others.
func (s *sandbox) retryResizes() {
	s.wakeNeighbours(func(other *sandbox) bool { return other.pendingResize != nil })
}

func (c *container) wantsResize() bool {
	return !equality.Semantic.DeepEqual(c.resources, c.spec.Resources)
}

func (c *container) resizeNeedsRestart() bool {
	return slices.ContainsFunc(c.spec.ResizePolicy, func(policy corev1.ContainerResizePolicy) bool {
		name, old, now := policy.ResourceName, c.resources, c.spec.Resources
		changed := !old.Requests[name].Equal(now.Requests[name]) || !old.Limits[name].Equal(now.Limits[name])
		return changed && policy.RestartPolicy == corev1.RestartContainer
	})
}
