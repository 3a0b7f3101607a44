package kinds

import (
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

// validateJobStatus holds any controller to one story of how a Job ends: first it announces the
// outcome, then it waits for the Pods to stop, and only then does it call the Job finished, for good.
func validateJobStatus(at place, job, old *batchv1.Job) {
	at, s := at.child("status"), &job.Status
	at.check(s)
	atLeast(at.child("failed"), &s.Failed, old.Status.Failed)
	if elastic := isIndexed(&job.Spec) && ptr.Equal(job.Spec.Completions, job.Spec.Parallelism); !elastic {
		atLeast(at.child("succeeded"), &s.Succeeded, old.Status.Succeeded)
	}
	if s.Ready != nil && *s.Ready > s.Active {
		at.child("ready").invalid(*s.Ready, "cannot set more ready pods than active")
	}
	uncounted, seen := orEmpty(s.UncountedTerminatedPods), sets.New[types.UID]()
	validateUncounted(at.child("uncountedTerminatedPods", "succeeded"), uncounted.Succeeded, seen)
	validateUncounted(at.child("uncountedTerminatedPods", "failed"), uncounted.Failed, seen)
	validateJobOutcome(at.child("conditions"), job, old)
	validateJobTimes(at, job, old)
	validateFinishedIndexes(at, job)
	if !jobIs(job, batchv1.JobComplete) && !jobIs(job, batchv1.JobFailed) {
		return
	}
	if s.Active > 0 {
		at.child("active").invalid(s.Active, "active>0 is invalid for finished job")
	}
	if ptr.Deref(s.Terminating, 0) > 0 {
		at.child("terminating").invalid(*s.Terminating, "terminating>0 is invalid for finished job")
	}
	if len(uncounted.Succeeded)+len(uncounted.Failed) > 0 {
		at.child("uncountedTerminatedPods").invalid(uncounted, "must be empty for finished job")
	}
	if neverRan := *job.Spec.Suspend && ptr.Deref(job.Spec.Completions, 1) == 0; s.StartTime == nil && !neverRan {
		at.child("startTime").required("startTime is required for finished job")
	}
}

func validateUncounted(at place, pods []types.UID, seen sets.Set[types.UID]) {
	for at, uid := range each(at, pods) {
		if *uid == "" {
			at.invalid("", "must not be empty")
		} else {
			unique(at, *uid, seen)
		}
	}
}

func validateJobOutcome(at place, job, old *batchv1.Job) {
	succeeding, failing := jobIs(job, batchv1.JobSuccessCriteriaMet), jobIs(job, batchv1.JobFailureTarget)
	complete, failed := jobIs(job, batchv1.JobComplete), jobIs(job, batchv1.JobFailed)
	if (succeeding || complete) && (failing || failed) {
		at.invalid(batchv1.JobFailed, "a Job cannot both succeed and fail")
	}
	if complete && !succeeding {
		at.invalid(batchv1.JobComplete, "cannot set Complete=True condition without the SuccessCriteriaMet=true condition")
	}
	if failed && !failing {
		at.invalid(batchv1.JobFailed, "cannot set Failed=True condition without the FailureTarget=true condition")
	}
	for _, final := range []batchv1.JobConditionType{batchv1.JobSuccessCriteriaMet, batchv1.JobComplete, batchv1.JobFailureTarget, batchv1.JobFailed} {
		if jobIs(old, final) && !jobIs(job, final) {
			at.invalidf(final, "cannot disable the terminal %s=True condition", final)
		}
	}
}

func validateJobTimes(at place, job, old *batchv1.Job) {
	start, end := job.Status.StartTime, job.Status.CompletionTime
	resumes := jobIs(old, batchv1.JobSuspended) && slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Type == batchv1.JobSuspended && c.Status == corev1.ConditionFalse
	})
	if was := old.Status.StartTime; was != nil && !was.Equal(start) && !*job.Spec.Suspend && !resumes {
		at.child("startTime").required("startTime cannot be removed for unsuspended job")
	}
	at, complete := at.child("completionTime"), jobIs(job, batchv1.JobComplete)
	switch {
	case end == nil && complete:
		at.required("completionTime is required for Complete jobs")
	case end != nil && !complete:
		at.invalid(end, "cannot set completionTime when there is no Complete=True condition")
	case end != nil && start != nil && end.Before(start):
		at.invalid(end, "must be equal to or after `startTime`")
	}
	if end != nil && old.Status.CompletionTime != nil {
		at.immutable(end, old.Status.CompletionTime)
	}
}

func validateFinishedIndexes(at place, job *batchv1.Job) {
	spec, s := &job.Spec, &job.Status
	if s.CompletedIndexes != "" && !isIndexed(spec) {
		at.child("completedIndexes").invalid(s.CompletedIndexes, "requires indexed completion mode")
	}
	if s.FailedIndexes != nil && spec.BackoffLimitPerIndex == nil {
		at.child("failedIndexes").invalid(*s.FailedIndexes, "requires backoffLimitPerIndex")
	}
	if spec.Completions == nil {
		return
	}
	completed := at.child("completedIndexes").indexes(s.CompletedIndexes, *spec.Completions)
	for _, failed := range at.child("failedIndexes").indexes(ptr.Deref(s.FailedIndexes, ""), *spec.Completions) {
		if slices.ContainsFunc(completed, func(i interval) bool { return i.first <= failed.last && failed.first <= i.last }) {
			at.child("failedIndexes").invalid(*s.FailedIndexes, "overlaps completedIndexes")
			return
		}
	}
}
