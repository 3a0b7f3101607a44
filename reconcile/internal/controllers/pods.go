package controllers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

func podFinished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// podActive is true of a Pod that is running or still may.
func podActive(pod *corev1.Pod) bool { return !podFinished(pod) && !deleting(pod) }

func podReady(pod *corev1.Pod) bool {
	_, ready := readySince(pod)
	return ready
}

func readySince(pod *corev1.Pod) (time.Time, bool) {
	for i := range pod.Status.Conditions {
		if c := &pod.Status.Conditions[i]; c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue {
			return c.LastTransitionTime.Time, true
		}
	}
	return time.Time{}, false
}

// availability returns a test for Pods that have been ready for minReadySeconds. No change marks the moment
// that a Pod has been ready for long enough, so the test arranges to wake the owner then.
func availability(c *loop.Controller, owner metav1.Object, minReadySeconds int32) func(*corev1.Pod) bool {
	now := time.Now()
	return func(pod *corev1.Pod) bool {
		since, ready := readySince(pod)
		if !ready || !podActive(pod) {
			return false
		}
		left := since.Add(seconds(minReadySeconds)).Sub(now)
		if minReadySeconds > 0 && left > 0 {
			c.WakeAfter(loop.KeyOf(owner), left)
			return false
		}
		return true
	}
}

// seconds stops at a century, since a Duration overflows at three.
func seconds[N int32 | int64](n N) time.Duration {
	return time.Duration(min(int64(n), 100*365*24*60*60)) * time.Second
}

// newPod stamps a Pod out of its owner's template. The server ends its name.
func newPod(owner loop.Object, template *corev1.PodTemplateSpec) *corev1.Pod {
	template = template.DeepCopy()
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName:    owner.GetName() + "-",
			Namespace:       owner.GetNamespace(),
			Labels:          merged(template.Labels),
			Annotations:     template.Annotations,
			Finalizers:      template.Finalizers,
			OwnerReferences: []metav1.OwnerReference{ownerRef(owner)},
		},
		Spec: template.Spec,
	}
}

// burst is the most Pods that one reconcile creates or deletes. Their arrival in the cache wakes the next.
const burst = 500

func createPods(ctx context.Context, c *loop.Controller, cache loop.Informer[*corev1.Pod], owner loop.Object, pods []*corev1.Pod) error {
	return inBatches(pods, func(pod *corev1.Pod) error {
		pod, err := createObject(ctx, cache, c.Client().CoreV1().Pods(pod.Namespace).Create, pod)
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
	return inBatches(pods, func(pod *corev1.Pod) error {
		err := deleteObject(ctx, cache, c.Client().CoreV1().Pods(pod.Namespace).Delete, pod)
		if err == nil {
			c.Event(ctx, owner, "SuccessfulDelete", "Deleted pod: %s", pod.Name)
		} else {
			c.Warn(ctx, owner, "FailedDelete", "Error deleting: %v", err)
		}
		return err
	})
}

// inBatches writes 1, 2, 4… items at a time and stops after a batch that fails, so that a quota refuses one
// request and not five hundred.
func inBatches[T any](items []T, write func(T) error) error {
	items = items[:min(len(items), burst)]
	for size := 1; len(items) > 0; size = min(2*size, 32) {
		errs := make([]error, min(size, len(items)))
		var writes sync.WaitGroup
		for i := range errs {
			writes.Go(func() { errs[i] = write(items[i]) })
		}
		writes.Wait()
		if err := errors.Join(errs...); err != nil {
			return err
		}
		items = items[len(errs):]
	}
	return nil
}

// surplus picks the n Pods that will be missed least.
func surplus(pods []*corev1.Pod, n int) []*corev1.Pod {
	crowd := map[string]int{}
	for _, pod := range pods {
		crowd[pod.Spec.NodeName]++
	}
	pods = slices.Clone(pods)
	slices.SortFunc(pods, func(a, b *corev1.Pod) int {
		if order := cmp.Compare(progress(a), progress(b)); order != 0 {
			return order
		}
		readyA, _ := readySince(a)
		readyB, _ := readySince(b)
		return cmp.Or(
			cmp.Compare(deletionCost(a), deletionCost(b)),
			cmp.Compare(crowd[b.Spec.NodeName], crowd[a.Spec.NodeName]),
			readyB.Compare(readyA),
			oldestFirst(b, a),
		)
	})
	return pods[:n]
}

// progress ranks how far a Pod has come.
func progress(pod *corev1.Pod) int {
	switch {
	case podReady(pod):
		return 3
	case pod.Status.Phase == corev1.PodRunning:
		return 2
	case pod.Spec.NodeName != "":
		return 1
	}
	return 0
}

func deletionCost(pod *corev1.Pod) (cost int) {
	if text, ok := pod.Annotations[corev1.PodDeletionCost]; ok {
		cost, _ = strconv.Atoi(text)
	}
	return cost
}
