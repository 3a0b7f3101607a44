package volumes

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagehelper "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

const claimProtection = "kubernetes.io/pvc-protection"

// syncClaim takes one step. Each write wakes the claim for the next.
func (b *binder) syncClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	wasBound := metav1.HasAnnotation(claim.ObjectMeta, storagehelper.AnnBindCompleted)
	volume, exists := b.volumes.Get(loop.Key{Name: claim.Spec.VolumeName})
	switch {
	case objects.Deleting(claim):
		return b.releaseClaim(ctx, claim)
	case wasBound && exists && boundTo(volume, claim):
		return b.reportBound(ctx, claim, volume)
	case wasBound && exists && volume.Spec.ClaimRef == nil:
		return b.bind(ctx, claim, volume)
	case wasBound:
		return b.reportLost(ctx, claim)
	case claim.Spec.VolumeName == "":
		return b.findVolume(ctx, claim)
	case !exists:
		return nil
	case storagehelper.IsVolumeBoundToClaim(volume, claim) || volume.Spec.ClaimRef == nil && suits(volume, claim):
		return b.bind(ctx, claim, volume) // The claim's author has chosen it.
	case volume.Spec.ClaimRef != nil:
		b.Warn(ctx, claim, "FailedBinding", "volume %q already bound to a different claim.", volume.Name)
	default:
		b.Warn(ctx, claim, "VolumeMismatch", "Cannot bind to requested volume %q: its size, class or modes do not fit this claim", volume.Name)
	}
	return nil
}

func boundTo(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	return volume.Spec.ClaimRef != nil && volume.Spec.ClaimRef.UID == claim.UID
}

// suits judges a volume that a claim names, to which the claim's selector does not apply.
func suits(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	return !objects.Deleting(volume) && volume.Spec.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) >= 0 &&
		storagehelper.GetPersistentVolumeClass(volume) == storagehelper.GetPersistentVolumeClaimClass(claim) &&
		ptr.Deref(volume.Spec.VolumeAttributesClassName, "") == ptr.Deref(claim.Spec.VolumeAttributesClassName, "") &&
		!storagehelper.CheckVolumeModeMismatches(&claim.Spec, &volume.Spec) && storagehelper.CheckAccessModes(claim, volume)
}

// findVolume prefers a volume that exists, and else has one made.
func (b *binder) findVolume(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	name := storagehelper.GetPersistentVolumeClaimClass(claim)
	class, known := b.classes.Get(loop.Key{Name: name})
	waits := known && ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer
	switch volume, fallback := b.bestVolume(claim, waits), b.defaultClass(); {
	case volume != nil:
		return b.bind(ctx, claim, volume)
	case fallback != nil && !storagehelper.PersistentVolumeClaimHasClass(claim):
		claim.Spec.StorageClassName = &fallback.Name
		return b.saveClaim(ctx, claim)
	case waits && !storagehelper.IsDelayBindingProvisioning(claim):
		b.Event(ctx, claim, "WaitForFirstConsumer", "waiting for first consumer to be created before binding")
	case name == "":
		b.Event(ctx, claim, "FailedBinding", "no persistent volumes available for this claim and no storage class is set")
	case !known:
		b.Warn(ctx, claim, "ProvisioningFailed", "storageclass.storage.k8s.io %q not found", name)
	case class.Provisioner == storagehelper.NotSupportedProvisioner:
		b.Warn(ctx, claim, "ProvisioningFailed", "no volume plugin matched name: %s", class.Provisioner)
	case claim.Annotations[storagehelper.AnnStorageProvisioner] != class.Provisioner:
		// This is how a provisioner learns that the claim is its own to serve.
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, storagehelper.AnnStorageProvisioner, class.Provisioner)
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, storagehelper.AnnBetaStorageProvisioner, class.Provisioner)
		return b.saveClaim(ctx, claim)
	case class.Provisioner == provisioner || isDefault(class):
		return b.provision(ctx, claim, class)
	default:
		b.Event(ctx, claim, "ExternalProvisioning", "waiting for %s to make a volume", class.Provisioner)
	}
	return nil
}

// bestVolume returns one that is kept for the claim or else, unless the claim waits for a Pod, the smallest of the
// free ones that have the fewest access modes. So a volume that can do more is left for a claim that needs more.
func (b *binder) bestVolume(claim *corev1.PersistentVolumeClaim, waits bool) *corev1.PersistentVolume {
	volumes := b.volumesFor(loop.KeyOf(claim).String())
	if !waits {
		volumes = append(volumes, b.volumesFor("")...)
	}
	fitting := objects.Where(volumes, func(volume *corev1.PersistentVolume) bool {
		// The only error is a malformed selector, which matches nothing.
		match, _ := storagehelper.FindMatchingVolume(claim, []*corev1.PersistentVolume{volume}, nil, nil, false, true)
		return match != nil && storagehelper.CheckAccessModes(claim, volume)
	})
	if len(fitting) == 0 {
		return nil
	}
	if i := slices.IndexFunc(fitting, func(volume *corev1.PersistentVolume) bool { return volume.Spec.ClaimRef != nil }); i >= 0 {
		return fitting[i]
	}
	return slices.MinFunc(fitting, func(a, b *corev1.PersistentVolume) int {
		return cmp.Or(len(a.Spec.AccessModes)-len(b.Spec.AccessModes), a.Spec.Capacity.Storage().Cmp(*b.Spec.Capacity.Storage()), cmp.Compare(a.Name, b.Name))
	})
}

// bind writes the volume's pointer, and then the claim's. Each is marked if it was not its author who set it.
func (b *binder) bind(ctx context.Context, claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) error {
	if !boundTo(volume, claim) {
		volume = volume.DeepCopy()
		if volume.Spec.ClaimRef == nil {
			metav1.SetMetaDataAnnotation(&volume.ObjectMeta, storagehelper.AnnBoundByController, "yes")
		}
		volume.Spec.ClaimRef = objects.Reference(claim)
		if _, err := objects.Update(ctx, b.volumes, b.Client().CoreV1().PersistentVolumes().Update, volume); err != nil {
			return err
		}
	}
	if claim.Spec.VolumeName == "" {
		metav1.SetMetaDataAnnotation(&claim.ObjectMeta, storagehelper.AnnBoundByController, "yes")
	}
	claim.Spec.VolumeName = volume.Name
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, storagehelper.AnnBindCompleted, "yes")
	return b.saveClaim(ctx, claim)
}

func (b *binder) reportBound(ctx context.Context, claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) error {
	status := &claim.Status
	if status.Phase == corev1.ClaimBound && slices.Equal(status.AccessModes, volume.Spec.AccessModes) {
		return nil
	}
	if status.Phase != corev1.ClaimBound {
		status.Capacity, status.CurrentVolumeAttributesClassName = volume.Spec.Capacity, volume.Spec.VolumeAttributesClassName
	}
	status.Phase, status.AccessModes = corev1.ClaimBound, volume.Spec.AccessModes
	return objects.UpdateStatus(ctx, b.claims, b.Client().CoreV1().PersistentVolumeClaims(claim.Namespace).UpdateStatus, claim)
}

func (b *binder) reportLost(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	if claim.Status.Phase == corev1.ClaimLost {
		return nil
	}
	b.Warn(ctx, claim, "ClaimLost", "the volume %q is gone, or belongs to another claim", claim.Spec.VolumeName)
	claim.Status.Phase, claim.Status.AccessModes, claim.Status.Capacity = corev1.ClaimLost, nil, nil
	return objects.UpdateStatus(ctx, b.claims, b.Client().CoreV1().PersistentVolumeClaims(claim.Namespace).UpdateStatus, claim)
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
	claim.Finalizers = objects.Without(claim.Finalizers, claimProtection)
	return b.saveClaim(ctx, claim)
}

func (b *binder) saveClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error {
	_, err := objects.Update(ctx, b.claims, b.Client().CoreV1().PersistentVolumeClaims(claim.Namespace).Update, claim)
	return err
}
