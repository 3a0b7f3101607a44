package kinds

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

func persistentVolumeKind() *Kind {
	return Definition[*corev1.PersistentVolume]{
		Version: corev1.SchemeGroupVersion, Resource: "persistentvolumes", ShortNames: []string{"pv"},
		ClusterWide: true, ReturnDeleted: true,
		Default: defaultPersistentVolume,
		Prepare: func(v, old *corev1.PersistentVolume) {
			if old == nil {
				v.Status = corev1.PersistentVolumeStatus{Phase: corev1.VolumePending, LastPhaseTransitionTime: new(v.CreationTimestamp)}
			}
		},
		Validate:       validatePersistentVolume,
		ValidateUpdate: validatePersistentVolumeUpdate,
		Status:         &Part[*corev1.PersistentVolume]{Stamp: timePhaseChange},
		Columns: []string{
			"Name", "Capacity", "Access Modes", "Reclaim Policy", "Status", "Claim", "StorageClass", "VolumeAttributesClass", "Reason", "Age", "VolumeMode",
		},
		Wide: []string{"VolumeMode"}, Cells: persistentVolumeCells,
	}.Kind()
}

func defaultPersistentVolume(v *corev1.PersistentVolume) {
	fill(&v.Spec.PersistentVolumeReclaimPolicy, corev1.PersistentVolumeReclaimRetain)
	fillNil(&v.Spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	fill(&v.Status.Phase, corev1.VolumePending)
	roundUp(v.Spec.Capacity)
	if v.Spec.HostPath != nil {
		fillNil(&v.Spec.HostPath.Type, corev1.HostPathUnset)
	}
}

func timePhaseChange(v, old *corev1.PersistentVolume, now metav1.Time) {
	changed := &v.Status.LastPhaseTransitionTime
	fill(changed, old.Status.LastPhaseTransitionTime)
	if v.Status.Phase != old.Status.Phase && (*changed).Equal(old.Status.LastPhaseTransitionTime) {
		*changed = &now
	}
}

func validatePersistentVolume(at place, v *corev1.PersistentVolume) {
	for _, key := range []string{corev1.BetaStorageClassAnnotation, corev1.MountOptionAnnotation} {
		if _, found := v.Annotations[key]; found {
			at.child("metadata", "annotations").key(key).warn("is deprecated: use the field of the spec instead")
		}
	}
	if _, found := v.Annotations[corev1.MountOptionAnnotation]; found {
		takes := slices.ContainsFunc(chosen(&v.Spec.PersistentVolumeSource), func(name string) bool { return slices.Contains(mountedSources, name) })
		at.child("metadata", "annotations", corev1.MountOptionAnnotation).forbiddenIf(!takes, "this type of volume takes no mount options")
	}
	at, spec := at.child("spec"), &v.Spec
	validateVolumeSpec(at, spec, v.Name)
	if class := spec.VolumeAttributesClassName; class != nil {
		at.child("volumeAttributesClassName").needs(*class, dnsSubdomain)
		if spec.CSI == nil {
			at.child("csi").required("since there is a volumeAttributesClassName")
		}
	}
	oneOf(at.child("persistentVolumeReclaimPolicy"), spec.PersistentVolumeReclaimPolicy, "Delete", "Recycle", "Retain")
	if spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRecycle {
		at.child("persistentVolumeReclaimPolicy").warn("Recycle is deprecated: provision volumes dynamically instead")
	}
	nilOrOneOf(at.child("volumeMode"), spec.VolumeMode, corev1.PersistentVolumeBlock, corev1.PersistentVolumeFilesystem)
	at.child("storageClassName").mayBe(spec.StorageClassName, dnsSubdomain)
	validateVolumeCapacity(at.child("capacity"), spec.Capacity)
	if affinity := spec.NodeAffinity; affinity != nil && affinity.Required == nil {
		at.child("nodeAffinity", "required").required("")
	} else if affinity != nil {
		validateNodeSelector(at.child("nodeAffinity", "required"), affinity.Required)
		for at, term := range each(at.child("nodeAffinity", "required", "nodeSelectorTerms"), affinity.Required.NodeSelectorTerms) {
			at.warnOfNodeTerm(term)
		}
	}
}

func validateVolumeCapacity(at place, capacity corev1.ResourceList) {
	if len(capacity) == 0 {
		at.required("")
		oneOf(at, "", corev1.ResourceStorage)
	}
	for name, size := range capacity {
		oneOf(at, name, corev1.ResourceStorage)
		if size.Sign() <= 0 {
			at.key(string(name)).invalid(size.String(), "must be greater than zero")
		}
	}
}

// validateInlineVolume checks the spec that a VolumeAttachment holds in place of a volume's name.
func validateInlineVolume(at place, spec *corev1.PersistentVolumeSpec) {
	unplaced := *spec
	unplaced.NodeAffinity = nil // which is refused below
	validateVolumeSpec(at, &unplaced, "")
	if spec.CSI == nil {
		at.child("csi").required("in an inline volume")
	}
	for name, isSet := range map[string]bool{
		"claimRef": spec.ClaimRef != nil, "capacity": len(spec.Capacity) > 0,
		"nodeAffinity": spec.NodeAffinity != nil, "storageClassName": spec.StorageClassName != "",
		"persistentVolumeReclaimPolicy": cmp.Or(spec.PersistentVolumeReclaimPolicy, "Retain") != "Retain",
		"volumeMode":                    ptr.Deref(spec.VolumeMode, "Filesystem") != "Filesystem",
	} {
		at.child(name).forbiddenIf(isSet, "may not be chosen in an inline volume")
	}
}

func validatePersistentVolumeUpdate(at place, v, old *corev1.PersistentVolume) {
	allowed := old.Spec.PersistentVolumeSource.DeepCopy()
	if allowed.CSI != nil && v.Spec.CSI != nil {
		fill(&allowed.CSI.ControllerExpandSecretRef, v.Spec.CSI.ControllerExpandSecretRef) // A driver may learn to expand.
	}
	at.child("spec", "persistentvolumesource").frozen(&v.Spec.PersistentVolumeSource, allowed)
	at.child("volumeMode").immutable(v.Spec.VolumeMode, old.Spec.VolumeMode)
	if was := old.Spec.NodeAffinity; was != nil {
		at.child("nodeAffinity").immutable(v.Spec.NodeAffinity, relabelled(was, v.Spec.NodeAffinity))
	}
	at.child("spec", "volumeAttributesClassName").forbiddenIf(v.Spec.VolumeAttributesClassName == nil && old.Spec.VolumeAttributesClassName != nil,
		"may not be taken away")
}

// relabelled returns the old affinity with the one change that is allowed, wherever the new one makes it: a
// retired label gives way to its successor.
func relabelled(old, affinity *corev1.VolumeNodeAffinity) *corev1.VolumeNodeAffinity {
	old = old.DeepCopy()
	was, terms := orEmpty(old.Required).NodeSelectorTerms, orEmpty(orEmpty(affinity).Required).NodeSelectorTerms
	for i := range min(len(was), len(terms)) {
		for j := range min(len(was[i].MatchExpressions), len(terms[i].MatchExpressions)) {
			key := &was[i].MatchExpressions[j].Key
			if successor, retired := retiredNodeLabels[*key]; retired && successor == terms[i].MatchExpressions[j].Key {
				*key = successor
			}
		}
	}
	return old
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
