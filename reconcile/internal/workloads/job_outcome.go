package workloads

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// judge sets the conditions. A Job ends in two stages: a verdict, which stops its Pods, and then, when they have
// stopped and been counted, Complete or Failed.
func (a attempt) judge() {
	if a.Status.StartTime == nil && !a.suspended() {
		a.Status.StartTime = &a.now
	}
	// The verdict comes first, as in Kubernetes 1.34, so a Job that is resumed after its deadline fails.
	if a.verdict() == nil {
		a.reachVerdict()
	}
	if a.verdict() == nil {
		a.followSuspension()
	}
	verdict := a.verdict()
	if verdict == nil || slices.ContainsFunc(a.pods, func(pod *corev1.Pod) bool { return tracked(pod) || !podstate.Finished(pod) }) {
		return
	}
	if verdict.Type == batchv1.JobFailureTarget {
		a.set(batchv1.JobFailed, corev1.ConditionTrue, verdict.Reason, verdict.Message)
		return
	}
	a.set(batchv1.JobComplete, corev1.ConditionTrue, verdict.Reason, verdict.Message)
	a.Status.CompletionTime = &a.now
}

// followSuspension restarts the clock when a Job is resumed.
func (a attempt) followSuspension() {
	switch was := a.is(batchv1.JobSuspended); {
	case a.successes() >= ptr.Deref(a.Spec.Completions, 1): // It completes as soon as its other Pods have stopped.
	case a.suspended() && !was:
		a.set(batchv1.JobSuspended, corev1.ConditionTrue, "JobSuspended", "Job suspended")
	case !a.suspended() && was:
		a.set(batchv1.JobSuspended, corev1.ConditionFalse, "JobResumed", "Job resumed")
		a.Status.StartTime = &a.now
	}
}

func (a attempt) reachVerdict() {
	fail := func(reason, message string) { a.set(batchv1.JobFailureTarget, corev1.ConditionTrue, reason, message) }
	succeed := func(reason, message string) {
		a.set(batchv1.JobSuccessCriteriaMet, corev1.ConditionTrue, reason, message)
	}
	limit, completions := ptr.Deref(a.Spec.BackoffLimit, 6), ptr.Deref(a.Spec.Completions, 1)
	lost := int32(len(parseIndexes(ptr.Deref(a.Status.FailedIndexes, ""))))
	left, limited := a.timeLeft()
	awaitingRetry := objects.Count(slices.Collect(maps.Values(a.retries())), func(pod *corev1.Pod) bool {
		action, _ := a.failureRule(pod)
		return action != batchv1.PodFailurePolicyActionIgnore
	})
	switch rule := a.successRule(); {
	case a.failures()+awaitingRetry > limit || a.restarts() >= max(limit, 1):
		fail(batchv1.JobReasonBackoffLimitExceeded, "Job has reached the specified backoff limit")
	case limited && left <= 0:
		fail(batchv1.JobReasonDeadlineExceeded, "Job was active longer than specified deadline")
	case lost > ptr.Deref(a.Spec.MaxFailedIndexes, lost):
		fail(batchv1.JobReasonMaxFailedIndexesExceeded, "Job has exceeded the specified maximal number of failed indexes")
	case lost > 0 && lost+a.successes() >= completions:
		fail(batchv1.JobReasonFailedIndexes, "Job has failed indexes")
	case rule >= 0:
		succeed(batchv1.JobReasonSuccessPolicy, fmt.Sprint("Matched rules at index ", rule))
	case a.successes() >= completions && a.Status.Active == 0:
		succeed(batchv1.JobReasonCompletionsReached, "Reached expected number of succeeded pods")
	}
}

// successRule returns the first rule of the success policy that is met, or -1.
func (a attempt) successRule() int {
	if a.Spec.SuccessPolicy == nil || a.successes() == 0 {
		return -1
	}
	done := parseIndexes(a.Status.CompletedIndexes)
	return slices.IndexFunc(a.Spec.SuccessPolicy.Rules, func(rule batchv1.SuccessPolicyRule) bool {
		named := done
		if rule.SucceededIndexes != nil {
			named = parseIndexes(*rule.SucceededIndexes)
		}
		return len(named.Intersection(done)) >= int(ptr.Deref(rule.SucceededCount, int32(len(named))))
	})
}

// restarts are the failures that a node has retried in place, under restartPolicy OnFailure.
func (a attempt) restarts() (n int32) {
	for _, pod := range objects.Where(a.pods, podstate.Active) {
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if pod.Spec.RestartPolicy == corev1.RestartPolicyOnFailure {
				n += container.RestartCount
			}
		}
	}
	return n
}

func (a attempt) timeLeft() (left time.Duration, limited bool) {
	if a.Spec.ActiveDeadlineSeconds == nil || a.Status.StartTime == nil || a.suspended() {
		return 0, false
	}
	return a.Status.StartTime.Add(objects.Seconds(*a.Spec.ActiveDeadlineSeconds)).Sub(a.now.Time), true
}

// countsAsFailure follows the failure policy for a Pod that did not succeed. One that is stopped because the Job
// has succeeded without it is no failure.
func (a attempt) countsAsFailure(pod *corev1.Pod) bool {
	action, why := a.failureRule(pod)
	if action == batchv1.PodFailurePolicyActionFailJob && a.verdict() == nil {
		a.set(batchv1.JobFailureTarget, corev1.ConditionTrue, batchv1.JobReasonPodFailurePolicy, why)
	}
	return action != batchv1.PodFailurePolicyActionIgnore && (a.failed(pod) || !a.is(batchv1.JobSuccessCriteriaMet))
}

// failureRule returns the action of the first rule that matches a failed Pod, if one does.
func (a attempt) failureRule(pod *corev1.Pod) (_ batchv1.PodFailurePolicyAction, why string) {
	for n, rule := range ptr.Deref(a.Spec.PodFailurePolicy, batchv1.PodFailurePolicy{}).Rules {
		if finding := match(rule, pod); finding != "" {
			return rule.Action, fmt.Sprintf("%s matching %s rule at index %d", finding, rule.Action, n)
		}
	}
	return "", ""
}

// match says what about the Pod meets the rule, if anything does.
func match(rule batchv1.PodFailurePolicyRule, pod *corev1.Pod) string {
	for _, pattern := range rule.OnPodConditions {
		if slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == pattern.Type && c.Status == pattern.Status }) {
			return fmt.Sprintf("Pod %s/%s has condition %s", pod.Namespace, pod.Name, pattern.Type)
		}
	}
	for _, container := range slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses) {
		codes, end := rule.OnExitCodes, container.State.Terminated
		if codes != nil && end != nil && end.ExitCode != 0 && ptr.Deref(codes.ContainerName, container.Name) == container.Name &&
			slices.Contains(codes.Values, end.ExitCode) == (codes.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn) {
			return fmt.Sprintf("Container %s for pod %s/%s failed with exit code %d", container.Name, pod.Namespace, pod.Name, end.ExitCode)
		}
	}
	return ""
}

func (a attempt) verdict() *batchv1.JobCondition {
	return cmp.Or(jobCondition(a.Job, batchv1.JobFailureTarget), jobCondition(a.Job, batchv1.JobSuccessCriteriaMet))
}

// jobEnd returns the condition that ended a Job, or nil if it goes on.
func jobEnd(job *batchv1.Job) *batchv1.JobCondition {
	return cmp.Or(jobCondition(job, batchv1.JobComplete), jobCondition(job, batchv1.JobFailed))
}

func (a attempt) is(kind batchv1.JobConditionType) bool { return jobCondition(a.Job, kind) != nil }

// jobCondition returns nil unless the condition is true.
func jobCondition(job *batchv1.Job, kind batchv1.JobConditionType) *batchv1.JobCondition {
	for i := range job.Status.Conditions {
		if c := &job.Status.Conditions[i]; c.Type == kind && c.Status == corev1.ConditionTrue {
			return c
		}
	}
	return nil
}

func (a attempt) set(kind batchv1.JobConditionType, status corev1.ConditionStatus, reason, message string) {
	a.Status.Conditions = append(
		objects.Where(a.Status.Conditions, func(c batchv1.JobCondition) bool { return c.Type != kind }),
		batchv1.JobCondition{Type: kind, Status: status, Reason: reason, Message: message, LastProbeTime: a.now, LastTransitionTime: a.now},
	)
}
