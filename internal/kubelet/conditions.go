package kubelet

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (s *sandbox) setConditions(status *corev1.PodStatus) {
	var incomplete, notReady, closedGates []string
	for _, c := range s.containers {
		if !c.makesWay() {
			incomplete = append(incomplete, c.name)
		}
		if (c.role == application || c.role == sidecar) && c.stage != ready {
			notReady = append(notReady, c.name)
		}
	}
	for _, gate := range s.pod.Spec.ReadinessGates {
		if !slices.ContainsFunc(status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == gate.ConditionType && c.Status == corev1.ConditionTrue
		}) {
			closedGates = append(closedGates, string(gate.ConditionType))
		}
	}

	hasSandbox := unless(nil, "", "")
	containersReady := unless(notReady, "ContainersNotReady", "containers with unready status")
	if s.stopped() || !s.mounted {
		hasSandbox.Status = corev1.ConditionFalse
	}
	if s.stopped() {
		containersReady = corev1.PodCondition{Status: corev1.ConditionFalse, Reason: "PodCompleted"}
		if status.Phase == corev1.PodFailed {
			containersReady.Reason = "PodFailed"
		}
	}
	podReady := containersReady
	if podReady.Status == corev1.ConditionTrue {
		podReady = unless(closedGates, "ReadinessGatesNotReady", "readiness gates that are not True")
	}
	s.setCondition(status, corev1.PodReadyToStartContainers, hasSandbox)
	s.setCondition(status, corev1.PodInitialized, unless(incomplete, "ContainersNotInitialized", "containers with incomplete status"))
	s.setCondition(status, corev1.PodReady, podReady)
	s.setCondition(status, corev1.ContainersReady, containersReady)
	s.setCondition(status, corev1.PodScheduled, unless(nil, "", ""))
	if s.pendingResize != nil {
		s.setCondition(status, corev1.PodResizePending, *s.pendingResize)
	} else {
		status.Conditions = slices.DeleteFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodResizePending })
	}
}

// unless returns a condition that is true unless something stands in its way.
func unless(obstacles []string, reason, message string) corev1.PodCondition {
	if len(obstacles) == 0 {
		return corev1.PodCondition{Status: corev1.ConditionTrue}
	}
	return corev1.PodCondition{
		Status: corev1.ConditionFalse, Reason: reason, Message: fmt.Sprintf("%s: [%s]", message, strings.Join(obstacles, " ")),
	}
}

func (s *sandbox) setCondition(status *corev1.PodStatus, kind corev1.PodConditionType, condition corev1.PodCondition) {
	condition.Type, condition.LastTransitionTime = kind, stamp(s.clock)
	i := slices.IndexFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	if i < 0 {
		status.Conditions = append(status.Conditions, condition)
		return
	}
	if status.Conditions[i].Status == condition.Status {
		condition.LastTransitionTime = status.Conditions[i].LastTransitionTime
	}
	status.Conditions[i] = condition
}

// stamp drops what the API would drop, so that an unchanged status compares equal to the stored one.
func stamp(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }
