package workloads

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// CronJobs creates a Job at each time of a schedule. Of the times that it has missed, it makes up only the last.
func CronJobs(c *loop.Controller) loop.Reconciler {
	owners := loop.WatchChanges(c, func(old, now *batchv1.CronJob) []loop.Key {
		if old == nil || now == nil || old.Spec.Schedule == now.Spec.Schedule && ptr.Equal(old.Spec.TimeZone, now.Spec.TimeZone) {
			return loop.Self(cmp.Or(now, old))
		}
		// A new schedule is left until its next time, so that the edit does not itself start a Job.
		if schedule, _, err := scheduleOf(now); err == nil {
			wakeOnTime(c, now, schedule)
		}
		return nil
	})
	return cronJobs{c, owners, loop.Watch(c, loop.Owner[*batchv1.Job]("CronJob"))}.reconcile
}

type cronJobs struct {
	*loop.Controller
	owners   loop.Informer[*batchv1.CronJob]
	children loop.Informer[*batchv1.Job]
}

func (r cronJobs) of(cronJob *batchv1.CronJob) []*batchv1.Job {
	return controlledBy(cronJob, r.children)
}

func (r cronJobs) reconcile(ctx context.Context, key loop.Key) (err error) {
	cached, ok := r.owners.Get(key)
	if !ok || objects.Deleting(cached) {
		return nil
	}
	cronJob := cached.DeepCopy()
	ended := r.report(cronJob)
	if !ptr.Deref(cronJob.Spec.Suspend, false) {
		err = r.start(ctx, cronJob)
	}
	if !equality.Semantic.DeepEqual(cronJob.Status, cached.Status) {
		if err := objects.UpdateStatus(ctx, r.owners, r.Client().BatchV1().CronJobs(key.Namespace).UpdateStatus, cronJob); err != nil {
			return err
		}
	}
	for _, job := range ended {
		r.Event(ctx, cronJob, "SawCompletedJob", "Saw completed job: %s, condition: %s", job.Name, jobEnd(job).Type)
	}
	for _, job := range r.of(cronJob) {
		if jobEnd(job) == nil && !isActive(cronJob, job) && !objects.Deleting(job) {
			r.Warn(ctx, cronJob, "UnexpectedJob", "Saw a job that the controller did not create or forgot: %s", job.Name)
		}
	}
	return errors.Join(err,
		r.prune(ctx, cronJob, batchv1.JobComplete, cronJob.Spec.SuccessfulJobsHistoryLimit),
		r.prune(ctx, cronJob, batchv1.JobFailed, cronJob.Spec.FailedJobsHistoryLimit))
}

// start creates the Job that is due, if there is one.
func (r cronJobs) start(ctx context.Context, cronJob *batchv1.CronJob) error {
	schedule, zone, err := scheduleOf(cronJob)
	if err != nil {
		r.Warn(ctx, cronJob, "UnparseableSchedule", "unparseable schedule %q: %v", cronJob.Spec.Schedule, err)
		return nil
	}
	wakeOnTime(r.Controller, cronJob, schedule)
	now := r.Clock().Now()
	since := ptr.Deref(cronJob.Status.LastScheduleTime, cronJob.CreationTimestamp).Time
	due := lastDue(schedule, since, now)
	if deadline := cronJob.Spec.StartingDeadlineSeconds; due.IsZero() || deadline != nil && now.Sub(due) > objects.Seconds(*deadline) {
		return nil
	}
	return r.run(ctx, cronJob, due.In(zone))
}

// run starts the Job for one time, as far as the concurrency policy allows.
func (r cronJobs) run(ctx context.Context, cronJob *batchv1.CronJob, due time.Time) error {
	job := newJob(cronJob, due)
	running := objects.Where(r.of(cronJob), func(other *batchv1.Job) bool { return isActive(cronJob, other) })
	switch policy := cronJob.Spec.ConcurrencyPolicy; {
	case slices.ContainsFunc(running, func(other *batchv1.Job) bool { return other.Name == job.Name }):
		return nil
	case policy == batchv1.ForbidConcurrent && len(running) > 0:
		r.Event(ctx, cronJob, "JobAlreadyActive", "Not starting job because prior execution is running and concurrency policy is Forbid")
		return nil
	case policy == batchv1.ReplaceConcurrent:
		if err := r.deleteJobs(ctx, cronJob, running); err != nil {
			return err
		}
		cronJob.Status.Active = nil
	}
	client := r.Client().BatchV1().Jobs(job.Namespace)
	job, err := objects.Create(ctx, r.children, client.Create, job)
	if err == nil {
		r.Event(ctx, cronJob, "SuccessfulCreate", "Created job %s", job.Name)
	} else if apierrors.IsAlreadyExists(err) {
		// An earlier attempt got this far, and no further.
		if job, err = client.Get(ctx, job.Name, metav1.GetOptions{}); err == nil {
			err = r.children.Await(ctx, job)
		}
	}
	if err != nil {
		r.Warn(ctx, cronJob, "FailedCreate", "Error creating job: %v", err)
		return err
	}
	if metav1.IsControlledBy(job, cronJob) && jobEnd(job) == nil {
		cronJob.Status.Active = append(cronJob.Status.Active, *objects.Reference(job))
	}
	cronJob.Status.LastScheduleTime = &metav1.Time{Time: due}
	return nil
}

// newJob names the Job after its minute, so that no crash or stale cache can start it twice.
func newJob(cronJob *batchv1.CronJob, due time.Time) *batchv1.Job {
	template := cronJob.Spec.JobTemplate.DeepCopy()
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{
			Name:            fmt.Sprintf("%s-%d", cronJob.Name, due.Unix()/60),
			Namespace:       cronJob.Namespace,
			Labels:          template.Labels,
			Annotations:     objects.Merged(template.Annotations, map[string]string{batchv1.CronJobScheduledTimestampAnnotation: due.Format(time.RFC3339)}),
			OwnerReferences: []metav1.OwnerReference{objects.OwnerRef(cronJob)},
		},
		Spec: template.Spec,
	}
}

// isActive is true of a Job that the schedule started and that has not been seen to end. One that was made by
// hand, as by kubectl create job --from, is not: the concurrency policy takes no notice of it.
func isActive(cronJob *batchv1.CronJob, job *batchv1.Job) bool {
	return slices.ContainsFunc(cronJob.Status.Active, func(ref corev1.ObjectReference) bool { return ref.UID == job.UID })
}

// report takes the Jobs that are gone or have ended out of the status, and returns the latter.
func (r cronJobs) report(cronJob *batchv1.CronJob) (ended []*batchv1.Job) {
	status, running := &cronJob.Status, sets.New[types.UID]()
	for _, job := range r.of(cronJob) {
		if jobEnd(job) == nil {
			running.Insert(job.UID)
		} else if isActive(cronJob, job) {
			ended = append(ended, job)
		}
		if done := job.Status.CompletionTime; done != nil && (status.LastSuccessfulTime == nil || status.LastSuccessfulTime.Before(done)) {
			status.LastSuccessfulTime = done
		}
	}
	status.Active = objects.Where(status.Active, func(ref corev1.ObjectReference) bool { return running.Has(ref.UID) })
	return ended
}

func (r cronJobs) prune(ctx context.Context, cronJob *batchv1.CronJob, outcome batchv1.JobConditionType, limit *int32) error {
	jobs := objects.Where(r.of(cronJob), func(job *batchv1.Job) bool { return jobCondition(job, outcome) != nil && !objects.Deleting(job) })
	if limit == nil || len(jobs) <= int(*limit) {
		return nil
	}
	slices.SortFunc(jobs, objects.OldestFirst)
	return r.deleteJobs(ctx, cronJob, jobs[:len(jobs)-int(*limit)])
}

func (r cronJobs) deleteJobs(ctx context.Context, cronJob *batchv1.CronJob, jobs []*batchv1.Job) error {
	return objects.InBatches(jobs, func(job *batchv1.Job) error {
		err := objects.Delete(ctx, r.children, r.Client().BatchV1().Jobs(job.Namespace).Delete, job)
		if err == nil {
			r.Event(ctx, cronJob, "SuccessfulDelete", "Deleted job %s", job.Name)
		}
		return err
	})
}
