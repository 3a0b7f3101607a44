package kinds

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/diff"
	"k8s.io/utils/ptr"
)

func persistentVolumeClaimKind() *Kind {
	type claim = corev1.PersistentVolumeClaim
	return Definition[*claim]{
		Version: corev1.SchemeGroupVersion, Resource: "persistentvolumeclaims", ShortNames: []string{"pvc"}, ReturnDeleted: true,
		Default:        defaultClaim,
		Prepare:        prepareClaim,
		Validate:       validateClaim,
		ValidateUpdate: validateClaimUpdate,
		Status: &Part[*claim]{Validate: func(at place, c, _ *claim) {
			for name, quantity := range c.Status.Capacity {
				at.child("status", "capacity").key(string(name)).quantity(name, quantity)
			}
		}},
		Columns: []string{"Name", "Status", "Volume", "Capacity", "Access Modes", "StorageClass", "VolumeAttributesClass", "Age", "VolumeMode"},
		Wide:    []string{"VolumeMode"}, Cells: claimCells,
	}.Kind()
}

func defaultClaim(c *corev1.PersistentVolumeClaim) {
	defaultClaimSpec(&c.Spec)
	fill(&c.Status.Phase, corev1.ClaimPending)
	roundUp(c.Status.Capacity, c.Status.AllocatedResources)
}

func defaultClaimSpec(spec *corev1.PersistentVolumeClaimSpec) {
	fillNil(&spec.VolumeMode, corev1.PersistentVolumeFilesystem)
	roundUp(spec.Resources.Limits, spec.Resources.Requests)
}

// prepareClaim makes dataSource and its successor, dataSourceRef, say the same.
func prepareClaim(c, _ *corev1.PersistentVolumeClaim) {
	fill(&c.Status.Phase, corev1.ClaimPending)
	switch source, ref := c.Spec.DataSource, c.Spec.DataSourceRef; {
	case source != nil && ref == nil && source.Kind != "PersistentVolumeClaim" && source.Kind != "VolumeSnapshot":
		c.Spec.DataSource = nil // The older field knows only those two kinds, and ignores any other.
	case source != nil && ref == nil:
		c.Spec.DataSourceRef = &corev1.TypedObjectReference{APIGroup: source.APIGroup, Kind: source.Kind, Name: source.Name}
	case source == nil && ref != nil && ref.Namespace == nil:
		c.Spec.DataSource = &corev1.TypedLocalObjectReference{APIGroup: ref.APIGroup, Kind: ref.Kind, Name: ref.Name}
	}
}

func validateClaim(at place, c *corev1.PersistentVolumeClaim) {
	validateClaimSpec(at.child("spec"), &c.Spec)
	if _, found := c.Annotations[corev1.BetaStorageClassAnnotation]; found {
		at.child("metadata", "annotations").key(corev1.BetaStorageClassAnnotation).warn(`deprecated since v1.8; use "storageClassName" instead`)
	}
}

func validateClaimSpec(at place, spec *corev1.PersistentVolumeClaimSpec) {
	validateAccess(at, spec.AccessModes, spec.VolumeMode)
	at.child("selector").selector(spec.Selector)
	at.child("storageClassName").mayBe(ptr.Deref(spec.StorageClassName, ""), dnsSubdomain)
	at.child("volumeAttributesClassName").mayBe(ptr.Deref(spec.VolumeAttributesClassName, ""), dnsSubdomain)
	if size, found := spec.Resources.Requests[corev1.ResourceStorage]; !found {
		at.child("resources").key("storage").required("")
	} else if size.Sign() <= 0 {
		at.child("resources").key("storage").invalid(size.String(), "must be greater than zero")
	} else {
		at.child("resources", "requests").key("storage").warnOfMillibytes(size)
	}
	if source := spec.DataSource; source != nil {
		validateDataSource(at.child("dataSource"), source.APIGroup, source.Kind, source.Name)
	}
	if ref := spec.DataSourceRef; ref != nil {
		validateDataSource(at.child("dataSourceRef"), ref.APIGroup, ref.Kind, ref.Name)
		if source := spec.DataSource; source != nil && (source.Kind != ref.Kind || source.Name != ref.Name) {
			at.invalid(source, "dataSource must match dataSourceRef")
		}
	}
}

func validateDataSource(at place, group *string, kind, name string) {
	at.child("name").needs(name)
	at.child("kind").needs(kind)
	if ptr.Deref(group, "") == "" && kind != "PersistentVolumeClaim" {
		at.invalid(kind, "must be PersistentVolumeClaim unless `apiGroup` is set")
	}
}

// validateAccess checks the fields that a claim and a volume must agree on.
func validateAccess(spec place, modes []corev1.PersistentVolumeAccessMode, volumeMode *corev1.PersistentVolumeMode) {
	at := spec.child("accessModes")
	needsSome(at, modes)
	for _, mode := range modes {
		oneOf(at, mode, corev1.ReadOnlyMany, corev1.ReadWriteMany, corev1.ReadWriteOnce, corev1.ReadWriteOncePod)
	}
	at.forbiddenIf(slices.Contains(modes, corev1.ReadWriteOncePod) && len(slices.Compact(slices.Clone(modes))) > 1,
		"may not use ReadWriteOncePod with other access modes")
	nilOrOneOf(spec.child("volumeMode"), volumeMode, corev1.PersistentVolumeBlock, corev1.PersistentVolumeFilesystem)
}

// validateClaimUpdate lets a claim be given a volume and a class, once, and lets a bound one grow.
func validateClaimUpdate(at place, c, old *corev1.PersistentVolumeClaim) {
	at, allowed := at.child("spec"), old.Spec.DeepCopy()
	fill(&allowed.VolumeName, c.Spec.VolumeName)
	fill(&allowed.StorageClassName, c.Spec.StorageClassName)
	size := c.Spec.Resources.Requests.Storage()
	if c.Status.Phase == corev1.ClaimBound && allowed.Resources.Requests != nil {
		allowed.Resources.Requests[corev1.ResourceStorage] = *size
		allowed.VolumeAttributesClassName = c.Spec.VolumeAttributesClassName
	}
	if !same(&c.Spec, allowed) {
		at.forbidden("spec is immutable after creation except resources.requests and volumeAttributesClassName for bound claims\n" +
			diff.Diff(allowed, &c.Spec))
	}
	if size.Cmp(*old.Spec.Resources.Requests.Storage()) < 0 && size.Cmp(*old.Status.Capacity.Storage()) <= 0 {
		at.child("resources", "requests", "storage").forbidden("field can not be less than status.capacity")
	}
	at.root().child("volumeMode").immutable(c.Spec.VolumeMode, old.Spec.VolumeMode)
}

func claimCells(c *corev1.PersistentVolumeClaim) []any {
	var capacity, modes string
	if c.Spec.VolumeName != "" {
		capacity, modes = c.Status.Capacity.Storage().String(), accessModesCell(c.Status.AccessModes)
	}
	class := cmp.Or(c.Annotations[corev1.BetaStorageClassAnnotation], shown(c.Spec.StorageClassName, ""))
	return []any{
		c.Name, phaseCell(c, c.Status.Phase), c.Spec.VolumeName, capacity, modes, class,
		shown(c.Spec.VolumeAttributesClassName, "<unset>"), age(c), *c.Spec.VolumeMode,
	}
}

func phaseCell[S ~string](obj Object, phase S) S {
	if obj.GetDeletionTimestamp() != nil {
		return "Terminating"
	}
	return phase
}

func accessModesCell(modes []corev1.PersistentVolumeAccessMode) string {
	var short []string
	for i, mode := range []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce, corev1.ReadOnlyMany, corev1.ReadWriteMany, corev1.ReadWriteOncePod} {
		if slices.Contains(modes, mode) {
			short = append(short, []string{"RWO", "ROX", "RWX", "RWOP"}[i])
		}
	}
	return commas(short)
}
