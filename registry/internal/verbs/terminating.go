package verbs

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// mark gives an object its deletionTimestamp if it has to stay for now, and reports whether it does.
// Marking is all that the server does. Whoever put a finalizer there sees the mark, cleans up, and takes it off.
func mark(obj kinds.Object, options *metav1.DeleteOptions) (stays bool) {
	fresh := obj.GetDeletionTimestamp() == nil
	switch obj := obj.(type) {
	case *corev1.Pod:
		return markPod(obj, options.GracePeriodSeconds)
	case *corev1.Namespace:
		if fresh {
			obj.DeletionTimestamp, obj.Status.Phase = new(now()), corev1.NamespaceTerminating
		}
		return !removable(obj)
	case *apiextensionsv1.CustomResourceDefinition:
		if fresh {
			markDefinition(obj)
		}
		return !removable(obj)
	}
	if len(obj.GetFinalizers()) == 0 {
		return false
	}
	if fresh {
		setDeadline(obj, now().Time, 0)
	}
	return true
}

// removable reports whether an object that is marked has nothing left to wait for.
func removable(obj kinds.Object) bool {
	if namespace, ok := obj.(*corev1.Namespace); ok && len(namespace.Spec.Finalizers) > 0 {
		return false
	}
	return len(obj.GetFinalizers()) == 0 && ptr.Deref(obj.GetDeletionGracePeriodSeconds(), 0) == 0
}

func setDeadline(obj kinds.Object, asked time.Time, grace int64) {
	if obj.GetDeletionTimestamp() == nil && obj.GetGeneration() > 0 {
		obj.SetGeneration(obj.GetGeneration() + 1) // Controllers that look only at new generations must see this.
	}
	obj.SetDeletionTimestamp(&metav1.Time{Time: asked.Add(time.Duration(grace) * time.Second)})
	obj.SetDeletionGracePeriodSeconds(&grace)
}

// markPod gives a Pod's containers time to stop. Its node then deletes it again, with no grace period.
func markPod(pod *corev1.Pod, asked *int64) (stays bool) {
	grace := ptr.Deref(asked, ptr.Deref(pod.Spec.TerminationGracePeriodSeconds, 0))
	if grace < 0 {
		grace = 1
	}
	if pod.DeletionTimestamp == nil {
		if pod.Spec.NodeName == "" || finished(pod) {
			grace = 0
		}
		setDeadline(pod, now().Time, grace)
		return true
	}
	// A second delete can only shorten the wait.
	if given := ptr.Deref(pod.DeletionGracePeriodSeconds, 0); asked != nil && grace < given {
		setDeadline(pod, pod.DeletionTimestamp.Add(-time.Duration(given)*time.Second), grace)
		return true
	}
	return !removable(pod)
}

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// markDefinition keeps a CRD until its objects are gone, which could not be deleted without it.
func markDefinition(crd *apiextensionsv1.CustomResourceDefinition) {
	crd.DeletionTimestamp = new(now())
	if !slices.Contains(crd.Finalizers, apiextensionsv1.CustomResourceCleanupFinalizer) {
		crd.Finalizers = append(crd.Finalizers, apiextensionsv1.CustomResourceCleanupFinalizer)
	}
	apihelpers.SetCRDCondition(crd, apiextensionsv1.CustomResourceDefinitionCondition{
		Type: apiextensionsv1.Terminating, Status: apiextensionsv1.ConditionTrue, Reason: "InstanceDeletionPending",
		Message: "the definition is marked for deletion, and its objects will be deleted first",
	})
}

// setPropagation records what is to become of an object's dependents as a finalizer, which is an order to the
// garbage collector. Background deletion needs none: the collector notices when the owner has gone.
func setPropagation(kind *kinds.Kind, obj kinds.Object, options *metav1.DeleteOptions) {
	isOrder := func(finalizer string) bool {
		return finalizer == metav1.FinalizerOrphanDependents || finalizer == metav1.FinalizerDeleteDependents
	}
	policy := ptr.Deref(options.PropagationPolicy, "")
	switch orphan := options.OrphanDependents; { //nolint:staticcheck // Old clients still send it.
	case orphan != nil && *orphan:
		policy = metav1.DeletePropagationOrphan
	case orphan != nil, policy != "":
	case !kind.OrphanByDefault, slices.ContainsFunc(obj.GetFinalizers(), isOrder):
		return
	case obj.GetDeletionTimestamp() == nil:
		policy = metav1.DeletePropagationOrphan
	}
	order := map[metav1.DeletionPropagation]string{
		metav1.DeletePropagationOrphan:     metav1.FinalizerOrphanDependents,
		metav1.DeletePropagationForeground: metav1.FinalizerDeleteDependents,
	}[policy]
	finalizers := slices.DeleteFunc(slices.Clone(obj.GetFinalizers()), func(f string) bool { return isOrder(f) && f != order })
	if order != "" && !slices.Contains(finalizers, order) {
		finalizers = append(finalizers, order)
	}
	if !slices.Equal(finalizers, obj.GetFinalizers()) {
		obj.SetFinalizers(finalizers)
	}
}
