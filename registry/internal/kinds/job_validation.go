package kinds

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"
)

func validateJob(at place, job *batchv1.Job) {
	at, spec := at.child("spec"), &job.Spec
	validateJobSpec(at, spec)
	if spec.Selector == nil {
		at.child("selector").required("")
	}
	at.child("selector").selector(spec.Selector)
	if selector, err := metav1.LabelSelectorAsSelector(spec.Selector); err == nil {
		validateMatch(at, selector, &spec.Template)
	}
}

// validateNewJob catches a copy of another Job, whose selector would take that Job's Pods.
func validateNewJob(at place, job *batchv1.Job) {
	warnOfHostname(at, job)
	if n := ptr.Deref(job.Spec.Completions, 0); isIndexed(&job.Spec) && n > 0 && len(dnsLabel(fmt.Sprintf("%s-%d", job.Name, n-1))) > 0 {
		at.child("metadata", "name").invalid(job.Name, "with an index after it, must be a DNS label: it is each Pod's host name")
	}
	if *job.Spec.ManualSelector {
		return
	}
	generated := jobLabels(job)
	for key, value := range generated {
		if got := job.Spec.Template.Labels; got[key] != value {
			at.child("spec", "template", "metadata", "labels").key(key).invalidf(got, "must be '%s'", value)
		}
	}
	if selector, err := metav1.LabelSelectorAsSelector(job.Spec.Selector); err == nil && !selector.Matches(labels.Set(generated)) {
		at.child("spec", "selector").invalid(job.Spec.Selector, "`selector` not auto-generated")
	}
}

// validateJobSpec checks a Job, or a CronJob's template of one, which lacks most defaults.
func validateJobSpec(at place, spec *batchv1.JobSpec) {
	notNegative(at.child("parallelism"), spec.Parallelism)
	notNegative(at.child("completions"), spec.Completions)
	notNegative(at.child("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds)
	notNegative(at.child("backoffLimit"), spec.BackoffLimit)
	notNegative(at.child("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished)
	validateIndexing(at, spec)
	if spec.ManagedBy != nil {
		at.add(validation.IsDomainPrefixedPath(at.child("managedBy").path, *spec.ManagedBy))
	}
	if spec.PodFailurePolicy == nil {
		nilOrOneOf(at.child("podReplacementPolicy"), spec.PodReplacementPolicy, batchv1.Failed, batchv1.TerminatingOrFailed)
	} else {
		nilOrOneOf(at.child("podReplacementPolicy"), spec.PodReplacementPolicy, batchv1.Failed)
		for at, rule := range each(at.child("podFailurePolicy", "rules"), spec.PodFailurePolicy.Rules) {
			validateFailureRule(at, rule, spec)
		}
	}
	validateTemplate(at.child("template"), &spec.Template)
	switch at, policy := at.child("template", "spec", "restartPolicy"), spec.Template.Spec.RestartPolicy; {
	case policy == corev1.RestartPolicyAlways: // Most likely the default, and so an omission.
		at.required(`valid values: "OnFailure", "Never"`)
	case policy == corev1.RestartPolicyOnFailure && spec.PodFailurePolicy != nil:
		at.invalid(policy, `only "Never" is supported when podFailurePolicy is specified`)
	default:
		oneOf(at, policy, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
	}
}

func isIndexed(spec *batchv1.JobSpec) bool {
	return ptr.Deref(spec.CompletionMode, "") == batchv1.IndexedCompletion
}

func validateIndexing(at place, spec *batchv1.JobSpec) {
	nilOrOneOf(at.child("completionMode"), spec.CompletionMode, batchv1.NonIndexedCompletion, batchv1.IndexedCompletion)
	notNegative(at.child("backoffLimitPerIndex"), spec.BackoffLimitPerIndex)
	if spec.MaxFailedIndexes != nil && spec.BackoffLimitPerIndex == nil {
		at.child("backoffLimitPerIndex").required("when maxFailedIndexes is specified")
	}
	if !isIndexed(spec) {
		onlyIndexed := func(name string, isSet bool) {
			if isSet {
				at.child(name).invalid(name, "requires indexed completion mode")
			}
		}
		if ptr.Deref(spec.CompletionMode, batchv1.NonIndexedCompletion) == batchv1.NonIndexedCompletion {
			onlyIndexed("backoffLimitPerIndex", spec.BackoffLimitPerIndex != nil)
			onlyIndexed("maxFailedIndexes", spec.MaxFailedIndexes != nil)
		}
		onlyIndexed("successPolicy", spec.SuccessPolicy != nil)
		return
	}
	if spec.Completions == nil {
		at.child("completions").required("when completion mode is Indexed")
		return
	}
	if ptr.Deref(spec.Parallelism, 0) > 100_000 {
		at.child("parallelism").invalid(*spec.Parallelism, "may be at most 100000 when completion mode is Indexed")
	}
	between(at.child("maxFailedIndexes"), spec.MaxFailedIndexes, 0, *spec.Completions)
	if spec.SuccessPolicy != nil {
		needsSome(at.child("successPolicy", "rules"), spec.SuccessPolicy.Rules)
		for at, rule := range each(at.child("successPolicy", "rules"), spec.SuccessPolicy.Rules) {
			needsSome(at, chosen(rule))
			most := *spec.Completions
			if rule.SucceededIndexes != nil {
				most = at.child("succeededIndexes").indexes(*rule.SucceededIndexes, *spec.Completions)
			}
			between(at.child("succeededCount"), rule.SucceededCount, 0, most)
		}
	}
}

// indexes checks a list such as 0,2-4, and returns how many it names.
func (p place) indexes(text string, completions int32) (total int32) {
	previous := -1
	for interval := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(interval, "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.Atoi(from)
		last, badLast := strconv.Atoi(to)
		if badFirst != nil || badLast != nil || first <= previous || last < first || last >= int(completions) {
			p.invalid(text, "must be rising indexes below `completions`, as in 0,2-4")
			return 0
		}
		previous, total = last, total+int32(last-first+1)
	}
	return total
}

func validateFailureRule(at place, rule *batchv1.PodFailurePolicyRule, spec *batchv1.JobSpec) {
	needsOneOf(at.child("action"), rule.Action, "Count", "FailIndex", "FailJob", "Ignore")
	if rule.Action == batchv1.PodFailurePolicyActionFailIndex && spec.BackoffLimitPerIndex == nil {
		at.child("action").invalid(rule.Action, "needs backoffLimitPerIndex")
	}
	if (rule.OnExitCodes != nil) == (len(rule.OnPodConditions) > 0) {
		at.invalid(rule.Action, "needs exactly one of onExitCodes and onPodConditions")
	}
	for at, pattern := range each(at.child("onPodConditions"), rule.OnPodConditions) {
		at.child("type").is(string(pattern.Type), labelKey)
		oneOf(at.child("status"), pattern.Status, corev1.ConditionFalse, corev1.ConditionTrue, corev1.ConditionUnknown)
	}
	codes := rule.OnExitCodes
	if codes == nil {
		return
	}
	at = at.child("onExitCodes")
	needsOneOf(at.child("operator"), codes.Operator, "In", "NotIn")
	if name := codes.ContainerName; name != nil && !slices.Contains(containerNames(&spec.Template.Spec), *name) {
		at.child("containerName").invalid(*name, "must name a container of the template")
	}
	if len(codes.Values) == 0 || !slices.IsSorted(codes.Values) {
		at.child("values").invalid(codes.Values, "must list at least one code, in order")
	}
	allUnique(at.child("values"), codes.Values)
	if i := slices.Index(codes.Values, 0); i >= 0 && codes.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn {
		at.child("values").index(i).invalid(0, "must not be 0 for the In operator")
	}
}

func validateJobUpdate(at place, job, old *batchv1.Job) {
	at, spec, was := at.child("spec"), &job.Spec, &old.Spec
	if !isIndexed(spec) {
		at.child("completions").immutable(spec.Completions, was.Completions)
	} else if !same(spec.Completions, was.Completions) && !same(spec.Completions, spec.Parallelism) {
		at.child("completions").invalid(spec.Completions, "can only be modified in tandem with spec.parallelism")
	}
	at.child("selector").immutable(spec.Selector, was.Selector)
	at.child("completionMode").immutable(spec.CompletionMode, was.CompletionMode)
	at.child("podFailurePolicy").immutable(spec.PodFailurePolicy, was.PodFailurePolicy)
	at.child("successPolicy").immutable(spec.SuccessPolicy, was.SuccessPolicy)
	at.child("backoffLimitPerIndex").immutable(spec.BackoffLimitPerIndex, was.BackoffLimitPerIndex)
	at.child("managedBy").immutable(spec.ManagedBy, was.ManagedBy)

	// A queue that holds a Job back may still decide where its Pods will run.
	allowed := was.Template.DeepCopy()
	if *was.Suspend && old.Status.StartTime == nil {
		pod := &spec.Template.Spec
		allowed.Labels, allowed.Annotations = spec.Template.Labels, spec.Template.Annotations
		allowed.Spec.NodeSelector, allowed.Spec.Tolerations, allowed.Spec.SchedulingGates = pod.NodeSelector, pod.Tolerations, pod.SchedulingGates
		allowNodeAffinity(pod, &allowed.Spec)
	}
	at.child("template").immutable(&spec.Template, allowed)
}

// validateJobStatus holds any controller to one story of how a Job ends: first it announces the
// outcome, then it waits for the Pods to stop, and only then does it call the Job finished, for good.
func validateJobStatus(at place, job, old *batchv1.Job) {
	at, s := at.child("status"), &job.Status
	notNegative(at.child("active"), &s.Active)
	atLeast(at.child("failed"), &s.Failed, old.Status.Failed)
	if !isIndexed(&job.Spec) {
		atLeast(at.child("succeeded"), &s.Succeeded, old.Status.Succeeded)
	}
	if s.Ready != nil && *s.Ready > s.Active {
		at.child("ready").invalid(*s.Ready, "cannot set more ready pods than active")
	}
	for final, announced := range map[batchv1.JobConditionType]batchv1.JobConditionType{
		batchv1.JobComplete: batchv1.JobSuccessCriteriaMet, batchv1.JobFailed: batchv1.JobFailureTarget,
	} {
		if jobIs(job, final) && !jobIs(job, announced) {
			at.child("conditions").invalidf(final, "cannot set %s=True condition without the %s=true condition", final, announced)
		}
		if jobIs(old, final) && !jobIs(job, final) {
			at.child("conditions").invalidf(final, "cannot disable the terminal %s=True condition", final)
		}
	}
	validateJobTimes(at, job, &old.Status)
	complete, failed := jobIs(job, batchv1.JobComplete), jobIs(job, batchv1.JobFailed)
	if complete && failed {
		at.child("conditions").invalid(batchv1.JobFailed, "cannot set Complete=True and Failed=true conditions")
	}
	if (complete || failed) && s.Active > 0 {
		at.child("active").invalid(s.Active, "active>0 is invalid for finished job")
	}
	if (complete || failed) && s.StartTime == nil && !*job.Spec.Suspend {
		at.child("startTime").required("startTime is required for finished job")
	}
}

func validateJobTimes(at place, job *batchv1.Job, old *batchv1.JobStatus) {
	start, end := job.Status.StartTime, job.Status.CompletionTime
	switch at, complete := at.child("completionTime"), jobIs(job, batchv1.JobComplete); {
	case end == nil && complete:
		at.required("completionTime is required for Complete jobs")
	case end != nil && !complete:
		at.invalid(end, "cannot set completionTime when there is no Complete=True condition")
	case end != nil && start != nil && end.Before(start):
		at.invalid(end, "must be equal to or after `startTime`")
	case old.CompletionTime != nil:
		at.immutable(end, old.CompletionTime)
	}
	if old.StartTime != nil && start == nil && !*job.Spec.Suspend {
		at.child("startTime").required("startTime cannot be removed for unsuspended job")
	}
}
