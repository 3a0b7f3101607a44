package kinds

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
)

func podKind() *Kind {
	return Definition[*corev1.Pod]{
		Version: corev1.SchemeGroupVersion, Resource: "pods", ShortNames: []string{"po"}, Categories: inAll,
		ReturnDeleted: true, CreateWithStatus: true, // Of that status, only the class of service is kept.
		Default:        defaultPod,
		Modernize:      adoptAppArmorAnnotations,
		Prepare:        preparePod,
		Generation:     SpecChanged[*corev1.Pod],
		Validate:       validatePod,
		ValidateCreate: validateNewPod,
		ValidateUpdate: validatePodUpdate,
		Status:         &Part[*corev1.Pod]{Prepare: preparePodStatus, Validate: validatePodStatus, Ignores: []string{"metadata.deletionTimestamp", "metadata.ownerReferences"}},
		Parts: map[string]Part[*corev1.Pod]{
			"ephemeralcontainers": {Prepare: keepOnlyEphemeralContainers, Validate: validateEphemeralUpdate},
			"resize":              {Prepare: keepOnlyResize, Validate: validateResize},
		},
		Actions:  map[string]*Kind{"binding": bindingKind(), "eviction": evictionKind()},
		Deletion: Deletion{GracePeriod: podGracePeriod},
		Fields:   podFields,
		Columns:  append([]string{"Name", "Ready", "Status", "Restarts", "Age"}, podWide...), Wide: podWide, Cells: podCells,
	}.Kind()
}

// A Binding is how a scheduler sets spec.nodeName, which no update may change.
func bindingKind() *Kind {
	return Definition[*corev1.Binding]{
		Version: corev1.SchemeGroupVersion, Resource: "bindings", Verbs: onlyCreate,
		Command: &Command{Subject: podResource, Check: checkTarget, Run: bindPod},
	}.Kind()
}

// An Eviction is a deletion that a PodDisruptionBudget may refuse.
func evictionKind() *Kind {
	return Definition[*policyv1.Eviction]{
		Version: policyv1.SchemeGroupVersion, Resource: "eviction", Verbs: onlyCreate, alias: "policy/v1beta1",
		Command: &Command{Subject: podResource, Check: checkEviction, Run: evictPod},
	}.Kind()
}

func preparePod(pod, old *corev1.Pod) {
	if dropGated(pod, old); old != nil {
		return
	}
	pod.Status = corev1.PodStatus{Phase: corev1.PodPending, QOSClass: cmp.Or(pod.Status.QOSClass, qualityOfService(&pod.Spec))}
	if len(pod.Spec.SchedulingGates) > 0 {
		pod.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, LastTransitionTime: pod.CreationTimestamp,
			Reason: corev1.PodReasonSchedulingGated, Message: "Scheduling is blocked due to non-empty scheduling gates",
		}}
	}
	for _, term := range podAffinityTerms(pod.Spec.Affinity) {
		narrow(term.LabelSelector, pod.Labels, term.MatchLabelKeys, metav1.LabelSelectorOpIn)
		narrow(term.LabelSelector, pod.Labels, term.MismatchLabelKeys, metav1.LabelSelectorOpNotIn)
	}
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		narrow(constraint.LabelSelector, pod.Labels, constraint.MatchLabelKeys, metav1.LabelSelectorOpIn)
	}
}

func isMirror(pod *corev1.Pod) bool {
	return metav1.HasAnnotation(pod.ObjectMeta, corev1.MirrorPodAnnotationKey)
}

// narrow writes a Pod's own values for some label keys into one of its selectors. A template cannot
// know them: pod-template-hash, for one, differs with each rollout.
func narrow(selector *metav1.LabelSelector, labels map[string]string, keys []string, operator metav1.LabelSelectorOperator) {
	for _, key := range keys {
		if value, found := labels[key]; found && selector != nil {
			selector.MatchExpressions = append(selector.MatchExpressions,
				metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
		}
	}
}

// qualityOfService decides who is evicted first from a node that runs short: those who asked
// for nothing, then those who may use more than they asked for.
func qualityOfService(spec *corev1.PodSpec) corev1.PodQOSClass {
	var all []corev1.ResourceRequirements
	if spec.Resources != nil {
		all = append(all, *spec.Resources)
	} else {
		for c := range containersOf(spec) {
			all = append(all, c.Resources)
		}
	}
	asks, exact := false, true
	for _, r := range all {
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			request, limit := r.Requests[name], r.Limits[name]
			asks = asks || !request.IsZero() || !limit.IsZero()
			exact = exact && !limit.IsZero() && request.Equal(limit)
		}
	}
	switch {
	case !asks:
		return corev1.PodQOSBestEffort
	case exact:
		return corev1.PodQOSGuaranteed
	default:
		return corev1.PodQOSBurstable
	}
}

// revert undoes every change to a Pod, keeping only the record of this write, and what must be refused if it differs.
func revert(pod, old *corev1.Pod) {
	sent := pod.ObjectMeta
	old.DeepCopyInto(pod)
	pod.ResourceVersion, pod.ManagedFields = sent.ResourceVersion, sent.ManagedFields
	pod.UID = cmp.Or(sent.UID, old.UID)
	pod.DeletionGracePeriodSeconds = cmp.Or(sent.DeletionGracePeriodSeconds, old.DeletionGracePeriodSeconds)
}

func keepOnlyEphemeralContainers(pod, old *corev1.Pod) {
	containers := pod.Spec.EphemeralContainers
	revert(pod, old)
	pod.Spec.EphemeralContainers = containers
	dropGated(pod, old)
}

func podFields(pod *corev1.Pod) fields.Set {
	return fields.Set{
		"spec.nodeName": pod.Spec.NodeName, "spec.restartPolicy": string(pod.Spec.RestartPolicy),
		"spec.schedulerName": pod.Spec.SchedulerName, "spec.serviceAccountName": pod.Spec.ServiceAccountName,
		"spec.hostNetwork": strconv.FormatBool(pod.Spec.HostNetwork), "status.phase": string(pod.Status.Phase),
		"status.podIP": pod.Status.PodIP, "status.nominatedNodeName": pod.Status.NominatedNodeName,
	}
}
