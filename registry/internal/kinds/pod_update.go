package kinds

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/diff"
	"k8s.io/apimachinery/pkg/util/sets"
)

// validatePodUpdate refuses nearly everything. A Pod is replaced, not changed, which is what workloads are for.
// It copies each change that is allowed onto the old spec, and then expects to find no difference.
func validatePodUpdate(at place, pod, old *corev1.Pod) {
	at.hush()
	validateAnnotationUpdate(at.child("metadata", "annotations"), pod.Annotations, old.Annotations)
	at, spec := at.child("spec"), &pod.Spec
	if same(spec, &old.Spec) {
		return
	}
	if len(spec.Containers) != len(old.Spec.Containers) || len(spec.InitContainers) != len(old.Spec.InitContainers) {
		list := "containers"
		if len(spec.Containers) == len(old.Spec.Containers) {
			list = "initContainers"
		}
		at.child(list).forbidden("pod updates may not add or remove containers")
		return
	}
	allowed := old.Spec.DeepCopy()
	containers := slices.Collect(containersOf(spec))
	for i, c := range slices.Collect(containersOf(allowed)) {
		c.Image = containers[i].Image
	}
	if deadline, was := spec.ActiveDeadlineSeconds, allowed.ActiveDeadlineSeconds; was != nil && (deadline == nil || *deadline > *was) {
		at.child("activeDeadlineSeconds").invalid(deadline, "may only be shortened")
		if deadline != nil {
			return
		}
	}
	validateMoreTolerations(at.child("tolerations"), spec.Tolerations, allowed.Tolerations)
	for at, gate := range each(at.child("schedulingGates"), spec.SchedulingGates) {
		at.child("name").forbiddenIf(!slices.Contains(allowed.SchedulingGates, *gate), "gates may be removed, but not added")
	}
	if len(allowed.SchedulingGates) > 0 {
		allowNarrowerPlacement(at, spec, allowed)
	}
	allowed.ActiveDeadlineSeconds, allowed.Tolerations, allowed.SchedulingGates = spec.ActiveDeadlineSeconds, spec.Tolerations, spec.SchedulingGates
	if !same(spec, allowed) {
		at.forbidden("pod updates may not change fields other than `spec.containers[*].image`,`spec.initContainers[*].image`," +
			"`spec.activeDeadlineSeconds`,`spec.tolerations` (only additions to existing tolerations)," +
			"`spec.terminationGracePeriodSeconds` (allow it to be set to 1 if it was previously negative)\n" + diff.Diff(allowed, spec))
	}
}

func timeless(t corev1.Toleration) corev1.Toleration {
	t.TolerationSeconds = nil
	return t
}

func validateMoreTolerations(at place, tolerations, old []corev1.Toleration) {
	kept := sets.New(mapped(tolerations, timeless)...).HasAll(mapped(old, timeless)...)
	at.forbiddenIf(!kept, "an existing toleration may change only its tolerationSeconds")
}

// allowNarrowerPlacement lets whoever holds a Pod at a gate restrict where it may run, but never widen that.
func allowNarrowerPlacement(at place, spec, allowed *corev1.PodSpec) {
	merged := maps.Clone(allowed.NodeSelector)
	if fillMissing(&merged, spec.NodeSelector); !maps.Equal(merged, spec.NodeSelector) {
		at.child("nodeSelector").invalid(spec.NodeSelector, "may only be added to")
	}
	allowed.NodeSelector = spec.NodeSelector

	terms, old := requiredNodeTerms(spec), requiredNodeTerms(allowed)
	list := at.child("affinity", "nodeAffinity", mustHold, "nodeSelectorTerms")
	if len(old) > 0 && len(terms) != len(old) {
		list.invalid(terms, "terms may not be added or removed")
		old = nil
	}
	for i := range old {
		if !startsWith(terms[i].MatchExpressions, old[i].MatchExpressions) || !startsWith(terms[i].MatchFields, old[i].MatchFields) {
			list.index(i).invalid(terms[i], "may only be added to")
		}
	}
	allowNodeAffinity(spec, allowed)
}

func allowNodeAffinity(spec, allowed *corev1.PodSpec) {
	if spec.Affinity != nil {
		fillNil(&allowed.Affinity, corev1.Affinity{}).NodeAffinity = spec.Affinity.NodeAffinity
	} else if allowed.Affinity != nil && allowed.Affinity.PodAffinity == nil && allowed.Affinity.PodAntiAffinity == nil {
		allowed.Affinity = nil
	}
}

func requiredNodeTerms(spec *corev1.PodSpec) []corev1.NodeSelectorTerm {
	if a := spec.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		return a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms
	}
	return nil
}

func startsWith[T any](list, prefix []T) bool {
	return len(list) >= len(prefix) && same(list[:len(prefix)], prefix)
}

func validateEphemeralUpdate(at place, pod, old *corev1.Pod) {
	if isMirror(old) {
		at.child("").forbidden("a static Pod cannot have ephemeral containers")
		return
	}
	validatePod(at, pod)
	at.hush()
	byName := map[string]corev1.EphemeralContainer{}
	for _, c := range pod.Spec.EphemeralContainers {
		byName[c.Name] = c
	}
	for _, c := range old.Spec.EphemeralContainers {
		at.child("spec", "ephemeralContainers").forbiddenIf(!same(byName[c.Name], c), "the container "+c.Name+" may not be changed or removed")
	}
}
