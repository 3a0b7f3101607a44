package kinds

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// A workload is a template for Pods, and a selector by which its controller finds them again.

// validateSelector checks that a workload would recognise its own Pods. If not, its controller would make them for ever.
// It reports whether the selector can be read, without which Kubernetes does not look at the template.
func validateSelector(spec place, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) bool {
	readable := validateGivenSelector(spec, selector, template)
	if !readable {
		spec.child("selector").invalid(selector, "invalid label selector")
	}
	return readable
}

// validateGivenSelector reports whether the selector can be read. One that is absent can, and matches nothing.
func validateGivenSelector(spec place, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) bool {
	if selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		spec.child("selector").invalid(selector, "may not be empty, which would select every Pod")
	}
	spec.child("selector").selector(selector)
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	if err == nil {
		validateMatch(spec, parsed, template)
	}
	return err == nil
}

func validateMatch(spec place, selector labels.Selector, template *corev1.PodTemplateSpec) {
	if !selector.Matches(labels.Set(template.Labels)) {
		spec.child("template", "metadata", "labels").invalid(template.Labels, "`selector` does not match template `labels`")
	}
}

// validateLastingTemplate checks the template of a workload whose Pods are never meant to finish.
func validateLastingTemplate(at place, template *corev1.PodTemplateSpec) {
	validateTemplate(at, template)
	oneOf(at.child("spec", "restartPolicy"), template.Spec.RestartPolicy, corev1.RestartPolicyAlways)
	at.child("spec", "activeDeadlineSeconds").forbiddenIf(template.Spec.ActiveDeadlineSeconds != nil, "is only for Pods that finish")
}

// validateWorkloadUpdate holds a spec to its rows. Warnings are repeated only to whoever changes the spec.
func validateWorkloadUpdate[T Object](at place, obj, old T) {
	at.child("spec").checkChange(structField(obj, "Spec").Addr().Interface(), structField(old, "Spec").Addr().Interface())
	hushUnlessNew(at, obj, old)
}

func hushUnlessNew[T Object](at place, obj, old T) {
	if obj.GetGeneration() == old.GetGeneration() {
		at.hush()
	}
}

// validateCollisions keeps a controller from going back to a name for a revision that it has found to be taken.
func validateCollisions(status place, count, old *int32) {
	at := status.child("collisionCount")
	if notNegative(at, count); old != nil && (count == nil || *count < *old) {
		at.invalid(ptr.Deref(count, 0), "cannot be decremented")
	}
}

// tally is one of the counts in a workload's status, with its field's name.
type tally struct {
	name string
	n    int32
}

// validateTallies checks the counts in a status: none is negative, and no part is larger than the whole.
func validateTallies(status place, whole tally, parts ...tally) {
	notNegative(status.child(whole.name), &whole.n)
	for _, part := range parts {
		notNegative(status.child(part.name), &part.n)
		if part.n > whole.n {
			status.child(part.name).invalidf(part.n, "cannot be greater than status.%s", whole.name)
		}
	}
}

// validateReplicaCounts checks what the statuses of replicated workloads have in common.
func validateReplicaCounts(status place, observedGeneration int64, replicas, ready, available int32, more ...tally) {
	notNegative(status.child("observedGeneration"), &observedGeneration)
	validateTallies(status, tally{"replicas", replicas}, append(more, tally{"readyReplicas", ready}, tally{"availableReplicas", available})...)
	if available > ready {
		status.child("availableReplicas").invalid(available, "cannot be greater than readyReplicas")
	}
}

var workloadWide = []string{"Containers", "Images", "Selector"}

func workloadColumns(names ...string) []string { return slices.Concat(names, workloadWide) }

func containersCell(template *corev1.PodTemplateSpec) string {
	return commas(mapped(template.Spec.Containers, func(c corev1.Container) string { return c.Name }))
}

func imagesCell(template *corev1.PodTemplateSpec) string {
	return commas(mapped(template.Spec.Containers, func(c corev1.Container) string { return c.Image }))
}

func podTemplateKind() *Kind {
	return Definition[*corev1.PodTemplate]{
		Version: corev1.SchemeGroupVersion, Resource: "podtemplates", ReturnDeleted: true, namedOnce: true,
		Default:        func(t *corev1.PodTemplate) { defaultPodSpec(&t.Template.Spec) },
		Prepare:        dropGated[*corev1.PodTemplate],
		ValidateUpdate: hushUnlessNew[*corev1.PodTemplate],
		Generation:     func(t, old *corev1.PodTemplate) bool { return !same(&t.Template, &old.Template) },
		Validate:       func(at place, t *corev1.PodTemplate) { validateTemplate(at.child("template"), &t.Template) },
		Columns:        []string{"Name", "Containers", "Images", "Pod Labels"},
		Cells: func(t *corev1.PodTemplate) []any {
			return []any{t.Name, containersCell(&t.Template), imagesCell(&t.Template), labels.FormatLabels(t.Template.Labels)}
		},
	}.Kind()
}
