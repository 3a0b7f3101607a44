package kubelet

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

func (f *Fleet) setUpKubelet(c *loop.Controller) loop.Reconciler {
	f.kubelet, c.Component, c.Workers = c, "kubelet", 16
	f.pods = loop.Watch(c, func(pod *corev1.Pod) []loop.Key {
		if f.byName[pod.Spec.NodeName] == nil {
			return nil
		}
		return loop.Self(pod)
	})
	f.podsOn = f.pods.Index(func(pod *corev1.Pod) []string { return []string{pod.Spec.NodeName} })
	f.watchRoutes(c)
	return f.syncPod
}

// syncPod makes a machine run what the Pod asks for, and then makes the Pod's status say what the machine runs.
func (f *Fleet) syncPod(ctx context.Context, key loop.Key) error {
	pod, _ := f.pods.Get(key)
	status := f.runPod(ctx, key, pod)
	if status == nil {
		return nil
	}
	var err error
	client := f.kubelet.Client().CoreV1().Pods(pod.Namespace)
	switch {
	case !equality.Semantic.DeepEqual(status, &pod.Status):
		reported := *pod
		reported.Status = *status
		if _, err = client.UpdateStatus(ctx, &reported, metav1.UpdateOptions{}); err == nil {
			f.recordEvents(ctx, pod, status)
		}
	case hasEnded(pod) && pod.DeletionTimestamp != nil && (ptr.Deref(pod.DeletionGracePeriodSeconds, 0) > 0 || len(pod.Finalizers) == 0):
		// A delete only marks a Pod that is on a node. The node removes it, once its containers have stopped.
		// That takes the server two writes, so it is asked again if an outage came between them.
		err = client.Delete(ctx, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &pod.UID},
		})
		if err == nil {
			err = f.pods.AwaitRemoval(ctx, pod)
		}
	}
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil // The change that we missed is on its way, and will wake the key.
	}
	return err
}

// runPod brings the sandbox in line with the Pod, which is nil if it is gone. It returns what the machine has
// to report, or nil if no machine that is on has the Pod.
func (f *Fleet) runPod(ctx context.Context, key loop.Key, pod *corev1.Pod) *corev1.PodStatus {
	f.mu.Lock()
	defer f.mu.Unlock()
	if s := f.sandboxes[key]; s != nil && (pod == nil || pod.UID != s.pod.UID || pod.Spec.NodeName != s.machine.name) {
		f.discard(key)
	}
	if pod == nil {
		return nil
	}
	m := f.byName[pod.Spec.NodeName]
	if m == nil || !m.on {
		return nil
	}

	now := time.Now()
	s := f.sandboxes[key]
	if s == nil {
		if s = newSandbox(pod, m, now); !hasEnded(pod) && !m.giveAddress(s) {
			return rejected(pod)
		}
		f.sandboxes[key] = s
	} else if s.pod != pod {
		s.play(now)
		s.obey(pod)
	}
	switch wait := s.play(now); {
	case wait == forever:
	case !s.signalled.IsZero() && wait <= defaultStopDelay:
		f.kubelet.Continue(ctx, key, wait) // A cluster has not settled while an ordinary deletion is under way.
	default:
		f.kubelet.WakeAfter(key, wait)
	}
	return new(s.status())
}

func (f *Fleet) discard(key loop.Key) {
	s := f.sandboxes[key]
	s.destroy(time.Now())
	delete(f.sandboxes, key)
	if s.machine.tenants[s.address] == s {
		delete(s.machine.tenants, s.address)
	}
}

// rejected is the status of a Pod that went round the scheduler, to a machine that has no address left.
func rejected(pod *corev1.Pod) *corev1.PodStatus {
	status := pod.Status.DeepCopy()
	status.Phase, status.Reason = corev1.PodFailed, "OutOfpods"
	status.Message = "Pod was rejected: " + pod.Spec.NodeName + " has no room for another Pod"
	return status
}

// recordEvents tells what has become of each container since the Pod's last status.
func (f *Fleet) recordEvents(ctx context.Context, pod *corev1.Pod, status *corev1.PodStatus) {
	earlier := map[string]corev1.ContainerStatus{}
	for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		earlier[c.Name] = c
	}
	for _, c := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		was := earlier[c.Name]
		if c.ContainerID != was.ContainerID {
			f.kubelet.Event(ctx, pod, "Started", "Started container %s", c.Name)
		}
		switch waiting := c.State.Waiting; {
		case pod.DeletionTimestamp != nil && was.State.Running != nil && c.State.Running == nil:
			f.kubelet.Event(ctx, pod, "Killing", "Stopping container %s", c.Name)
		case waiting == nil || waiting.Message == "" || equality.Semantic.DeepEqual(waiting, was.State.Waiting):
		case waiting.Reason == crashLoopBackOff:
			f.kubelet.Warn(ctx, pod, "BackOff", "Back-off restarting failed container %s in pod %s", c.Name, pod.Name)
		default:
			f.kubelet.Warn(ctx, pod, "Failed", "Error: %s: %s", waiting.Reason, waiting.Message)
		}
	}
}
