package objects

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/storage/ephemeral"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// ClaimOf returns the PersistentVolumeClaim behind one of a Pod's volumes, if it has one. An ephemeral volume's
// is named after the Pod.
func ClaimOf(pod *corev1.Pod, volume *corev1.Volume) (_ loop.Key, ok bool) {
	switch {
	case volume.PersistentVolumeClaim != nil:
		return loop.Key{Namespace: pod.Namespace, Name: volume.PersistentVolumeClaim.ClaimName}, true
	case volume.Ephemeral != nil:
		return loop.Key{Namespace: pod.Namespace, Name: ephemeral.VolumeClaimName(pod, volume)}, true
	}
	return loop.Key{}, false
}

// ClaimsOf returns all of a Pod's claims.
func ClaimsOf(pod *corev1.Pod) (claims []loop.Key) {
	for i := range pod.Spec.Volumes {
		if key, ok := ClaimOf(pod, &pod.Spec.Volumes[i]); ok {
			claims = append(claims, key)
		}
	}
	return claims
}

// SetPodCondition changes a copy of a Pod that is about to be written.
func SetPodCondition(by *loop.Controller, pod *corev1.Pod, kind corev1.PodConditionType, status corev1.ConditionStatus, reason, message string) {
	i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	if i < 0 {
		i = len(pod.Status.Conditions)
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: kind})
	}
	c := &pod.Status.Conditions[i]
	if c.Status != status {
		c.LastTransitionTime = by.Clock().Stamp()
	}
	c.Status, c.Reason, c.Message, c.ObservedGeneration = status, reason, message, pod.Generation
}

// Disrupt deletes a Pod for a reason that is not its own fault. It says so in the Pod's status first, which is
// how a Job's failure policy can tell.
func Disrupt(ctx context.Context, c *loop.Controller, cache loop.Informer[*corev1.Pod], pod *corev1.Pod, reason, message string) error {
	client := c.Client().CoreV1().Pods(pod.Namespace)
	pod = pod.DeepCopy()
	SetPodCondition(c, pod, corev1.DisruptionTarget, corev1.ConditionTrue, reason, message)
	if _, err := client.UpdateStatus(ctx, pod, metav1.UpdateOptions{}); err != nil {
		return IgnoreGone(err)
	}
	return Delete(ctx, cache, client.Delete, pod)
}
