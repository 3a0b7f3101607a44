package kubelet

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const crashLoopBackOff = "CrashLoopBackOff"

// status reports the sandbox as the Pod's status, keeping what others have put there.
func (s *sandbox) status() corev1.PodStatus {
	status := *s.pod.Status.DeepCopy()
	if hasEnded(s.pod) {
		return status
	}
	status.ObservedGeneration = s.pod.Generation
	status.Phase = s.phase()
	status.StartTime = new(stamp(s.started))
	status.HostIP = s.machine.address.String()
	status.HostIPs = []corev1.HostIP{{IP: status.HostIP}}
	status.PodIP = s.address.String()
	status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
	if s.overdue {
		status.Reason, status.Message = "DeadlineExceeded", "Pod was active on the node longer than the specified deadline"
	}

	status.InitContainerStatuses, status.ContainerStatuses = nil, nil
	for _, c := range s.containers {
		if c.role == application {
			status.ContainerStatuses = append(status.ContainerStatuses, s.containerStatus(c))
		} else {
			status.InitContainerStatuses = append(status.InitContainerStatuses, s.containerStatus(c))
		}
	}
	s.setConditions(&status)
	return status
}

func (s *sandbox) phase() corev1.PodPhase {
	failed := func(c *container) bool { return c.role != sidecar && !c.succeeded() }
	neverRan := func(c *container) bool { return c.last == nil }
	switch {
	case s.stopped() && (s.overdue || slices.ContainsFunc(s.containers, failed)):
		return corev1.PodFailed
	case s.stopped():
		return corev1.PodSucceeded
	case slices.ContainsFunc(s.containers, neverRan):
		return corev1.PodPending
	}
	return corev1.PodRunning
}

func (s *sandbox) containerStatus(c *container) corev1.ContainerStatus {
	status := corev1.ContainerStatus{
		Name:         c.name,
		Image:        c.image,
		RestartCount: c.restarts,
		Started:      new(c.running()),
		Ready:        c.stage == ready || c.role == initialiser && c.succeeded(),
	}
	if c.last != nil {
		status.ContainerID = s.containerID(c, c.restarts)
		status.ImageID = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(c.image)))
	}
	if c.previous != nil {
		status.LastTerminationState.Terminated = terminated(c.previous, s.containerID(c, c.restarts-1))
	}
	switch {
	case c.running():
		status.State.Running = &corev1.ContainerStateRunning{StartedAt: stamp(c.last.started)}
	case c.stage == exited && c.last != nil:
		status.State.Terminated = terminated(c.last, status.ContainerID)
	default:
		status.State.Waiting = s.whyWaiting(c)
		if c.last != nil {
			status.LastTerminationState.Terminated = terminated(c.last, status.ContainerID)
		}
	}
	return status
}

func (s *sandbox) containerID(c *container, attempt int32) string {
	return fmt.Sprintf("simulated://%x", sha256.Sum256(fmt.Append(nil, s.pod.UID, c.name, attempt)))
}

func (s *sandbox) whyWaiting(c *container) *corev1.ContainerStateWaiting {
	switch {
	case c.stage == backingOff:
		return &corev1.ContainerStateWaiting{
			Reason:  crashLoopBackOff,
			Message: fmt.Sprintf("back-off %v restarting failed container=%s pod=%s", c.backOff, c.name, s.pod.Name),
		}
	case c.stage != queued && c.script.blocked != nil:
		return c.script.blocked
	case len(s.pod.Spec.InitContainers) > 0:
		return &corev1.ContainerStateWaiting{Reason: "PodInitializing"}
	}
	return &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
}

func terminated(r *run, id string) *corev1.ContainerStateTerminated {
	reason := "Error"
	switch r.exitCode {
	case 0:
		reason = "Completed"
	case exitUnknown:
		reason = "Unknown"
	}
	return &corev1.ContainerStateTerminated{
		ExitCode: r.exitCode, Reason: reason, StartedAt: stamp(r.started), FinishedAt: stamp(r.finished), ContainerID: id,
	}
}

func (s *sandbox) setConditions(status *corev1.PodStatus) {
	var incomplete, notReady, closedGates []string
	for _, c := range s.containers {
		if !c.makesWay() {
			incomplete = append(incomplete, c.name)
		}
		if c.role != initialiser && c.stage != ready {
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
	if s.stopped() {
		hasSandbox.Status = corev1.ConditionFalse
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
