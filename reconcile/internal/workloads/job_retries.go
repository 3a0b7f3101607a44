package workloads

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// With backoffLimitPerIndex each number has failures of its own. The status has no room for so many counts, so
// each Pod carries the count of those before it, and a failed Pod is kept until the next has taken that over.

func failuresBefore(pod *corev1.Pod) int32 {
	return annotatedCount(pod, batchv1.JobIndexFailureCountAnnotation)
}

func ignoredBefore(pod *corev1.Pod) int32 {
	return annotatedCount(pod, batchv1.JobIndexIgnoredFailureCountAnnotation)
}

func annotatedCount(pod *corev1.Pod, annotation string) int32 {
	n, _ := strconv.ParseUint(pod.Annotations[annotation], 10, 30) // A Pod that says nothing has had none.
	return int32(n)
}

func (a attempt) failed(pod *corev1.Pod) bool {
	return !a.holdsPlace(pod) && pod.Status.Phase != corev1.PodSucceeded
}

// failsIndex is true of a Pod whose failure is the last that its number is allowed.
func (a attempt) failsIndex(pod *corev1.Pod) bool {
	if a.Spec.BackoffLimitPerIndex == nil || !a.failed(pod) {
		return false
	}
	action, _ := a.failureRule(pod)
	return action == batchv1.PodFailurePolicyActionFailIndex ||
		action != batchv1.PodFailurePolicyActionIgnore && failuresBefore(pod) >= *a.Spec.BackoffLimitPerIndex
}

// retries returns the last Pod of each number that has failed and is yet to be tried again.
func (a attempt) retries() map[int]*corev1.Pod {
	if a.Spec.BackoffLimitPerIndex == nil || a.verdict() != nil {
		return nil
	}
	last, ended := map[int]*corev1.Pod{}, a.ended()
	tries := func(pod *corev1.Pod) int32 { return failuresBefore(pod) + ignoredBefore(pod) }
	for _, pod := range slices.SortedFunc(slices.Values(objects.Where(a.pods, tracked)), objects.OldestFirst) {
		if index, ok := a.index(pod); ok && !ended.Has(index) && (last[index] == nil || tries(pod) >= tries(last[index])) {
			last[index] = pod
		}
	}
	maps.DeleteFunc(last, func(_ int, pod *corev1.Pod) bool {
		action, _ := a.failureRule(pod)
		return !a.failed(pod) || a.failsIndex(pod) || action == batchv1.PodFailurePolicyActionFailJob
	})
	return last
}

// carryFailures gives the next Pod of a number its counts. The last is nil for the first.
func (a attempt) carryFailures(last, next *corev1.Pod) {
	if a.Spec.BackoffLimitPerIndex == nil {
		return
	}
	var failures, ignored int32
	if last != nil {
		failures, ignored = failuresBefore(last), ignoredBefore(last)
		if action, _ := a.failureRule(last); action == batchv1.PodFailurePolicyActionIgnore {
			ignored++
		} else {
			failures++
		}
	}
	next.Annotations[batchv1.JobIndexFailureCountAnnotation] = fmt.Sprint(failures)
	if ignored > 0 {
		next.Annotations[batchv1.JobIndexIgnoredFailureCountAnnotation] = fmt.Sprint(ignored)
	}
}
