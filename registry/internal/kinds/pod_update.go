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
	validateShorterDeadline(at.child("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, allowed.ActiveDeadlineSeconds)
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

func validateShorterDeadline(at place, deadline, old *int64) {
	if old != nil && (deadline == nil || *deadline > *old) {
		at.invalid(deadline, "may only be shortened")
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
	validatePod(at, pod)
	byName := map[string]corev1.EphemeralContainer{}
	for _, c := range pod.Spec.EphemeralContainers {
		byName[c.Name] = c
	}
	for _, c := range old.Spec.EphemeralContainers {
		at.child("spec", "ephemeralContainers").forbiddenIf(!same(byName[c.Name], c), "the container "+c.Name+" may not be changed or removed")
	}
}

func validateResize(at place, pod, old *corev1.Pod) {
	validatePod(at, pod)
	at = at.child("spec")
	if !slices.Equal(containerNames(&pod.Spec), containerNames(&old.Spec)) {
		at.child("containers").forbidden("containers may not be added, removed, renamed or reordered on resize")
		return
	}
	if class := qualityOfService(&pod.Spec); class != qualityOfService(&old.Spec) {
		at.invalid(class, "Pod QOS Class may not change as a result of resizing")
	}
	before := map[string]corev1.ResourceRequirements{}
	for c := range containersOf(&old.Spec) {
		before[c.Name] = c.Resources
	}
	for container, c := range eachContainer(at, &pod.Spec) {
		validateResizedList(at, container.child("resources", "requests"), c.Resources.Requests, before[c.Name].Requests)
		validateResizedList(at, container.child("resources", "limits"), c.Resources.Limits, before[c.Name].Limits)
	}
}

func validateResizedList(spec, at place, list, old corev1.ResourceList) {
	at.forbiddenIf(!sets.KeySet(list).IsSuperset(sets.KeySet(old)), "cannot be removed")
	for name, quantity := range list {
		spec.forbiddenIf(!isCPUOrMemory(name) && !quantity.Equal(old[name]), "only cpu and memory resources are mutable")
	}
}

func validatePodStatus(at place, pod, old *corev1.Pod) {
	at, status := at.child("status"), &pod.Status
	at.child("qosClass").immutable(status.QOSClass, old.Status.QOSClass)
	at.child("nominatedNodeName").mayBe(status.NominatedNodeName, dnsSubdomain)
	notNegative(at.child("observedGeneration"), &status.ObservedGeneration)
	for at, condition := range each(at.child("conditions"), status.Conditions) {
		at.child("type").is(string(condition.Type), labelKey)
	}
	for at, ip := range each(at.child("podIPs"), status.PodIPs) {
		at.ip(ip.IP)
	}
	if len(status.HostIPs) > 0 && status.HostIPs[0].IP != status.HostIP {
		at.child("hostIPs").index(0).child("ip").invalid(status.HostIPs[0].IP, "must be equal to `hostIP`")
	}
	final := sets.New[string]()
	for _, s := range old.Status.ContainerStatuses {
		ended, policy := s.State.Terminated, pod.Spec.RestartPolicy
		if ended != nil && (policy == corev1.RestartPolicyNever || policy == corev1.RestartPolicyOnFailure && ended.ExitCode == 0) {
			final.Insert(s.Name)
		}
	}
	for at, s := range each(at.child("containerStatuses"), status.ContainerStatuses) {
		at.child("state").forbiddenIf(final.Has(s.Name) && s.State.Terminated == nil, "the restart policy does not let it run again")
	}
}
