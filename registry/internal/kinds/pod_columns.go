package kinds

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/internal/podstate"
)

var podWide = []string{"IP", "Node", "Nominated Node", "Readiness Gates"}

func podCells(pod *corev1.Pod) []any {
	// While a Pod starts, its init containers are the news. Afterwards only those that keep running count.
	state, counted := initState(pod), pod.Status.InitContainerStatuses
	lasting := slices.DeleteFunc(slices.Clone(counted), func(s corev1.ContainerStatus) bool { return !hasSidecar(&pod.Spec, s.Name) })
	if state == "" || hasCondition(pod, corev1.PodInitialized) {
		lasting = append(lasting, pod.Status.ContainerStatuses...)
		state, counted = runState(pod, state), lasting
	}
	if pod.DeletionTimestamp != nil && pod.Status.Reason == "NodeLost" {
		state = "Unknown"
	} else if pod.DeletionTimestamp != nil && !podstate.Finished(pod) {
		state = "Terminating"
	}
	ready := count(lasting, func(s corev1.ContainerStatus) bool { return s.Ready && s.State.Running != nil })
	total := len(pod.Spec.Containers) + count(pod.Spec.InitContainers, podstate.IsSidecar)
	gates := "<none>"
	if all := pod.Spec.ReadinessGates; len(all) > 0 {
		gates = outOf(count(all, func(g corev1.PodReadinessGate) bool { return hasCondition(pod, g.ConditionType) }), len(all))
	}
	return []any{
		pod.Name, outOf(ready, total), state, restartsCell(counted), age(pod),
		orNone(pod.Status.PodIP), orNone(pod.Spec.NodeName), orNone(pod.Status.NominatedNodeName), gates,
	}
}

// initState tells how far the init containers have come. It is empty once they are done.
func initState(pod *corev1.Pod) string {
	for i, s := range pod.Status.InitContainerStatuses {
		ended, waiting := s.State.Terminated, s.State.Waiting
		switch {
		case ended != nil && ended.ExitCode == 0:
		case hasSidecar(&pod.Spec, s.Name) && s.Started != nil && *s.Started:
		case ended != nil:
			return "Init:" + endState(ended)
		case waiting != nil && waiting.Reason != "" && waiting.Reason != "PodInitializing":
			return "Init:" + waiting.Reason
		default:
			return "Init:" + outOf(i, len(pod.Spec.InitContainers))
		}
	}
	return ""
}

// runState is the STATUS column, which is not a field. CrashLoopBackOff, for one, is no phase:
// it is the reason of the first container that is not running.
func runState(pod *corev1.Pod, initState string) string {
	var trouble, failure string
	running := false
	for _, s := range pod.Status.ContainerStatuses {
		switch ended := s.State.Terminated; {
		case s.State.Waiting != nil:
			fill(&trouble, s.State.Waiting.Reason)
		case ended != nil:
			fill(&trouble, endState(ended))
			if ended.ExitCode != 0 {
				fill(&failure, endState(ended))
			}
		case s.Ready && s.State.Running != nil:
			running = true
		}
	}
	if trouble == "Completed" {
		switch {
		case running && hasCondition(pod, corev1.PodReady):
			return "Running"
		case failure != "":
			return failure
		case running:
			return "NotReady"
		}
	}
	gated := ""
	if slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonSchedulingGated }) {
		gated = corev1.PodReasonSchedulingGated
	}
	return cmp.Or(trouble, initState, gated, pod.Status.Reason, string(pod.Status.Phase))
}

func endState(ended *corev1.ContainerStateTerminated) string {
	switch {
	case ended.Reason != "":
		return ended.Reason
	case ended.Signal != 0:
		return fmt.Sprintf("Signal:%d", ended.Signal)
	default:
		return fmt.Sprintf("ExitCode:%d", ended.ExitCode)
	}
}

func restartsCell(statuses []corev1.ContainerStatus) any {
	var restarts int
	var last time.Time
	for _, s := range statuses {
		restarts += int(s.RestartCount)
		if ended := s.LastTerminationState.Terminated; ended != nil && ended.FinishedAt.After(last) {
			last = ended.FinishedAt.Time
		}
	}
	if restarts == 0 || last.IsZero() {
		return strconv.Itoa(restarts)
	}
	return timedCell(func(now time.Time) string { return fmt.Sprintf("%d (%s ago)", restarts, since(last)(now)) })
}

func hasSidecar(spec *corev1.PodSpec, name string) bool {
	return slices.ContainsFunc(spec.InitContainers, func(c corev1.Container) bool { return c.Name == name && podstate.IsSidecar(c) })
}

func hasCondition(pod *corev1.Pod, condition corev1.PodConditionType) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == condition && c.Status == corev1.ConditionTrue
	})
}
