package workloads

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

func (w row) podName(ordinal int) string { return fmt.Sprintf("%s-%d", w.Name, ordinal) }

func (w row) claimKey(template string, ordinal int) loop.Key {
	return loop.Key{Namespace: w.Namespace, Name: template + "-" + w.podName(ordinal)}
}

// byOrdinal leaves out the Pods whose names are not the set's.
func byOrdinal(set *appsv1.StatefulSet, pods []*corev1.Pod) map[int]*corev1.Pod {
	numbered := map[int]*corev1.Pod{}
	for _, pod := range pods {
		if ordinal, ok := ordinalOf(set, pod); ok {
			numbered[ordinal] = pod
		}
	}
	return numbered
}

func ordinalOf(set *appsv1.StatefulSet, pod *corev1.Pod) (_ int, ok bool) {
	suffix, ours := strings.CutPrefix(pod.Name, set.Name+"-")
	ordinal, err := strconv.Atoi(suffix)
	return ordinal, ours && err == nil && ordinal >= 0 && strconv.Itoa(ordinal) == suffix
}

// createPod gives the Pod the name, host name and claims that every Pod of this ordinal has had.
func (r statefulSets) createPod(ctx context.Context, w row, ordinal int) (err error) {
	revision := w.revisionFor(ordinal)
	pod := newPod(w.StatefulSet, templateOf(revision))
	pod.Name = w.podName(ordinal)
	pod.Spec.Hostname, pod.Spec.Subdomain = pod.Name, w.Spec.ServiceName
	pod.Labels[appsv1.StatefulSetPodNameLabel] = pod.Name
	pod.Labels[appsv1.PodIndexLabel] = strconv.Itoa(ordinal)
	pod.Labels[appsv1.StatefulSetRevisionLabel] = revision.Name
	defer func() { r.announce(ctx, w, "Create", pod.Name, err) }()

	for _, template := range slices.Backward(w.Spec.VolumeClaimTemplates) {
		if err := r.createClaim(ctx, w, template.DeepCopy(), ordinal); err != nil {
			return err
		}
		source := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: w.claimKey(template.Name, ordinal).Name}
		others := objects.Where(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name != template.Name })
		pod.Spec.Volumes = slices.Insert(others, 0, corev1.Volume{Name: template.Name, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: source}})
	}
	_, err = objects.Create(ctx, r.children, r.Client().CoreV1().Pods(pod.Namespace).Create, pod)
	return err
}

func (r statefulSets) createClaim(ctx context.Context, w row, claim *corev1.PersistentVolumeClaim, ordinal int) error {
	key := w.claimKey(claim.Name, ordinal)
	if existing, ok := r.claims.Get(key); ok {
		// A claim that the last Pod of this name took with it is about to go, and the new Pod must not get it.
		if objects.Deleting(existing) || slices.ContainsFunc(existing.OwnerReferences, w.isPod(ordinal)) {
			return apierrors.NewConflict(corev1.Resource("persistentvolumeclaims"), key.Name, errors.New("it is being deleted"))
		}
		return nil
	}
	claim.Namespace, claim.Name = key.Namespace, key.Name
	claim.Labels = objects.Merged(claim.Labels, w.Spec.Selector.MatchLabels)
	claim.OwnerReferences = w.claimOwners(claim, ordinal)
	_, err := objects.Create(ctx, r.claims, r.Client().CoreV1().PersistentVolumeClaims(key.Namespace).Create, claim)
	if err == nil {
		r.Event(ctx, w.StatefulSet, "SuccessfulCreate", "create Claim %s Pod %s in StatefulSet %s success", key.Name, w.podName(ordinal), w.Name)
	}
	return err
}

// tendClaims applies the retention policy to the claims of a Pod that has been reached. One that has not started gets
// again any that it has lost.
func (r statefulSets) tendClaims(ctx context.Context, w row, ordinal int, reached bool) (err error) {
	pod := w.pods[ordinal]
	for _, template := range w.Spec.VolumeClaimTemplates {
		claim, ok := r.claims.Get(w.claimKey(template.Name, ordinal))
		if !ok && pod.Status.Phase == corev1.PodPending && !objects.Deleting(pod) && !w.condemned(ordinal) {
			err = r.createClaim(ctx, w, template.DeepCopy(), ordinal)
		} else if ok && reached && !equality.Semantic.DeepEqual(w.claimOwners(claim, ordinal), claim.OwnerReferences) {
			claim = claim.DeepCopy()
			claim.OwnerReferences = w.claimOwners(claim, ordinal)
			_, err = objects.Update(ctx, r.claims, r.Client().CoreV1().PersistentVolumeClaims(claim.Namespace).Update, claim)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// claimOwners is the whole of the retention policy. A claim has no owner, and so stays, unless it is to go
// with its Pod or its set. The garbage collector does the rest.
func (w row) claimOwners(claim *corev1.PersistentVolumeClaim, ordinal int) []metav1.OwnerReference {
	owners := slices.DeleteFunc(objects.WithoutOwner(claim, w.UID), w.isPod(ordinal))
	policy := ptr.Deref(w.Spec.PersistentVolumeClaimRetentionPolicy, appsv1.StatefulSetPersistentVolumeClaimRetentionPolicy{})
	switch {
	case slices.ContainsFunc(owners, func(ref metav1.OwnerReference) bool { return ptr.Deref(ref.Controller, false) }):
		// It is another controller's to keep or delete.
	case policy.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType && w.condemned(ordinal):
		return append(owners, objects.OwnerRef(w.pods[ordinal]))
	case policy.WhenDeleted == appsv1.DeletePersistentVolumeClaimRetentionPolicyType:
		return append(owners, objects.OwnerRef(w.StatefulSet))
	}
	return owners
}

func (w row) isPod(ordinal int) func(metav1.OwnerReference) bool {
	return func(ref metav1.OwnerReference) bool { return ref.Kind == "Pod" && ref.Name == w.podName(ordinal) }
}

func (r statefulSets) announce(ctx context.Context, w row, verb, pod string, err error) {
	if err != nil {
		r.Warn(ctx, w.StatefulSet, "Failed"+verb, "%s Pod %s in StatefulSet %s failed error: %v", strings.ToLower(verb), pod, w.Name, err)
		return
	}
	r.Event(ctx, w.StatefulSet, "Successful"+verb, "%s Pod %s in StatefulSet %s successful", strings.ToLower(verb), pod, w.Name)
}
