package volumes

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/ephemeral"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// Ephemeral makes a claim for each of a Pod's ephemeral volumes. The Pod owns the claim, so the two go together.
func Ephemeral(c *loop.Controller) loop.Reconciler {
	c.Component = "ephemeral_volume"
	pods := loop.Watch(c, func(pod *corev1.Pod) []loop.Key {
		if !slices.ContainsFunc(pod.Spec.Volumes, isEphemeral) {
			return nil
		}
		return loop.Self(pod)
	})
	claims := loop.Watch(c, loop.Owner[*corev1.PersistentVolumeClaim]("Pod"))
	return func(ctx context.Context, key loop.Key) (errs error) {
		pod, ok := pods.Get(key)
		if !ok || objects.Deleting(pod) {
			return nil
		}
		for _, volume := range objects.Where(pod.Spec.Volumes, isEphemeral) {
			var err error
			wanted := ephemeralClaim(pod, &volume)
			if claim, ok := claims.Get(loop.KeyOf(wanted)); !ok {
				_, err = objects.Create(ctx, claims, c.Client().CoreV1().PersistentVolumeClaims(pod.Namespace).Create, wanted)
			} else if foreign := ephemeral.VolumeIsForPod(pod, claim); foreign != nil {
				// Somebody else's data is not the Pod's to use, or to take with it.
				err = apierrors.NewForbidden(corev1.Resource("persistentvolumeclaims"), claim.Name, foreign)
			}
			if err != nil {
				c.Warn(ctx, pod, "FailedBinding", "ephemeral volume %s: %v", volume.Name, err)
			}
			errs = errors.Join(errs, err)
		}
		return errs
	}
}

func isEphemeral(volume corev1.Volume) bool {
	return volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil
}

func ephemeralClaim(pod *corev1.Pod, volume *corev1.Volume) *corev1.PersistentVolumeClaim {
	template := volume.Ephemeral.VolumeClaimTemplate.DeepCopy()
	return &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{
			Name:            ephemeral.VolumeClaimName(pod, volume),
			Namespace:       pod.Namespace,
			Labels:          template.Labels,
			Annotations:     template.Annotations,
			OwnerReferences: []metav1.OwnerReference{objects.OwnerRef(pod)},
		},
		Spec: template.Spec,
	}
}
