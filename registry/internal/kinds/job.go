package kinds

import (
	"fmt"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/utils/ptr"
)

func jobKind() *Kind {
	return Definition[*batchv1.Job]{
		Version: batchv1.SchemeGroupVersion, Resource: "jobs", Categories: inAll, OrphanByDefault: true,
		Deletion: Deletion{OrphanWarning: "child pods are preserved by default when jobs are deleted; " +
			"set propagationPolicy=Background to remove them or set propagationPolicy=Orphan to suppress this warning"},
		Default:        defaultJob,
		Prepare:        prepareJob,
		Generation:     SpecChanged[*batchv1.Job],
		Validate:       validateJob,
		ValidateCreate: validateNewJob,
		ValidateUpdate: validateJobUpdate,
		Status:         &Part[*batchv1.Job]{Validate: validateJobStatus},
		Fields: func(job *batchv1.Job) fields.Set {
			return fields.Set{"status.successful": strconv.Itoa(int(job.Status.Succeeded))}
		},
		Columns: workloadColumns("Name", "Status", "Completions", "Duration", "Age"), Wide: workloadWide,
		Cells: func(job *batchv1.Job) []any {
			return []any{
				job.Name, jobState(job), completionsCell(job), durationCell(&job.Status), age(job),
				containersCell(&job.Spec.Template), imagesCell(&job.Spec.Template), selectorCell(job.Spec.Selector),
			}
		},
	}.Kind()
}

func defaultJob(job *batchv1.Job) {
	spec := &job.Spec
	// Parallelism alone means a work queue: the Job is done when any Pod says so.
	if spec.Parallelism == nil {
		fillNil(&spec.Completions, 1)
	}
	fillNil(&spec.Parallelism, 1)
	if spec.BackoffLimitPerIndex != nil {
		fillNil(&spec.BackoffLimit, 1<<31-1)
	}
	fillNil(&spec.BackoffLimit, 6)
	fillNil(&spec.CompletionMode, batchv1.NonIndexedCompletion)
	fillNil(&spec.Suspend, false)
	fillNil(&spec.ManualSelector, false)
	if spec.PodFailurePolicy != nil {
		fillNil(&spec.PodReplacementPolicy, batchv1.Failed)
	}
	fillNil(&spec.PodReplacementPolicy, batchv1.TerminatingOrFailed)
	if len(job.Labels) == 0 {
		job.Labels = spec.Template.Labels // One map, so that the Job also gets the labels that prepareJob adds.
	}
	defaultPodSpec(&spec.Template.Spec)
}

// prepareJob selects the Job's Pods by its uid, so that it never counts those of an earlier Job of the same name.
func prepareJob(job, old *batchv1.Job) {
	if dropGated(job, old); old != nil || *job.Spec.ManualSelector {
		return
	}
	fillMissing(&job.Spec.Template.Labels, jobLabels(job))
	fillMissing(&fillNil(&job.Spec.Selector, metav1.LabelSelector{}).MatchLabels, map[string]string{batchv1.ControllerUidLabel: string(job.UID)})
}

func jobLabels(job *batchv1.Job) map[string]string {
	return map[string]string{
		batchv1.JobNameLabel: job.Name, "job-name": job.Name,
		batchv1.ControllerUidLabel: string(job.UID), "controller-uid": string(job.UID),
	}
}

func jobIs(job *batchv1.Job, condition batchv1.JobConditionType) bool {
	return slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Type == condition && c.Status == corev1.ConditionTrue
	})
}

func jobState(job *batchv1.Job) string {
	for _, condition := range []batchv1.JobConditionType{batchv1.JobComplete, batchv1.JobFailed} {
		if jobIs(job, condition) {
			return string(condition)
		}
	}
	for _, condition := range []batchv1.JobConditionType{batchv1.JobSuspended, batchv1.JobFailureTarget, batchv1.JobSuccessCriteriaMet} {
		if jobIs(job, condition) {
			return phaseCell(job, string(condition))
		}
	}
	return phaseCell(job, "Running")
}

func completionsCell(job *batchv1.Job) string {
	cell := outOf(job.Status.Succeeded, ptr.Deref(job.Spec.Completions, 1))
	if job.Spec.Completions == nil && *job.Spec.Parallelism > 1 {
		return fmt.Sprintf("%s of %d", cell, *job.Spec.Parallelism)
	}
	return cell
}

func durationCell(status *batchv1.JobStatus) any {
	if status.StartTime == nil {
		return ""
	}
	if status.CompletionTime == nil {
		return since(status.StartTime.Time)
	}
	return duration.HumanDuration(status.CompletionTime.Sub(status.StartTime.Time))
}
