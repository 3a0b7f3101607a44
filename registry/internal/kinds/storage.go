package kinds

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"
)

func storageClassKind() *Kind {
	type class = storagev1.StorageClass
	return Definition[*class]{
		Version: storagev1.SchemeGroupVersion, Resource: "storageclasses", ShortNames: []string{"sc"}, ClusterWide: true, ReturnDeleted: true,
		Default: func(c *class) {
			fillNil(&c.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete)
			fillNil(&c.VolumeBindingMode, storagev1.VolumeBindingImmediate)
		},
		Validate: func(at place, c *class) {
			at.child("provisioner").needs(strings.ToLower(c.Provisioner), labelKey)
			oneOf(at.child("reclaimPolicy"), *c.ReclaimPolicy, corev1.PersistentVolumeReclaimDelete, corev1.PersistentVolumeReclaimRetain)
			oneOf(at.child("volumeBindingMode"), *c.VolumeBindingMode, storagev1.VolumeBindingImmediate, storagev1.VolumeBindingWaitForFirstConsumer)
		},
		ValidateUpdate: func(at place, c, old *class) {
			at.child("provisioner").frozen(c.Provisioner, old.Provisioner)
			at.child("parameters").frozen(c.Parameters, old.Parameters)
			at.child("reclaimPolicy").frozen(c.ReclaimPolicy, old.ReclaimPolicy)
			at.child("volumeBindingMode").immutable(c.VolumeBindingMode, old.VolumeBindingMode)
		},
		Columns: []string{"Name", "Provisioner", "ReclaimPolicy", "VolumeBindingMode", "AllowVolumeExpansion", "Age"},
		Cells: func(c *class) []any {
			name := c.Name
			if c.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" {
				name += " (default)"
			}
			return []any{name, c.Provisioner, *c.ReclaimPolicy, *c.VolumeBindingMode, ptr.Deref(c.AllowVolumeExpansion, false), age(c)}
		},
	}.Kind()
}

func volumeAttributesClassKind() *Kind {
	type class = storagev1.VolumeAttributesClass
	return Definition[*class]{
		Version: storagev1.SchemeGroupVersion, Resource: "volumeattributesclasses", ShortNames: []string{"vac"}, ClusterWide: true, ReturnDeleted: true,
		Validate: func(at place, c *class) {
			at.child("driverName").needs(strings.ToLower(c.DriverName), dnsSubdomain)
			if len(c.Parameters) == 0 {
				at.child("parameters").required("")
			}
		},
		ValidateUpdate: func(at place, c, old *class) {
			at.child("driverName").frozen(c.DriverName, old.DriverName)
			at.child("parameters").frozen(c.Parameters, old.Parameters)
		},
		Columns: []string{"Name", "DriverName", "Age"},
		Cells:   func(c *class) []any { return []any{c.Name, c.DriverName, age(c)} },
	}.Kind()
}

// The other kinds are written by storage drivers. None runs here, so they are stored with few questions asked.

func csiDriverKind() *Kind {
	return Definition[*storagev1.CSIDriver]{
		Version: storagev1.SchemeGroupVersion, Resource: "csidrivers", ClusterWide: true, NeedResourceVersion: true, ReturnDeleted: true,
		Default: func(d *storagev1.CSIDriver) {
			fillNil(&d.Spec.AttachRequired, true)
			fillNil(&d.Spec.PodInfoOnMount, false)
			fillNil(&d.Spec.StorageCapacity, false)
			fillNil(&d.Spec.RequiresRepublish, false)
			fillNil(&d.Spec.SELinuxMount, false)
			fillNil(&d.Spec.FSGroupPolicy, storagev1.ReadWriteOnceWithFSTypeFSGroupPolicy)
			if len(d.Spec.VolumeLifecycleModes) == 0 {
				d.Spec.VolumeLifecycleModes = []storagev1.VolumeLifecycleMode{storagev1.VolumeLifecyclePersistent}
			}
		},
		Generation: SpecChanged[*storagev1.CSIDriver], countsFromZero: true,
		Columns: []string{"Name", "AttachRequired", "PodInfoOnMount", "StorageCapacity", "TokenRequests", "RequiresRepublish", "Modes", "Age"},
		Cells: func(d *storagev1.CSIDriver) []any {
			audiences := mapped(d.Spec.TokenRequests, func(r storagev1.TokenRequest) string { return r.Audience })
			return []any{
				d.Name, *d.Spec.AttachRequired, *d.Spec.PodInfoOnMount, *d.Spec.StorageCapacity, orUnset(commas(audiences)),
				*d.Spec.RequiresRepublish, commas(d.Spec.VolumeLifecycleModes), age(d),
			}
		},
	}.Kind()
}

func csiNodeKind() *Kind {
	return Definition[*storagev1.CSINode]{
		Version: storagev1.SchemeGroupVersion, Resource: "csinodes", ClusterWide: true, NeedResourceVersion: true, ReturnDeleted: true,
		Columns: []string{"Name", "Drivers", "Age"},
		Cells:   func(n *storagev1.CSINode) []any { return []any{n.Name, len(n.Spec.Drivers), age(n)} },
	}.Kind()
}

func csiStorageCapacityKind() *Kind {
	return Definition[*storagev1.CSIStorageCapacity]{
		Version: storagev1.SchemeGroupVersion, Resource: "csistoragecapacities", NeedResourceVersion: true,
	}.Kind()
}

func volumeAttachmentKind() *Kind {
	type attachment = storagev1.VolumeAttachment
	return Definition[*attachment]{
		Version: storagev1.SchemeGroupVersion, Resource: "volumeattachments", ClusterWide: true, NeedResourceVersion: true, ReturnDeleted: true,
		Status:  &Part[*attachment]{},
		Columns: []string{"Name", "Attacher", "PV", "Node", "Attached", "Age"},
		Cells: func(a *attachment) []any {
			return []any{a.Name, a.Spec.Attacher, shown(a.Spec.Source.PersistentVolumeName, ""), a.Spec.NodeName, a.Status.Attached, age(a)}
		},
	}.Kind()
}
