package workloads

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// availability returns a test for Pods that have been ready for minReadySeconds. No change marks the moment
// that a Pod has been ready for long enough, so the test arranges to wake the owner then. As in Kubernetes, a Pod
// that is terminating passes for as long as it is ready.
func availability(c *loop.Controller, owner metav1.Object, minReadySeconds int32) func(*corev1.Pod) bool {
	now := c.Clock().Now()
	return func(pod *corev1.Pod) bool {
		since, ready := podstate.ReadySince(pod)
		if !ready || podstate.Finished(pod) {
			return false
		}
		left := since.Add(objects.Seconds(minReadySeconds)).Sub(now)
		if minReadySeconds > 0 && left > 0 {
			c.WakeAfter(loop.KeyOf(owner), left)
			return false
		}
		return true
	}
}

// newPod stamps a Pod out of its owner's template. The server ends its name.
func newPod(owner loop.Object, template *corev1.PodTemplateSpec) *corev1.Pod {
	template = template.DeepCopy()
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName:    owner.GetName() + "-",
			Namespace:       owner.GetNamespace(),
			Labels:          objects.Merged(template.Labels),
			Annotations:     template.Annotations,
			Finalizers:      template.Finalizers,
			OwnerReferences: []metav1.OwnerReference{objects.OwnerRef(owner)},
		},
		Spec: template.Spec,
	}
}

func createPods(ctx context.Context, c *loop.Controller, cache loop.Informer[*corev1.Pod], owner loop.Object, pods []*corev1.Pod) error {
	return objects.InBatches(pods, func(pod *corev1.Pod) error {
		pod, err := objects.Create(ctx, cache, c.Client().CoreV1().Pods(pod.Namespace).Create, pod)
		switch {
		case err == nil:
			c.Event(ctx, owner, "SuccessfulCreate", "Created pod: %s", pod.Name)
		case !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
			c.Warn(ctx, owner, "FailedCreate", "Error creating: %v", err)
		}
		return err
	})
}

func deletePods(ctx context.Context, c *loop.Controller, cache loop.Informer[*corev1.Pod], owner loop.Object, pods []*corev1.Pod) error {
	return objects.InBatches(pods, func(pod *corev1.Pod) error {
		err := objects.Delete(ctx, cache, c.Client().CoreV1().Pods(pod.Namespace).Delete, pod)
		if err == nil {
			c.Event(ctx, owner, "SuccessfulDelete", "Deleted pod: %s", pod.Name)
		} else {
			c.Warn(ctx, owner, "FailedDelete", "Error deleting: %v", err)
		}
		return err
	})
}

// surplus picks the n Pods that will be missed least. Other things being equal, they are those that share their
// node with the most of the related Pods.
func surplus(pods, related []*corev1.Pod, n int) []*corev1.Pod {
	crowd := map[string]int{}
	for _, pod := range objects.Where(related, podstate.Active) {
		crowd[pod.Spec.NodeName]++
	}
	return slices.SortedFunc(slices.Values(pods), func(a, b *corev1.Pod) int {
		if order := cmp.Compare(progress(a), progress(b)); order != 0 {
			return order
		}
		readyA, _ := podstate.ReadySince(a)
		readyB, _ := podstate.ReadySince(b)
		return cmp.Or(
			cmp.Compare(deletionCost(a), deletionCost(b)),
			cmp.Compare(crowd[b.Spec.NodeName], crowd[a.Spec.NodeName]),
			readyB.Compare(readyA),
			cmp.Compare(mostRestarts(b.Status.ContainerStatuses), mostRestarts(a.Status.ContainerStatuses)),
			cmp.Compare(mostRestarts(b.Status.InitContainerStatuses), mostRestarts(a.Status.InitContainerStatuses)),
			objects.OldestFirst(b, a),
		)
	})[:n]
}

func mostRestarts(containers []corev1.ContainerStatus) (most int32) {
	for _, c := range containers {
		most = max(most, c.RestartCount)
	}
	return most
}

// progress ranks how far a Pod has come: first by having a node, then by its phase, then by being ready.
func progress(pod *corev1.Pod) (rank int) {
	if pod.Spec.NodeName != "" {
		rank += 8
	}
	switch pod.Status.Phase {
	case corev1.PodRunning:
		rank += 4
	case corev1.PodUnknown:
		rank += 2
	}
	if podstate.Ready(pod) {
		rank++
	}
	return rank
}

func deletionCost(pod *corev1.Pod) (cost int) {
	if text, ok := pod.Annotations[corev1.PodDeletionCost]; ok {
		cost, _ = strconv.Atoi(text)
	}
	return cost
}
