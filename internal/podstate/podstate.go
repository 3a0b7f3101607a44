// Package podstate reads how a Pod is doing. The API server, the controllers and the nodes must agree on that,
// or one would count a Pod that another has replaced.
//
// The counterpart in Kubernetes is pkg/api/v1/pod.
//
// Left out: all that changes a status, which is the nodes' business.
package podstate

import (
	"time"

	corev1 "k8s.io/api/core/v1"
)

// Finished is true of a Pod that has stopped for good.
func Finished(pod *corev1.Pod) bool { return Terminal(pod.Status.Phase) }

// Terminal is true of the phases that a Pod never leaves.
func Terminal(phase corev1.PodPhase) bool {
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed
}

// Active is true of a Pod that is running or still may, and has not been deleted.
func Active(pod *corev1.Pod) bool { return !Finished(pod) && pod.DeletionTimestamp == nil }

// Ready is true of a Pod that may be sent traffic.
func Ready(pod *corev1.Pod) bool {
	_, ready := ReadySince(pod)
	return ready
}

// ReadySince returns when the Pod last became ready, if it is.
func ReadySince(pod *corev1.Pod) (since time.Time, ready bool) {
	for i := range pod.Status.Conditions {
		if c := &pod.Status.Conditions[i]; c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue {
			return c.LastTransitionTime.Time, true
		}
	}
	return time.Time{}, false
}
