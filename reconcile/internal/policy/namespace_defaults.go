package policy

import (
	"context"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// ServiceAccounts keeps a ServiceAccount called default in every namespace.
func ServiceAccounts(c *loop.Controller) loop.Reconciler {
	return inEveryNamespace(c, "default", func(ctx context.Context, place metav1.ObjectMeta, existing *corev1.ServiceAccount) (err error) {
		if existing == nil {
			_, err = c.Client().CoreV1().ServiceAccounts(place.Namespace).Create(ctx, &corev1.ServiceAccount{ObjectMeta: place}, metav1.CreateOptions{})
		}
		return err
	})
}

// RootCA publishes, in every namespace, the certificate by which Pods know the API server.
func RootCA(certificate []byte) func(*loop.Controller) loop.Reconciler {
	data := map[string]string{corev1.ServiceAccountRootCAKey: string(certificate)}
	return func(c *loop.Controller) loop.Reconciler {
		return inEveryNamespace(c, "kube-root-ca.crt", func(ctx context.Context, place metav1.ObjectMeta, existing *corev1.ConfigMap) (err error) {
			switch {
			case len(certificate) == 0:
			case existing == nil:
				place.Annotations = map[string]string{"kubernetes.io/description": "The certificate authority that signed the API server's certificate."}
				_, err = c.Client().CoreV1().ConfigMaps(place.Namespace).Create(ctx, &corev1.ConfigMap{ObjectMeta: place, Data: data}, metav1.CreateOptions{})
			case !maps.Equal(existing.Data, data):
				existing = existing.DeepCopy()
				existing.Data = data
				_, err = c.Client().CoreV1().ConfigMaps(place.Namespace).Update(ctx, existing, metav1.UpdateOptions{})
			}
			return err
		})
	}
}

// inEveryNamespace calls ensure for each living namespace, with the object of this name there, or nil.
func inEveryNamespace[T loop.Object](c *loop.Controller, name string, ensure func(context.Context, metav1.ObjectMeta, T) error) loop.Reconciler {
	namespaces := loop.Watch(c, loop.Self[*corev1.Namespace])
	named := loop.WatchNamed(c, name, func(obj T) []loop.Key { return []loop.Key{{Name: obj.GetNamespace()}} })
	return func(ctx context.Context, key loop.Key) error {
		if namespace, ok := namespaces.Get(key); !ok || objects.Deleting(namespace) {
			return nil
		}
		existing, _ := named.Get(loop.Key{Namespace: key.Name, Name: name})
		err := ensure(ctx, metav1.ObjectMeta{Namespace: key.Name, Name: name}, existing)
		if apierrors.IsAlreadyExists(err) {
			return nil // The cache will hear of it.
		}
		return err
	}
}
