package admission

import (
	"context"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// namespaceLifecycle keeps objects out of a namespace that is missing or is being emptied. To etcd a
// namespace is only a part of a key, so nothing else would.
func namespaceLifecycle(c Config) plugin {
	namespaces := decoded.NewSet[*corev1.Namespace](c.Store)
	permanent := []string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic}
	return func(ctx context.Context, r *Request) error {
		if r.Operation == admissionv1.Delete {
			if _, is := r.Old.(*corev1.Namespace); is && slices.Contains(permanent, r.Name) {
				return r.forbidden("this namespace may not be deleted")
			}
			return nil
		}
		// The answer to an access review must not give away which namespaces exist.
		if !r.Kind.Namespaced || r.Kind.Resource == "localsubjectaccessreviews" {
			return nil
		}
		namespace, err := namespaces.Find(ctx, "", r.Namespace)
		if err != nil || r.Operation != admissionv1.Create {
			return err
		}
		return checkNotTerminating(r, namespace)
	}
}

// Namespace returns the namespace that a new object must not outlive, or nil.
func (c *Chain) Namespace(r *Request) *kinds.Parent {
	if !r.Kind.Namespaced || !c.guardsNamespaces {
		return nil
	}
	kind := kinds.For[*corev1.Namespace]()
	return &kinds.Parent{Kind: kind, Name: r.Namespace, Check: func(namespace kinds.Object, _ string) error {
		if namespace == nil {
			return apierrors.NewNotFound(kind.GroupResource(), r.Namespace)
		}
		return checkNotTerminating(r, namespace.(*corev1.Namespace))
	}}
}

func checkNotTerminating(r *Request, namespace *corev1.Namespace) error {
	if namespace.Status.Phase != corev1.NamespaceTerminating {
		return nil
	}
	refusal := r.forbidden("unable to create new content in namespace %s because it is being terminated", r.Namespace)
	refusal.ErrStatus.Details.Causes = []metav1.StatusCause{{ // It tells controllers not to try again.
		Type: corev1.NamespaceTerminatingCause, Field: "metadata.namespace",
		Message: fmt.Sprintf("namespace %s is being terminated", r.Namespace),
	}}
	return refusal
}
