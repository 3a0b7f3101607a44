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
	if !*spec.ManualSelector && spec.Selector != nil {
		validateGeneratedSelector(at, job)
	}
	if spec.Selector == nil {
		at.child("selector").required("")
	}
	at.child("selector").selector(spec.Selector)
	if selector, err := metav1.LabelSelectorAsSelector(spec.Selector); err == nil {
		validateMatch(at, selector, &spec.Template)
	}
}

func validateNewJob(at place, job *batchv1.Job) {
	warnOfHostname(at, job)
	if n := ptr.Deref(job.Spec.Completions, 0); isIndexed(&job.Spec) && n > 0 && len(dnsLabel(fmt.Sprintf("%s-%d", job.Name, n-1))) > 0 {
		at.child("metadata", "name").invalid(job.Name, "with an index after it, must be a DNS label: it is each Pod's host name")
	}
}

// validateGeneratedSelector catches a copy of another Job, whose selector would take that Job's Pods.
func validateGeneratedSelector(spec place, job *batchv1.Job) {
	generated := jobLabels(job)
	for key, value := range generated {
		at := spec.child("template", "metadata", "labels").key(key)
		if got, found := job.Spec.Template.Labels[key]; !found {
			at.required("must be '" + value + "'")
		} else if got != value {
			at.invalidf(got, "must be '%s'", value)
		}
	}
	if selector, err := metav1.LabelSelectorAsSelector(job.Spec.Selector); err == nil && !selector.Matches(labels.Set(generated)) {
		spec.child("selector").invalid(job.Spec.Selector, "`selector` not auto-generated")
	}
}

// validateJobSpec checks a Job, or a CronJob's template of one, which lacks most defaults.
func validateJobSpec(at place, spec *batchv1.JobSpec) {
	at.check(spec)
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
	}
	validateIndexCounts(at, spec)
	if spec.SuccessPolicy != nil {
		at.child("successPolicy").check(spec.SuccessPolicy)
		for at, rule := range each(at.child("successPolicy", "rules"), spec.SuccessPolicy.Rules) {
			validateSuccessRule(at, rule, ptr.Deref(spec.Completions, 0))
		}
	}
}

// validateIndexCounts keeps the lists of indexes in a Job's status short enough to be stored.
func validateIndexCounts(at place, spec *batchv1.JobSpec) {
	const many, fewer = 100_000, 10_000
	limit := func(name string, n *int32, most int32) {
		if n != nil && *n > most {
			at.child(name).invalidf(*n, "may be at most %d in this Indexed Job", most)
		}
	}
	limit("parallelism", spec.Parallelism, many)
	limit("maxFailedIndexes", spec.MaxFailedIndexes, min(many, ptr.Deref(spec.Completions, many)))
	if ptr.Deref(spec.Completions, 0) > many && spec.BackoffLimitPerIndex != nil {
		if spec.MaxFailedIndexes == nil {
			at.child("maxFailedIndexes").required("when there are so many completions")
		}
		limit("parallelism", spec.Parallelism, fewer)
		limit("maxFailedIndexes", spec.MaxFailedIndexes, fewer)
	}
}

func validateSuccessRule(at place, rule *batchv1.SuccessPolicyRule, completions int32) {
	needsSome(at, chosen(rule))
	most := int(completions)
	if rule.SucceededIndexes != nil {
		most = 0
		for _, i := range at.child("succeededIndexes").indexes(*rule.SucceededIndexes, completions) {
			most += i.last - i.first + 1
		}
	}
	if count := rule.SucceededCount; count != nil && int(*count) > most {
		at.child("succeededCount").invalidf(*count, "may be at most the number of indexes, %d", most)
	}
}

type interval struct{ first, last int }

// indexes checks a list such as 0,2-4, and returns it if it is right.
func (p place) indexes(text string, completions int32) (list []interval) {
	if text == "" {
		return nil
	}
	previous := -1
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.Atoi(from)
		last, badLast := strconv.Atoi(to)
		if badFirst != nil || badLast != nil || first <= previous || isRange && last <= first || last >= int(completions) {
			p.invalid(text, "must be rising indexes below `completions`, as in 0,2-4")
			return nil
		}
		previous, list = last, append(list, interval{first, last})
	}
	return list
}

func validateFailureRule(at place, rule *batchv1.PodFailurePolicyRule, spec *batchv1.JobSpec) {
	if rule.Action == batchv1.PodFailurePolicyActionFailIndex && spec.BackoffLimitPerIndex == nil {
		at.child("action").invalid(rule.Action, "needs backoffLimitPerIndex")
	}
	if (rule.OnExitCodes != nil) == (len(rule.OnPodConditions) > 0) {
		at.invalid(rule.Action, "needs exactly one of onExitCodes and onPodConditions")
	}
	codes := rule.OnExitCodes
	if codes == nil {
		return
	}
	at = at.child("onExitCodes")
	if name := codes.ContainerName; name != nil && !hasContainer(&spec.Template.Spec, *name) {
		at.child("containerName").invalid(*name, "must name a container of the template")
	}
	if len(codes.Values) == 0 || !slices.IsSorted(codes.Values) {
		at.child("values").invalid(codes.Values, "must list at least one code, in order")
	}
	for at, code := range each(at.child("values"), codes.Values) {
		if *code == 0 && codes.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn {
			at.invalid(0, "must not be 0 for the In operator")
		}
	}
}

func validateJobUpdate(at place, job, old *batchv1.Job) {
	validateWorkloadUpdate(at, job, old)
	at, spec, was := at.child("spec"), &job.Spec, &old.Spec
	if !isIndexed(spec) {
		at.child("completions").immutable(spec.Completions, was.Completions)
	} else if !same(spec.Completions, was.Completions) && !same(spec.Completions, spec.Parallelism) {
		at.child("completions").invalid(spec.Completions, "can only be modified in tandem with spec.parallelism")
	}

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
