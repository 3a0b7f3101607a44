package kinds

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func persistentVolumeKind() *Kind {
	return Definition[*corev1.PersistentVolume]{
		Version: corev1.SchemeGroupVersion, Resource: "persistentvolumes", ShortNames: []string{"pv"},
		ClusterWide: true, ReturnDeleted: true,
		Default: defaultPersistentVolume,
		Prepare: func(v, old *corev1.PersistentVolume) {
			if old == nil {
				v.Status = corev1.PersistentVolumeStatus{Phase: corev1.VolumePending, LastPhaseTransitionTime: new(now())}
			}
		},
		Validate:       validatePersistentVolume,
		ValidateUpdate: validatePersistentVolumeUpdate,
		Status:         &Part[*corev1.PersistentVolume]{Prepare: timePhaseChange},
		Columns: []string{
			"Name", "Capacity", "Access Modes", "Reclaim Policy", "Status", "Claim", "StorageClass", "VolumeAttributesClass", "Reason", "Age", "VolumeMode",
		},
		Wide: []string{"VolumeMode"}, Cells: persistentVolumeCells,
	}.Kind()
}

// now has no finer precision than is stored.
func now() metav1.Time { return metav1.Now().Rfc3339Copy() }

func defaultPersistentVolume(v *corev1.PersistentVolume) {
	fill(&v.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimRetain)
	fillNil(&v.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	fill(&v.Status.Phase, corev1.VolumePending)
	roundUp(v.Spec.Capacity)
	if v.Spec.ISCSI != nil {
		fill(&v.Spec.ISCSI.ISCSIInterface, "default")
	}
	if v.Spec.HostPath != nil {
		fillNil(&v.Spec.HostPath.Type, corev1.HostPathUnset)
	}
}

func timePhaseChange(v, old *corev1.PersistentVolume) {
	changed := &v.Status.LastPhaseTransitionTime
	fill(changed, old.Status.LastPhaseTransitionTime)
	if v.Status.Phase != old.Status.Phase && (*changed).Equal(old.Status.LastPhaseTransitionTime) {
		*changed = new(now())
	}
}

func validatePersistentVolume(at place, v *corev1.PersistentVolume) {
	at, spec := at.child("spec"), &v.Spec
	validateAccess(at, spec.AccessModes, spec.VolumeMode)
	oneOf(at.child("persistentVolumeReclaimPolicy"), spec.PersistentVolumeReclaimPolicy, "Delete", "Recycle", "Retain")
	at.child("storageClassName").mayBe(spec.StorageClassName, dnsSubdomain)
	if len(spec.Capacity) == 0 {
		at.child("capacity").required("")
		oneOf(at.child("capacity"), "", corev1.ResourceStorage)
	}
	for name, size := range spec.Capacity {
		oneOf(at.child("capacity"), name, corev1.ResourceStorage)
		if size.Sign() <= 0 {
			at.child("capacity").key(string(name)).invalid(size.String(), "must be greater than zero")
		}
	}
	switch source := at.exactlyOne(&spec.PersistentVolumeSource, "volume type"); source {
	case "hostPath":
		validateHostPath(at.child(source), spec.HostPath)
	case "nfs":
		validateNFS(at.child(source), spec.NFS)
	case "csi":
		at.child(source, "driver").needs(spec.CSI.Driver)
		at.child(source, "volumeHandle").needs(spec.CSI.VolumeHandle)
	case "local":
		at.child(source, "path").needs(spec.Local.Path, descendingPath)
		if spec.NodeAffinity == nil {
			at.child("nodeAffinity").required("Local volume requires node affinity")
		}
	}
	if affinity := spec.NodeAffinity; affinity != nil && affinity.Required == nil {
		at.child("nodeAffinity", "required").required("")
	} else if affinity != nil {
		validateNodeSelector(at.child("nodeAffinity", "required"), affinity.Required)
	}
}

func validatePersistentVolumeUpdate(at place, v, old *corev1.PersistentVolume) {
	at.child("spec", "persistentvolumesource").frozen(&v.Spec.PersistentVolumeSource, &old.Spec.PersistentVolumeSource)
	at.child("volumeMode").immutable(v.Spec.VolumeMode, old.Spec.VolumeMode)
	if old.Spec.NodeAffinity != nil {
		at.child("nodeAffinity").immutable(v.Spec.NodeAffinity, old.Spec.NodeAffinity)
	}
}

func persistentVolumeCells(v *corev1.PersistentVolume) []any {
	spec, claim := &v.Spec, ""
	if spec.ClaimRef != nil {
		claim = spec.ClaimRef.Namespace + "/" + spec.ClaimRef.Name
	}
	return []any{
		v.Name, spec.Capacity.Storage().String(), accessModesCell(spec.AccessModes), spec.PersistentVolumeReclaimPolicy,
		phaseCell(v, v.Status.Phase), claim, cmp.Or(v.Annotations[corev1.BetaStorageClassAnnotation], spec.StorageClassName),
		shown(spec.VolumeAttributesClassName, "<unset>"), v.Status.Reason, age(v), *spec.VolumeMode,
	}
}
