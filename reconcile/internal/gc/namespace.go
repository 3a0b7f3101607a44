package gc

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// Namespaces empties each namespace that is being deleted, and then takes off the finalizer that holds it.
func Namespaces(c *loop.Controller) loop.Reconciler {
	r := namespaces{c, loop.Watch(c, loop.Self[*corev1.Namespace])}
	loop.WatchChanges(c, func(old, now *corev1.Pod) []loop.Key {
		if now != nil {
			return nil
		}
		return []loop.Key{{Name: old.Namespace}}
	})
	return r.reconcile
}

type namespaces struct {
	*loop.Controller
	cache loop.Informer[*corev1.Namespace]
}

// contents is what one pass over a namespace found.
type contents struct {
	resources, finalizers map[string]int // how many objects of each, and with each
	deleted               bool           // the pass deleted some, so it does not know what is left
	undiscovered, failed  error
}

func (r namespaces) reconcile(ctx context.Context, key loop.Key) error {
	namespace, ok := r.cache.Get(key)
	if !ok || !objects.Deleting(namespace) || !slices.Contains(namespace.Spec.Finalizers, corev1.FinalizerKubernetes) {
		return nil
	}
	// If the cache were behind, this could be a new namespace of the same name.
	client := r.Client().CoreV1().Namespaces()
	live, err := client.Get(ctx, key.Name, metav1.GetOptions{})
	if err != nil || !objects.Deleting(live) {
		return objects.IgnoreGone(err)
	}

	found := r.empty(ctx, key.Name)
	problem := errors.Join(found.undiscovered, found.failed)
	if found.deleted && problem == nil {
		r.Wake(ctx, key)
		return nil
	}
	if conditions := found.conditions(live.Status.Conditions, r.Clock().Stamp()); !equality.Semantic.DeepEqual(conditions, live.Status.Conditions) {
		live.Status.Conditions = conditions
		if live, err = client.UpdateStatus(ctx, live, metav1.UpdateOptions{}); err != nil {
			return objects.IgnoreGone(err)
		}
	}
	if len(found.resources) > 0 || problem != nil {
		// Only Pods are watched. For the rest we look again, less often as time passes.
		r.Poll(key, min(100*time.Millisecond+r.Clock().Since(live.DeletionTimestamp.Time).Abs()/10, 5*time.Second))
		return nil
	}
	live.Spec.Finalizers = objects.Without(live.Spec.Finalizers, corev1.FinalizerKubernetes)
	return objects.UpdateStatus(ctx, r.cache, client.Finalize, live)
}

// empty deletes the Pods, and once they are gone everything else, so that no Pod outlives its NetworkPolicy.
func (r namespaces) empty(ctx context.Context, namespace string) *contents {
	found := &contents{resources: map[string]int{}, finalizers: map[string]int{}}
	pods := corev1.SchemeGroupVersion.WithResource("pods")
	if found.failed = r.deleteAll(ctx, namespace, servedKind{resource: pods}, found); len(found.resources) > 0 || found.failed != nil {
		return found
	}
	var kinds []servedKind
	kinds, found.undiscovered = discoverKinds(ctx, r.Controller)
	slices.SortFunc(kinds, func(a, b servedKind) int { return strings.Compare(a.kind.String(), b.kind.String()) })
	for _, kind := range objects.Where(kinds, func(kind servedKind) bool { return kind.namespaced }) {
		found.failed = errors.Join(found.failed, objects.IgnoreGone(r.deleteAll(ctx, namespace, kind, found)))
	}
	return found
}

func (r namespaces) deleteAll(ctx context.Context, namespace string, kind servedKind, found *contents) error {
	client := r.Metadata().Resource(kind.resource).Namespace(namespace)
	list, err := client.List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	r.Rest(loop.Key{Name: namespace}, listingCost*len(list.Items))
	for _, obj := range list.Items {
		found.resources[kind.resource.Resource+"."+kind.resource.Group]++
		for _, finalizer := range obj.Finalizers {
			found.finalizers[finalizer]++
		}
	}
	if !slices.ContainsFunc(list.Items, func(obj metav1.PartialObjectMetadata) bool { return !objects.Deleting(&obj) }) {
		return nil
	}
	found.deleted = true
	return client.DeleteCollection(ctx, metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationBackground)}, metav1.ListOptions{})
}

// conditions explain, to someone whose namespace is stuck, what it is waiting for.
func (c *contents) conditions(before []corev1.NamespaceCondition, now metav1.Time) (after []corev1.NamespaceCondition) {
	add := func(kind corev1.NamespaceConditionType, trouble, reason, okReason, okMessage string) {
		next := corev1.NamespaceCondition{Type: kind, Status: corev1.ConditionTrue, Reason: reason, Message: trouble, LastTransitionTime: now}
		if trouble == "" {
			next.Status, next.Reason, next.Message = corev1.ConditionFalse, okReason, okMessage
		}
		for _, old := range before {
			if old.Type == kind && old.Status == next.Status {
				next.LastTransitionTime = old.LastTransitionTime
				if kind == corev1.NamespaceDeletionContentFailure {
					next = old // An error may read differently each time, and a new status would wake us at once.
				}
			}
		}
		after = append(after, next)
	}
	add(corev1.NamespaceDeletionDiscoveryFailure, describeError("Discovery failed for some groups: ", c.undiscovered),
		"DiscoveryFailed", "ResourcesDiscovered", "All resources successfully discovered")
	add(corev1.NamespaceDeletionGVParsingFailure, "", "", "ParsedGroupVersions", "All legacy kube types successfully parsed")
	add(corev1.NamespaceDeletionContentFailure, describeError("Failed to delete all resource types: ", c.failed),
		"ContentDeletionFailed", "ContentDeleted", "All content successfully deleted, may be waiting on finalization")
	add(corev1.NamespaceContentRemaining, describeCounts("Some resources are remaining: ", "%s has %d resource instances", c.resources),
		"SomeResourcesRemain", "ContentRemoved", "All content successfully removed")
	add(corev1.NamespaceFinalizersRemaining, describeCounts("Some content in the namespace has finalizers remaining: ", "%s in %d resource instances", c.finalizers),
		"SomeFinalizersRemain", "ContentHasNoFinalizers", "All content-preserving finalizers finished")
	return after
}

func describeError(opening string, err error) string {
	if err == nil {
		return ""
	}
	return opening + strings.ReplaceAll(err.Error(), "\n", "; ")
}

func describeCounts(opening, format string, counts map[string]int) string {
	if len(counts) == 0 {
		return ""
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprintf(format, name, counts[name]))
	}
	return opening + strings.Join(parts, ", ")
}
