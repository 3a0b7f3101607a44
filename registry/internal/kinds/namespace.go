package kinds

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
)

func namespaceKind() *Kind {
	return Definition[*corev1.Namespace]{
		Version: corev1.SchemeGroupVersion, Resource: "namespaces", ShortNames: []string{"ns"}, ClusterWide: true,
		Verbs:         []string{"create", "delete", "get", "list", "patch", "update", "watch"},
		ReturnDeleted: true,
		Name:          apivalidation.NameIsDNSLabel,
		Default:       defaultNamespace,
		Prepare:       prepareNamespace,
		Validate:      validateNamespace,
		Status:        &Part[*corev1.Namespace]{Validate: validateNamespacePhase},
		Parts: map[string]Part[*corev1.Namespace]{"finalize": {
			Prepare: func(ns, old *corev1.Namespace) { ns.Status = old.Status },
			Validate: func(at place, ns, _ *corev1.Namespace) {
				for at, finalizer := range each(at.child("spec", "finalizers"), ns.Spec.Finalizers) {
					at.needs(string(*finalizer), labelKey, finalizerName)
				}
			},
			Ignores: []string{"status"},
		}},
		Deletion: Deletion{
			Begin:   terminateNamespace,
			Pending: func(ns Object) bool { return len(ns.(*corev1.Namespace).Spec.Finalizers) > 0 },
		},
		Fields:  func(ns *corev1.Namespace) fields.Set { return fields.Set{"status.phase": string(ns.Status.Phase)} },
		Columns: []string{"Name", "Status", "Age"},
		Cells:   func(ns *corev1.Namespace) []any { return []any{ns.Name, ns.Status.Phase, age(ns)} },
	}.Kind()
}

// defaultNamespace repeats the name in a label, so that a label selector can pick a namespace by name.
func defaultNamespace(ns *corev1.Namespace) {
	if ns.Name != "" {
		metav1.SetMetaDataLabel(&ns.ObjectMeta, corev1.LabelMetadataName, ns.Name)
	}
	fill(&ns.Status.Phase, corev1.NamespaceActive)
}

// prepareNamespace adds the finalizer that holds a deleted namespace until it has been emptied.
// Only a write to /finalize takes it away.
func prepareNamespace(ns, old *corev1.Namespace) {
	defaultNamespace(ns) // The name may have been generated since.
	if old != nil {
		ns.Spec.Finalizers = old.Spec.Finalizers
	} else if !slices.Contains(ns.Spec.Finalizers, corev1.FinalizerKubernetes) {
		ns.Spec.Finalizers = append(ns.Spec.Finalizers, corev1.FinalizerKubernetes)
	}
}

func terminateNamespace(obj Object, options *metav1.DeleteOptions) {
	ns := obj.(*corev1.Namespace)
	ns.Status.Phase = corev1.NamespaceTerminating
	// For any other kind, orphanDependents=false means in the background.
	if orphan := options.OrphanDependents; orphan != nil && !*orphan { //nolint:staticcheck // Old clients still send it.
		ns.Finalizers = append(ns.Finalizers, metav1.FinalizerDeleteDependents)
	}
}

func validateNamespace(at place, ns *corev1.Namespace) {
	for _, finalizer := range ns.Spec.Finalizers {
		at.child("spec", "finalizers").is(string(finalizer), labelKey)
		at.child("spec", "finalizers").is(string(finalizer), finalizerName)
	}
}

// finalizerName keeps the names without a domain for Kubernetes itself.
func finalizerName(name string) []string {
	standard := []string{string(corev1.FinalizerKubernetes), metav1.FinalizerOrphanDependents, metav1.FinalizerDeleteDependents}
	if strings.Contains(name, "/") || slices.Contains(standard, name) {
		return nil
	}
	return []string{"name is neither a standard finalizer name nor is it fully qualified"}
}

func validateNamespacePhase(at place, ns, _ *corev1.Namespace) {
	want := corev1.NamespaceActive
	if ns.DeletionTimestamp != nil {
		want = corev1.NamespaceTerminating
	}
	if ns.Status.Phase != want {
		at.child("status", "Phase").invalidf(ns.Status.Phase, "must be %s, to agree with `deletionTimestamp`", want)
	}
}

// RequestNamespace returns the namespace that admission takes a request to be in. A Namespace is in itself.
func (k *Kind) RequestNamespace(namespace, name string) string {
	if k.GroupResource() == corev1.Resource("namespaces") {
		return name
	}
	return namespace
}
