package kubelet

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/internal/podstate"
)

// status reports the sandbox as the Pod's status, keeping what others have put there.
func (s *sandbox) status() corev1.PodStatus {
	status := *s.pod.Status.DeepCopy()
	if podstate.Finished(s.pod) {
		return status
	}
	status.ObservedGeneration = s.pod.Generation
	status.Phase = s.phase()
	status.StartTime = new(stamp(s.started))
	status.HostIP = s.machine.address.String()
	status.HostIPs = []corev1.HostIP{{IP: status.HostIP}}
	if s.mounted || s.pod.Spec.HostNetwork {
		status.PodIP = s.address.String()
		status.PodIPs = []corev1.PodIP{{IP: status.PodIP}}
	}
	if s.overdue {
		status.Reason, status.Message = deadlineExceeded, deadlineMessage
	}

	status.InitContainerStatuses, status.ContainerStatuses, status.EphemeralContainerStatuses = nil, nil, nil
	for _, c := range s.containers {
		switch c.role {
		case application:
			status.ContainerStatuses = append(status.ContainerStatuses, s.containerStatus(c))
		case ephemeral:
			status.EphemeralContainerStatuses = append(status.EphemeralContainerStatuses, s.containerStatus(c))
		default:
			status.InitContainerStatuses = append(status.InitContainerStatuses, s.containerStatus(c))
		}
	}
	s.setConditions(&status)
	return status
}

func (s *sandbox) phase() corev1.PodPhase {
	failed := func(c *container) bool { return c.role != sidecar && c.role != ephemeral && !c.succeeded() }
	neverRan := func(c *container) bool { return c.role != ephemeral && c.last == nil }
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
		Image:        c.spec.Image,
		RestartCount: c.restarts,
		Started:      new(c.running() && c.last.up),
		Ready:        c.stage == ready || c.role == initialiser && c.succeeded(),
	}
	if c.last != nil {
		status.ContainerID = s.containerID(c, c.restarts)
		status.ImageID = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(c.last.image)))
		status.Resources, status.AllocatedResources = c.resources.DeepCopy(), c.resources.Requests.DeepCopy()
	}
	if c.previous != nil {
		status.LastTerminationState.Terminated = terminated(c.previous, s.containerID(c, c.restarts-1))
	}
	switch {
	case c.running():
		status.Image = c.last.image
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
		return waiting(crashLoopBackOff, "back-off %v restarting failed container=%s pod=%s", c.backOff, c.name, s.pod.Name)
	case c.obstacle != nil:
		return c.obstacle
	case len(s.pod.Spec.InitContainers) > 0:
		return &corev1.ContainerStateWaiting{Reason: "PodInitializing"}
	}
	return &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
}

func terminated(r *run, id string) *corev1.ContainerStateTerminated {
	reason := "Error"
	if r.exitCode == 0 {
		reason = "Completed"
	}
	return &corev1.ContainerStateTerminated{
		ExitCode: r.exitCode, Reason: cmp.Or(r.reason, reason), Message: r.message,
		StartedAt: stamp(r.started), FinishedAt: stamp(r.finished), ContainerID: id,
	}
}
