package admission

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	networkingv1beta1 "k8s.io/api/networking/v1beta1"
	storagev1 "k8s.io/api/storage/v1"
	storagehelper "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// defaultIngressClass fills in the class of an Ingress that names none.
func defaultIngressClass(c Config) plugin {
	classes := decoded.NewSet[*networkingv1.IngressClass](c.Store)
	return func(_ context.Context, r *Request) error {
		if ingress, is := created[*networkingv1.Ingress](r); is && ingress.Spec.IngressClassName == nil {
			if _, named := ingress.Annotations[networkingv1beta1.AnnotationIngressClass]; !named {
				ingress.Spec.IngressClassName = defaultClass(classes, networkingv1.AnnotationIsDefaultIngressClass)
			}
		}
		return nil
	}
}

// defaultStorageClass fills in the class of a claim that names none. An empty name is a choice: no class.
func defaultStorageClass(c Config) plugin {
	classes := decoded.NewSet[*storagev1.StorageClass](c.Store)
	return func(_ context.Context, r *Request) error {
		if claim, is := created[*corev1.PersistentVolumeClaim](r); is && !storagehelper.PersistentVolumeClaimHasClass(claim) {
			claim.Spec.StorageClassName = defaultClass(classes,
				"storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class")
		}
		return nil
	}
}

// defaultClass names the newest class that has one of the annotations, or returns nil.
func defaultClass[T kinds.Object](classes decoded.Set[T], annotations ...string) *string {
	var newest kinds.Object
	for _, class := range classes.List("") {
		marked := slices.ContainsFunc(annotations, func(key string) bool { return class.GetAnnotations()[key] == "true" })
		if marked && (newest == nil || class.GetCreationTimestamp().After(newest.GetCreationTimestamp().Time)) {
			newest = class
		}
	}
	if newest == nil {
		return nil
	}
	return new(newest.GetName())
}

// protectStorage adds the finalizer that keeps a claim, a volume or a class of attributes for as long as it is in use.
func protectStorage(_ context.Context, r *Request) error {
	var finalizer string
	if _, is := created[*corev1.PersistentVolumeClaim](r); is {
		finalizer = "kubernetes.io/pvc-protection"
	} else if _, is := created[*corev1.PersistentVolume](r); is {
		finalizer = "kubernetes.io/pv-protection"
	} else if _, is := created[*storagev1.VolumeAttributesClass](r); is {
		finalizer = "kubernetes.io/vac-protection"
	}
	if finalizer != "" && !slices.Contains(r.Object.GetFinalizers(), finalizer) {
		r.Object.SetFinalizers(append(r.Object.GetFinalizers(), finalizer))
	}
	return nil
}

// expandableClaim lets a claim grow only if its class allows that.
func expandableClaim(c Config) plugin {
	classes := decoded.NewSet[*storagev1.StorageClass](c.Store)
	return func(_ context.Context, r *Request) error {
		claim, _ := r.Object.(*corev1.PersistentVolumeClaim)
		old, _ := r.Old.(*corev1.PersistentVolumeClaim)
		if claim == nil || old == nil || claim.Spec.Resources.Requests.Storage().Cmp(*old.Spec.Resources.Requests.Storage()) <= 0 {
			return nil
		}
		if class, found := classes.Get("", storagehelper.GetPersistentVolumeClaimClass(old)); found && ptr.Deref(class.AllowVolumeExpansion, false) {
			return nil
		}
		return r.forbidden("only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize")
	}
}
