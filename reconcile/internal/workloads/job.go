package workloads

import (
	"context"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// Jobs runs Pods until enough of them have succeeded, or too many have failed.
func Jobs(c *loop.Controller) loop.Reconciler {
	r := jobs{family: watchFamily[*batchv1.Job, *corev1.Pod](c, func(job *batchv1.Job) *metav1.LabelSelector { return job.Spec.Selector })}
	// A Pod must lose our finalizer even if it has lost its Job.
	pods := loop.Watch(c, func(pod *corev1.Pod) []loop.Key {
		if !tracked(pod) {
			return nil
		}
		return []loop.Key{jobKey(pod)}
	})
	r.tracked = pods.Index(func(pod *corev1.Pod) []string {
		if !tracked(pod) {
			return nil
		}
		return []string{jobKey(pod).String()}
	})
	return r.reconcile
}

type jobs struct {
	*family[*batchv1.Job, *corev1.Pod]
	tracked func(job string) []*corev1.Pod
}

// attempt is a Job beside its Pods.
type attempt struct {
	*batchv1.Job
	pods []*corev1.Pod
	now  metav1.Time
}

func (r jobs) reconcile(ctx context.Context, key loop.Key) error {
	job, ok := r.owners.Get(key)
	if ok && ptr.Deref(job.Spec.ManagedBy, batchv1.JobControllerName) != batchv1.JobControllerName {
		return nil
	}
	over := !ok || objects.Deleting(job) || jobEnd(job) != nil
	strays := objects.Where(r.tracked(key.String()), func(pod *corev1.Pod) bool { return over || !metav1.IsControlledBy(pod, job) })
	err := r.untrack(ctx, strays)
	if err != nil || !ok || jobEnd(job) != nil {
		return err
	}
	var pods []*corev1.Pod
	if over { // It waits for its Pods to be deleted, and only keeps count of them.
		pods = r.of(job)
	} else if pods, err = r.claim(ctx, job); err != nil {
		return err
	}

	// What a Pod did is noted in the status first. Only then may the Pod lose its finalizer, and vanish.
	a := attempt{job.DeepCopy(), pods, metav1.NewTime(r.Clock().Now())}
	a.count()
	a.judge()
	if !equality.Semantic.DeepEqual(a.Status, job.Status) {
		return r.save(ctx, a, job)
	}
	if over {
		return nil
	}
	if noted := a.uncounted(); len(noted) > 0 {
		return r.untrack(ctx, noted)
	}
	if left, limited := a.timeLeft(); limited && a.verdict() == nil {
		r.WakeAfter(key, left)
	}
	return r.adjust(ctx, a)
}

// adjust starts or stops Pods, so that as many are running as should be.
func (r jobs) adjust(ctx context.Context, a attempt) error {
	if stopped := a.unwanted(); len(stopped) > 0 {
		// Stopping a Pod is no failure of the Pod's. If the Job has failed, they have all been counted already.
		if err := r.untrack(ctx, stopped); err != nil {
			return err
		}
		return deletePods(ctx, r.Controller, r.children, a.Job, stopped)
	}
	pods, wait := a.newPods(a.wanted() - len(objects.Where(a.pods, a.holdsPlace)))
	if wait > 0 {
		r.WakeAfter(loop.KeyOf(a), wait)
	}
	return createPods(ctx, r.Controller, r.children, a.Job, pods)
}

// unwanted returns the running Pods that have no index of their own, and any that are too many.
func (a attempt) unwanted() []*corev1.Pod {
	needless, others := a.misnumbered(objects.Where(a.pods, podstate.Active))
	needless = append(needless, surplus(others, nil, max(len(others)-a.wanted(), 0))...)
	return needless[:min(len(needless), objects.Burst)]
}

// newPods returns up to n Pods, and how long it is until those that back-off holds back may start.
func (a attempt) newPods(n int) (_ []*corev1.Pod, wait time.Duration) {
	if n <= 0 {
		return nil, 0
	}
	if wait := a.backoff(a.failures(), a.pods...); wait > 0 && a.Spec.BackoffLimitPerIndex == nil {
		return nil, wait
	}
	pod := newPod(a.Job, &a.Spec.Template)
	pod.Finalizers = append(pod.Finalizers, batchv1.JobTrackingFinalizer)
	if a.indexed() {
		return a.numberedPods(pod, n)
	}
	return copies(pod, max(min(n, objects.Burst), 0)), 0
}

// wanted is how many Pods should be running now.
func (a attempt) wanted() int {
	parallelism := ptr.Deref(a.Spec.Parallelism, 1)
	switch {
	case a.verdict() != nil || a.suspended():
		return 0
	case a.Spec.Completions != nil:
		return int(max(min(parallelism, *a.Spec.Completions-a.successes()), 0))
	case a.successes() > 0:
		// Without completions the Pods share a queue of work, and one success says that it is empty.
		return int(a.Status.Active)
	}
	return int(parallelism)
}

func (a attempt) suspended() bool { return ptr.Deref(a.Spec.Suspend, false) }

func (a attempt) holdsPlace(pod *corev1.Pod) bool {
	return podstate.Active(pod) || !podstate.Finished(pod) && ptr.Deref(a.Spec.PodReplacementPolicy, "") == batchv1.Failed
}

// backoff is how much longer to wait after a failure. The delay doubles from a quarter of a second to eight
// seconds, where Kubernetes goes from ten seconds to minutes.
func (a attempt) backoff(failures int32, pods ...*corev1.Pod) time.Duration {
	var last time.Time
	for _, pod := range pods {
		for _, container := range pod.Status.ContainerStatuses {
			if end := container.State.Terminated; pod.Status.Phase == corev1.PodFailed && end != nil && end.FinishedAt.After(last) {
				last = end.FinishedAt.Time
			}
		}
	}
	return last.Add(time.Second / 8 << min(max(failures, 0), 6)).Sub(a.now.Time)
}

func (r jobs) save(ctx context.Context, a attempt, before *batchv1.Job) error {
	_, err := objects.Update(ctx, r.owners, r.Client().BatchV1().Jobs(a.Namespace).UpdateStatus, a.Job)
	if err != nil {
		return objects.IgnoreGone(err)
	}
	switch was := (attempt{Job: before}); {
	case a.is(batchv1.JobComplete):
		r.Event(ctx, a.Job, "Completed", "Job completed")
	case a.is(batchv1.JobFailed):
		r.Warn(ctx, a.Job, a.verdict().Reason, "%s", a.verdict().Message)
	case a.is(batchv1.JobSuspended) && !was.is(batchv1.JobSuspended):
		r.Event(ctx, a.Job, "Suspended", "Job suspended")
	case !a.is(batchv1.JobSuspended) && was.is(batchv1.JobSuspended):
		r.Event(ctx, a.Job, "Resumed", "Job resumed")
	}
	return nil
}

// FinishedJobs deletes a Job when its ttlSecondsAfterFinished have passed.
func FinishedJobs(c *loop.Controller) loop.Reconciler {
	jobs := loop.Watch(c, loop.Self[*batchv1.Job])
	return func(ctx context.Context, key loop.Key) error {
		job, ok := jobs.Get(key)
		if !ok || objects.Deleting(job) || job.Spec.TTLSecondsAfterFinished == nil || jobEnd(job) == nil {
			return nil
		}
		if left := c.Clock().Until(jobEnd(job).LastTransitionTime.Add(objects.Seconds(*job.Spec.TTLSecondsAfterFinished))); left > 0 {
			c.WakeAfter(key, left)
			return nil
		}
		options := metav1.NewRVDeletionPrecondition(job.ResourceVersion) // The time may just have been extended.
		options.PropagationPolicy = new(metav1.DeletePropagationForeground)
		return objects.IgnoreGone(c.Client().BatchV1().Jobs(key.Namespace).Delete(ctx, key.Name, *options))
	}
}
