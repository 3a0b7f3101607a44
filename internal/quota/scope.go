package quota

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

// InScope reports whether the object counts against the quota. It must be within all of the quota's scopes.
func InScope(q *corev1.ResourceQuota, obj runtime.Object) bool {
	for _, scope := range q.Spec.Scopes {
		if !within(corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists}, obj) {
			return false
		}
	}
	if q.Spec.ScopeSelector != nil {
		for _, scope := range q.Spec.ScopeSelector.MatchExpressions {
			if !within(scope, obj) {
				return false
			}
		}
	}
	return true
}

func within(scope corev1.ScopedResourceSelectorRequirement, obj runtime.Object) bool {
	switch obj := obj.(type) {
	case *corev1.Pod:
		switch scope.ScopeName {
		case corev1.ResourceQuotaScopeTerminating:
			return obj.Spec.ActiveDeadlineSeconds != nil
		case corev1.ResourceQuotaScopeNotTerminating:
			return obj.Spec.ActiveDeadlineSeconds == nil
		case corev1.ResourceQuotaScopeBestEffort:
			return bestEffort(obj)
		case corev1.ResourceQuotaScopeNotBestEffort:
			return !bestEffort(obj)
		case corev1.ResourceQuotaScopePriorityClass:
			return selects(scope, obj.Spec.PriorityClassName)
		case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
			return looksAcrossNamespaces(obj)
		}
	case *corev1.PersistentVolumeClaim:
		return scope.ScopeName == corev1.ResourceQuotaScopeVolumeAttributesClass &&
			selects(scope, ptr.Deref(obj.Spec.VolumeAttributesClassName, ""))
	}
	return false
}

func selects(scope corev1.ScopedResourceSelectorRequirement, class string) bool {
	switch scope.Operator {
	case corev1.ScopeSelectorOpIn:
		return slices.Contains(scope.Values, class)
	case corev1.ScopeSelectorOpNotIn:
		return !slices.Contains(scope.Values, class)
	case corev1.ScopeSelectorOpDoesNotExist:
		return class == ""
	}
	return class != ""
}

// bestEffort reports whether the Pod asks for no CPU or memory, and is limited in neither.
func bestEffort(pod *corev1.Pod) bool {
	asks := func(r corev1.ResourceRequirements) bool {
		return !r.Requests.Cpu().IsZero() || !r.Requests.Memory().IsZero() ||
			!r.Limits.Cpu().IsZero() || !r.Limits.Memory().IsZero()
	}
	if pod.Spec.Resources != nil && asks(*pod.Spec.Resources) {
		return false
	}
	return !slices.ContainsFunc(slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers),
		func(c corev1.Container) bool { return asks(c.Resources) })
}

func looksAcrossNamespaces(pod *corev1.Pod) bool {
	affinity := ptr.Deref(pod.Spec.Affinity, corev1.Affinity{})
	near := ptr.Deref(affinity.PodAffinity, corev1.PodAffinity{})
	apart := ptr.Deref(affinity.PodAntiAffinity, corev1.PodAntiAffinity{})
	terms := slices.Concat(near.RequiredDuringSchedulingIgnoredDuringExecution, apart.RequiredDuringSchedulingIgnoredDuringExecution)
	for _, preferred := range slices.Concat(
		near.PreferredDuringSchedulingIgnoredDuringExecution, apart.PreferredDuringSchedulingIgnoredDuringExecution) {
		terms = append(terms, preferred.PodAffinityTerm)
	}
	return slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool {
		return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
	})
}
