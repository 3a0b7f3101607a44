package objects

import (
	"maps"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// Deleting is true of an object that has been deleted, and waits for a finalizer or its grace period.
func Deleting(obj metav1.Object) bool { return obj.GetDeletionTimestamp() != nil }

// kindOf returns the kind of a built-in object, whose own TypeMeta is empty once it is decoded.
func kindOf(obj loop.Object) schema.GroupVersionKind {
	kinds, _, _ := scheme.Scheme.ObjectKinds(obj)
	return kinds[0]
}

// ResourceOf returns the resource of a built-in object.
func ResourceOf(obj loop.Object) schema.GroupVersionResource {
	resource, _ := meta.UnsafeGuessKindToResource(kindOf(obj))
	return resource
}

// Merged returns a new map of labels or annotations, in which later values win.
func Merged(sets ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

// OwnerRef is what a child holds to say that this is its controller.
func OwnerRef(owner loop.Object) metav1.OwnerReference {
	return *metav1.NewControllerRef(owner, kindOf(owner))
}

// WithoutOwner returns the references to an object's other owners.
func WithoutOwner(obj metav1.Object, owner types.UID) []metav1.OwnerReference {
	return Where(obj.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.UID != owner })
}

// Seconds reads a field that counts them. It stops at a century, since a Duration overflows at three.
func Seconds[N int32 | int64](n N) time.Duration {
	return time.Duration(min(int64(n), 100*365*24*60*60)) * time.Second
}

// Reference points at a built-in object from a field of another.
func Reference(obj loop.Object) *corev1.ObjectReference {
	version, kind := kindOf(obj).ToAPIVersionAndKind()
	return &corev1.ObjectReference{
		APIVersion: version, Kind: kind,
		Namespace: obj.GetNamespace(), Name: obj.GetName(), UID: obj.GetUID(), ResourceVersion: obj.GetResourceVersion(),
	}
}
