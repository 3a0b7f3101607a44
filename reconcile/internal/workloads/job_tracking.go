package workloads

import (
	"context"
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// A Job must count each Pod exactly once, though Pods can be deleted and the controller can crash between any
// two writes. No transaction spans a Job and a Pod, so it takes three steps, each safe to repeat:
//
//  1. note the ended Pod's UID in status.uncountedTerminatedPods;
//  2. take the finalizer off the Pod;
//  3. drop the UID and raise status.succeeded or status.failed, in one write.

func tracked(pod *corev1.Pod) bool {
	return slices.Contains(pod.Finalizers, batchv1.JobTrackingFinalizer)
}

// jobKey has no name for a Pod that has no Job.
func jobKey(pod *corev1.Pod) loop.Key {
	if keys := loop.Owner[*corev1.Pod]("Job")(pod); keys != nil {
		return keys[0]
	}
	return loop.Key{Namespace: pod.Namespace}
}

func (r jobs) untrack(ctx context.Context, pods []*corev1.Pod) error {
	return objects.InBatches(objects.Where(pods, tracked), func(pod *corev1.Pod) error {
		return objects.IgnoreGone(objects.PatchMetadata(ctx, r.Controller, r.children, pod, "finalizers", objects.Without(pod.Finalizers, batchv1.JobTrackingFinalizer)))
	})
}

// uncounted returns the Pods that are over and have yet to pass step 2. A Pod is over when it has finished, when
// it was deleted before it could, or when the Job has its verdict.
func (a attempt) uncounted() []*corev1.Pod {
	kept, decided := sets.New(slices.Collect(maps.Values(a.retries()))...), a.verdict() != nil
	return objects.Where(a.pods, func(pod *corev1.Pod) bool { return tracked(pod) && (decided || !a.holdsPlace(pod)) && !kept.Has(pod) })
}

// count takes steps 1 and 3.
func (a attempt) count() {
	status := &a.Status
	before := ptr.Deref(status.UncountedTerminatedPods, batchv1.UncountedTerminatedPods{})
	waiting := map[types.UID]*corev1.Pod{}
	for _, pod := range a.uncounted() {
		waiting[pod.UID] = pod
	}
	carry := func(uids []types.UID, counter *int32) []types.UID {
		kept := objects.Where(uids, func(uid types.UID) bool { return waiting[uid] != nil })
		*counter += int32(len(uids) - len(kept))
		for _, uid := range kept {
			delete(waiting, uid)
		}
		return kept
	}
	after := batchv1.UncountedTerminatedPods{Succeeded: carry(before.Succeeded, &status.Succeeded), Failed: carry(before.Failed, &status.Failed)}

	arrived := slices.SortedFunc(maps.Values(waiting), objects.OldestFirst)
	if a.indexed() {
		arrived = a.countIndexes(arrived)
	}
	for _, pod := range arrived {
		if pod.Status.Phase == corev1.PodSucceeded {
			after.Succeeded = append(after.Succeeded, pod.UID)
		} else if a.countsAsFailure(pod) {
			after.Failed = append(after.Failed, pod.UID)
		}
	}
	status.UncountedTerminatedPods = &after

	active := objects.Where(a.pods, podstate.Active)
	status.Active, status.Ready = int32(len(active)), new(objects.Count(active, podstate.Ready))
	status.Terminating = new(objects.Count(a.pods, func(pod *corev1.Pod) bool { return objects.Deleting(pod) && !podstate.Finished(pod) }))
}

// countIndexes notes the numbers that have ended, and returns the Pods that count as failures. A set needs none of
// the three steps, since adding to it twice is harmless.
func (a attempt) countIndexes(pods []*corev1.Pod) (failed []*corev1.Pod) {
	done, lost := parseIndexes(a.Status.CompletedIndexes), parseIndexes(ptr.Deref(a.Status.FailedIndexes, ""))
	for _, pod := range pods {
		switch index, ok := a.index(pod); {
		case !ok:
		case pod.Status.Phase == corev1.PodSucceeded:
			done.Insert(index)
		default:
			if failed = append(failed, pod); a.failsIndex(pod) {
				lost.Insert(index)
			}
		}
	}
	within := func(indexes sets.Set[int]) []int {
		return objects.Where(sets.List(indexes), func(index int) bool { return index < int(*a.Spec.Completions) })
	}
	succeeded := within(done)
	a.Status.CompletedIndexes, a.Status.Succeeded = formatIndexes(succeeded), int32(len(succeeded))
	if a.Spec.BackoffLimitPerIndex != nil {
		a.Status.FailedIndexes = new(formatIndexes(within(lost.Difference(done))))
	}
	return failed
}

func (a attempt) successes() int32 {
	return a.Status.Succeeded + int32(len(a.Status.UncountedTerminatedPods.Succeeded))
}

func (a attempt) failures() int32 {
	return a.Status.Failed + int32(len(a.Status.UncountedTerminatedPods.Failed))
}
