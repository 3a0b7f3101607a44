package volumes

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagehelper "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

const claimProtection = "kubernetes.io/pvc-protection"

// syncClaim takes one step. Each write wakes the claim for the next.
func (b *binder) syncClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if claim.DeletionTimestamp != nil {
		return b.releaseClaim(ctx, claim)
	}
	if class := b.defaultClass(); class != nil && claim.Spec.VolumeName == "" && !storagehelper.PersistentVolumeClaimHasClass(claim) {
		claim.Spec.StorageClassName = &class.Name
		return b.saveClaim(ctx, claim)
	}
	if claim.Spec.VolumeName == "" {
		return b.findVolume(ctx, claim)
	}

	status := claim.Status.DeepCopy()
	switch volume, ok := b.volumes.Get(loop.Key{Name: claim.Spec.VolumeName}); {
	case ok && boundTo(volume, claim):
		claim.Status.Phase, claim.Status.AccessModes = corev1.ClaimBound, volume.Spec.AccessModes
		if status.Phase != corev1.ClaimBound {
			claim.Status.Capacity = volume.Spec.Capacity
		}
	case metav1.HasAnnotation(claim.ObjectMeta, storagehelper.AnnBindCompleted):
		claim.Status.Phase = corev1.ClaimLost
	case ok:
		// The claim's author has chosen the volume, which must still be free and fit.
		return b.bindOneOf(ctx, claim, []*corev1.PersistentVolume{volume}, func() error {
			b.Warn(ctx, claim, "VolumeMismatch", "the volume %q is taken, or does not fit this claim", volume.Name)
			return nil
		})
	}
	if equality.Semantic.DeepEqual(status, &claim.Status) {
		return nil
	}
	_, err := b.Client().CoreV1().PersistentVolumeClaims(claim.Namespace).UpdateStatus(ctx, claim, metav1.UpdateOptions{})
	return err
}

func boundTo(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	return volume.Spec.ClaimRef != nil && volume.Spec.ClaimRef.UID == claim.UID
}

// findVolume prefers a volume that exists, and else makes one if the claim's class is ours to serve.
func (b *binder) findVolume(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	name := storagehelper.GetPersistentVolumeClaimClass(claim)
	class, known := b.classes.Get(loop.Key{Name: name})
	if known && ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer &&
		len(b.users(loop.KeyOf(claim).String())) == 0 {
		b.Event(ctx, claim, "WaitForFirstConsumer", "waiting for first consumer to be created before binding")
		return nil
	}
	return b.bindOneOf(ctx, claim, b.volumes.All(), func() error {
		switch {
		case name == "" || known && class.Provisioner == noProvisioner:
			b.Event(ctx, claim, "FailedBinding", "no persistent volume fits this claim, and none can be made for it")
		case !known:
			b.Warn(ctx, claim, "ProvisioningFailed", "storageclass.storage.k8s.io %q not found", name)
		case class.Provisioner == provisioner || isDefault(class):
			return b.provision(ctx, claim, class)
		default:
			b.Event(ctx, claim, "ExternalProvisioning", "waiting for %s to make a volume", class.Provisioner)
		}
		return nil
	})
}

func (b *binder) bindOneOf(ctx context.Context, claim *corev1.PersistentVolumeClaim, volumes []*corev1.PersistentVolume, otherwise func() error) error {
	volumes = slices.DeleteFunc(volumes, func(v *corev1.PersistentVolume) bool { return !storagehelper.CheckAccessModes(claim, v) })
	volume, err := storagehelper.FindMatchingVolume(claim, volumes, nil, nil, false, true)
	if err != nil {
		return err
	}
	if volume == nil {
		return otherwise()
	}
	if !boundTo(volume, claim) {
		volume = volume.DeepCopy()
		volume.Spec.ClaimRef = referenceTo(claim)
		if volume, err = b.Client().CoreV1().PersistentVolumes().Update(ctx, volume, metav1.UpdateOptions{}); err != nil {
			return err
		}
		if err := b.volumes.Await(ctx, volume); err != nil {
			return err
		}
	}
	claim.Spec.VolumeName = volume.Name
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, storagehelper.AnnBindCompleted, "yes")
	return b.saveClaim(ctx, claim)
}

func referenceTo(claim *corev1.PersistentVolumeClaim) *corev1.ObjectReference {
	return &corev1.ObjectReference{APIVersion: "v1", Kind: "PersistentVolumeClaim", Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID}
}

// releaseClaim lets a deleted claim go once no Pod uses it.
func (b *binder) releaseClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	key := loop.KeyOf(claim)
	if !slices.Contains(claim.Finalizers, claimProtection) || len(b.users(key.String())) > 0 {
		return nil
	}
	// The cache may not have heard of a new Pod yet.
	pods, err := b.Client().CoreV1().Pods(claim.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil || slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return slices.Contains(claimsOf(&pod), key) }) {
		return err
	}
	claim.Finalizers = slices.DeleteFunc(claim.Finalizers, func(name string) bool { return name == claimProtection })
	return b.saveClaim(ctx, claim)
}

func (b *binder) saveClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	_, err := b.Client().CoreV1().PersistentVolumeClaims(claim.Namespace).Update(ctx, claim, metav1.UpdateOptions{})
	return err
}
