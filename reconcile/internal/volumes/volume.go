package volumes

import (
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

const volumeProtection = "kubernetes.io/pv-protection"

// provision makes a volume that already points at the claim. It is named after the claim's UID, so there is never
// a second.
func (b *binder) provision(ctx context.Context, claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) error {
	name := "pvc-" + string(claim.UID)
	source := corev1.PersistentVolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/simulated/" + name}}
	attributes := claim.Spec.VolumeAttributesClassName
	if ptr.Deref(attributes, "") == "" {
		attributes = nil
	} else { // Only a driver's volume can have them.
		source = corev1.PersistentVolumeSource{CSI: &corev1.CSIPersistentVolumeSource{Driver: "simulated.minikube-api", VolumeHandle: name}}
	}
	volume, err := b.Client().CoreV1().PersistentVolumes().Create(ctx, &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name, Annotations: map[string]string{storagehelper.AnnDynamicallyProvisioned: provisioner}},
		Spec: corev1.PersistentVolumeSpec{
			ClaimRef:                      objects.Reference(claim),
			Capacity:                      corev1.ResourceList{corev1.ResourceStorage: *claim.Spec.Resources.Requests.Storage()},
			AccessModes:                   claim.Spec.AccessModes,
			VolumeMode:                    claim.Spec.VolumeMode,
			VolumeAttributesClassName:     attributes,
			StorageClassName:              class.Name,
			PersistentVolumeReclaimPolicy: ptr.Deref(class.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete),
			PersistentVolumeSource:        source,
		},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	b.Event(ctx, claim, "ProvisioningSucceeded", "Successfully provisioned volume %s", name)
	return b.volumes.Await(ctx, volume)
}

// syncVolume keeps the volume's phase, and disposes of it when its claim has gone.
func (b *binder) syncVolume(ctx context.Context, volume *corev1.PersistentVolume) error {
	claim, err := b.claimOf(ctx, volume)
	if err != nil {
		return err
	}
	phase := phaseOf(volume, claim)
	client := b.Client().CoreV1().PersistentVolumes()
	switch {
	case claim != nil && phase == corev1.VolumeReleased && !disposable(volume):
		// The claim took another volume, so this one holds none of its data.
		if volume.Spec.ClaimRef.UID = ""; metav1.HasAnnotation(volume.ObjectMeta, storagehelper.AnnBoundByController) {
			volume.Spec.ClaimRef = nil
			delete(volume.Annotations, storagehelper.AnnBoundByController)
		}
		_, err = client.Update(ctx, volume, metav1.UpdateOptions{})
	case phase != volume.Status.Phase:
		volume.Status.Phase = phase
		_, err = client.UpdateStatus(ctx, volume, metav1.UpdateOptions{})
	case phase == corev1.VolumeBound:
	case volume.DeletionTimestamp != nil && slices.Contains(volume.Finalizers, volumeProtection):
		volume.Finalizers = objects.Without(volume.Finalizers, volumeProtection)
		_, err = client.Update(ctx, volume, metav1.UpdateOptions{})
	case volume.DeletionTimestamp == nil && phase == corev1.VolumeReleased && disposable(volume) &&
		volume.Annotations[storagehelper.AnnDynamicallyProvisioned] == provisioner:
		err = client.Delete(ctx, volume.Name, *metav1.NewRVDeletionPrecondition(volume.ResourceVersion))
	}
	return err
}

// disposable is true of a volume that was made for its claim, and is to go with it.
func disposable(volume *corev1.PersistentVolume) bool {
	return volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete &&
		metav1.HasAnnotation(volume.ObjectMeta, storagehelper.AnnDynamicallyProvisioned)
}

// claimOf returns the claim that the volume has been given to, or nil.
func (b *binder) claimOf(ctx context.Context, volume *corev1.PersistentVolume) (*corev1.PersistentVolumeClaim, error) {
	ref := volume.Spec.ClaimRef
	if ref == nil || ref.UID == "" {
		return nil, nil
	}
	if claim, ok := b.claims.Get(loop.Key{Namespace: ref.Namespace, Name: ref.Name}); ok && boundTo(volume, claim) {
		return claim, nil
	}
	// A cache's word is not enough to throw data away on.
	claim, err := b.Client().CoreV1().PersistentVolumeClaims(ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{})
	if err != nil || !boundTo(volume, claim) {
		return nil, objects.IgnoreGone(err)
	}
	return claim, nil
}

func phaseOf(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) corev1.PersistentVolumePhase {
	switch ref := volume.Spec.ClaimRef; {
	case ref == nil || ref.UID == "":
		return corev1.VolumeAvailable
	case claim != nil && claim.Spec.VolumeName == "":
		return volume.Status.Phase // The binding is half made.
	case claim != nil && claim.Spec.VolumeName == volume.Name:
		return corev1.VolumeBound
	}
	return corev1.VolumeReleased
}
