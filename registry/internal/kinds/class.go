package kinds

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
)

// A Pod names these classes, and admission copies what they say into it.

func priorityClassKind() *Kind {
	type class = schedulingv1.PriorityClass
	return Definition[*class]{
		Version: schedulingv1.SchemeGroupVersion, Resource: "priorityclasses", ShortNames: []string{"pc"}, ClusterWide: true,
		Default:        func(c *class) { fillNil(&c.PreemptionPolicy, corev1.PreemptLowerPriority) },
		Generation:     func(_, _ *class) bool { return false },
		ValidateCreate: validatePriorityClass,
		ValidateUpdate: func(at place, c, old *class) {
			at.child("value").frozen(c.Value, old.Value)
			at.child("preemptionPolicy").immutable(c.PreemptionPolicy, old.PreemptionPolicy)
		},
		Columns: []string{"Name", "Value", "Global-Default", "Age", "PreemptionPolicy"},
		Cells:   func(c *class) []any { return []any{c.Name, c.Value, c.GlobalDefault, age(c), *c.PreemptionPolicy} },
	}.Kind()
}

// validatePriorityClass keeps the highest priorities for the Pods that the cluster itself needs.
func validatePriorityClass(at place, c *schedulingv1.PriorityClass) {
	const highestForUsers = 1_000_000_000
	if c.Name != "system-cluster-critical" && c.Name != "system-node-critical" {
		at.child("metadata", "name").forbiddenIf(strings.HasPrefix(c.Name, "system-"), "the prefix 'system-' is reserved")
		at.child("value").forbiddenIf(c.Value > highestForUsers, "may be at most 1000000000")
	}
	needsOneOf(at.child("preemptionPolicy"), *c.PreemptionPolicy, corev1.PreemptLowerPriority, corev1.PreemptNever)
}

func runtimeClassKind() *Kind {
	type class = nodev1.RuntimeClass
	return Definition[*class]{
		Version: nodev1.SchemeGroupVersion, Resource: "runtimeclasses", ClusterWide: true, CreateOnUpdate: true, NeedResourceVersion: true,
		PlainFinalizers: true,
		Validate:        validateRuntimeClass,
		ValidateUpdate:  func(at place, c, old *class) { at.child("handler").immutable(c.Handler, old.Handler) },
		Columns:         []string{"Name", "Handler", "Age"},
		Cells:           func(c *class) []any { return []any{c.Name, c.Handler, age(c)} },
	}.Kind()
}

func validateRuntimeClass(at place, c *nodev1.RuntimeClass) {
	at.child("handler").is(c.Handler, dnsLabel)
	validateRequirements(at.child("overhead"), &corev1.ResourceRequirements{Limits: orEmpty(c.Overhead).PodFixed}, place.containerResourceName)
	at, scheduling := at.child("scheduling"), orEmpty(c.Scheduling)
	at.child("nodeSelector").labels(scheduling.NodeSelector)
	for key := range scheduling.NodeSelector {
		at.child("nodeSelector").warnOfNodeLabel(key)
	}
	validateTolerations(at.child("tolerations", "tolerations"), scheduling.Tolerations) // Kubernetes, too, says it twice.
	allUnique(at.child("tolerations"), mapped(scheduling.Tolerations, timeless))
}
