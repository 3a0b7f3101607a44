package volumes

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

const attributesProtection = "kubernetes.io/vac-protection"

// AttributesProtection lets a deleted VolumeAttributesClass go once no volume or claim names it.
func AttributesProtection(c *loop.Controller) loop.Reconciler {
	classes := loop.Watch(c, loop.Self[*storagev1.VolumeAttributesClass])
	volumes := usersOf(c, func(v *corev1.PersistentVolume) []*string { return []*string{v.Spec.VolumeAttributesClassName} })
	claims := usersOf(c, func(claim *corev1.PersistentVolumeClaim) []*string {
		names := []*string{claim.Spec.VolumeAttributesClassName, claim.Status.CurrentVolumeAttributesClassName}
		if change := claim.Status.ModifyVolumeStatus; change != nil {
			names = append(names, &change.TargetVolumeAttributesClassName)
		}
		return names
	})
	return func(ctx context.Context, key loop.Key) error {
		class, ok := classes.Get(key)
		if !ok || !objects.Deleting(class) || !slices.Contains(class.Finalizers, attributesProtection) ||
			len(volumes(key.Name))+len(claims(key.Name)) > 0 {
			return nil
		}
		class = class.DeepCopy()
		class.Finalizers = objects.Without(class.Finalizers, attributesProtection)
		_, err := c.Client().StorageV1().VolumeAttributesClasses().Update(ctx, class, metav1.UpdateOptions{})
		return objects.IgnoreGone(err)
	}
}

// usersOf watches the objects that name classes, and indexes them by those names.
func usersOf[T loop.Object](c *loop.Controller, named func(T) []*string) func(class string) []T {
	names := func(obj T) (names []string) {
		for _, name := range named(obj) {
			if name != nil && *name != "" {
				names = append(names, *name)
			}
		}
		return names
	}
	return loop.Watch(c, func(obj T) (keys []loop.Key) {
		for _, name := range names(obj) {
			keys = append(keys, loop.Key{Name: name})
		}
		return keys
	}).Index(names)
}
