package workloads

import (
	"context"
	"maps"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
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

// uncounted is true of a Pod that has finished, or was deleted before it could, and has yet to pass step 2.
func (a attempt) uncounted(pod *corev1.Pod) bool { return tracked(pod) && !a.holdsPlace(pod) }

// count takes steps 1 and 3.
func (a attempt) count() {
	status := &a.Status
	before := ptr.Deref(status.UncountedTerminatedPods, batchv1.UncountedTerminatedPods{})
	waiting := map[types.UID]*corev1.Pod{}
	for _, pod := range objects.Where(a.pods, a.uncounted) {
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

	done := parseIndexes(status.CompletedIndexes)
	for _, pod := range waiting {
		switch {
		case pod.Status.Phase != corev1.PodSucceeded:
			if a.applyFailurePolicy(pod) {
				after.Failed = append(after.Failed, pod.UID)
			}
		case !a.indexed():
			after.Succeeded = append(after.Succeeded, pod.UID)
		case indexOf(pod) >= 0:
			done[indexOf(pod)] = true // A set needs no such care: adding to it twice is harmless.
		}
	}
	if a.indexed() {
		indexes := objects.Where(slices.Sorted(maps.Keys(done)), func(index int) bool { return index < int(*a.Spec.Completions) })
		status.CompletedIndexes, status.Succeeded = formatIndexes(indexes), int32(len(indexes))
	}
	status.UncountedTerminatedPods = &after

	active := objects.Where(a.pods, podstate.Active)
	status.Active, status.Ready = int32(len(active)), new(objects.Count(active, podstate.Ready))
	status.Terminating = new(objects.Count(a.pods, func(pod *corev1.Pod) bool { return objects.Deleting(pod) && !podstate.Finished(pod) }))
}

func (a attempt) successes() int32 {
	return a.Status.Succeeded + int32(len(a.Status.UncountedTerminatedPods.Succeeded))
}

func (a attempt) failures() int32 {
	return a.Status.Failed + int32(len(a.Status.UncountedTerminatedPods.Failed))
}
