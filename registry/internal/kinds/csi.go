package kinds

import (
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// These kinds are how a storage driver tells of itself, and is told where to attach a volume. None runs here.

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
		Generation: SpecChanged[*storagev1.CSIDriver], countsFromZero: true, namedOnce: true,
		Validate: validateCSIDriver,
		ValidateUpdate: func(at place, d, old *storagev1.CSIDriver) {
			at.child("spec", "attachedRequired").immutable(d.Spec.AttachRequired, old.Spec.AttachRequired) // Kubernetes' spelling
			at.child("spec").checkChange(&d.Spec, &old.Spec)
		},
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

func validateCSIDriver(at place, d *storagev1.CSIDriver) {
	at = at.child("spec")
	at.check(&d.Spec)
	for _, mode := range d.Spec.VolumeLifecycleModes {
		oneOf(at.child("volumeLifecycleModes"), mode, storagev1.VolumeLifecyclePersistent, storagev1.VolumeLifecycleEphemeral)
	}
	audiences := sets.New[string]()
	for at, request := range each(at.child("tokenRequests"), d.Spec.TokenRequests) {
		if !audiences.Has(request.Audience) && request.ExpirationSeconds != nil {
			at.child("expirationSeconds").tokenLifetime(request.ExpirationSeconds)
		}
		unique(at.child("audience"), request.Audience, audiences)
	}
}

func csiNodeKind() *Kind {
	return Definition[*storagev1.CSINode]{
		Version: storagev1.SchemeGroupVersion, Resource: "csinodes", ClusterWide: true, NeedResourceVersion: true, ReturnDeleted: true,
		Validate: validateCSINode,
		ValidateUpdate: func(at place, n, old *storagev1.CSINode) {
			for _, driver := range n.Spec.Drivers {
				for _, was := range old.Spec.Drivers {
					if driver.Name == was.Name {
						at.child("spec", "drivers").immutable(driver, was)
					}
				}
			}
		},
		Columns: []string{"Name", "Drivers", "Age"},
		Cells:   func(n *storagev1.CSINode) []any { return []any{n.Name, len(n.Spec.Drivers), age(n)} },
	}.Kind()
}

func validateCSINode(at place, n *storagev1.CSINode) {
	names := sets.New[string]()
	for at, driver := range each(at.child("spec", "drivers"), n.Spec.Drivers) {
		at.child("name").driverName(driver.Name)
		unique(at.child("name"), driver.Name, names)
		at.child("nodeID").needs(driver.NodeID, atMost(256))
		notNegative(at.child("allocatable", "count"), orEmpty(driver.Allocatable).Count)
		keys := sets.New[string]()
		for _, key := range driver.TopologyKeys {
			at.needs(key)
			at.is(key, labelKey)
			unique(at, key, keys)
		}
	}
}

func csiStorageCapacityKind() *Kind {
	type capacity = storagev1.CSIStorageCapacity
	return Definition[*capacity]{
		Version: storagev1.SchemeGroupVersion, Resource: "csistoragecapacities", NeedResourceVersion: true,
		Validate: func(at place, c *capacity) {
			at.check(c)
			at.child("nodeTopology").selector(c.NodeTopology)
			at.child("nodeTopology").warnOfNodeLabels(c.NodeTopology)
			at.child("capacity").quantity("", *orEmpty(c.Capacity))
		},
		ValidateUpdate: func(at place, c, old *capacity) { at.checkChange(c, old) },
	}.Kind()
}

func volumeAttachmentKind() *Kind {
	type attachment = storagev1.VolumeAttachment
	return Definition[*attachment]{
		Version: storagev1.SchemeGroupVersion, Resource: "volumeattachments", ClusterWide: true, NeedResourceVersion: true, ReturnDeleted: true,
		Validate: validateAttachment,
		ValidateCreate: func(at place, a *attachment) {
			at.child("spec", "attacher").driverName(a.Spec.Attacher)
			at.child("spec", "source", "persistentVolumeName").nilOr(a.Spec.Source.PersistentVolumeName, dnsSubdomain)
		},
		ValidateUpdate: func(at place, a, old *attachment) { at.checkChange(a, old) },
		Status: &Part[*attachment]{
			Prepare: keepMetadata[*attachment],
			Validate: func(at place, a, _ *attachment) {
				at.child("status").check(&a.Status)
				at.child("status", "attachmentMetadata").notHuge(a.Status.AttachmentMetadata)
			},
		},
		Columns: []string{"Name", "Attacher", "PV", "Node", "Attached", "Age"},
		Cells: func(a *attachment) []any {
			return []any{a.Name, a.Spec.Attacher, shown(a.Spec.Source.PersistentVolumeName, ""), a.Spec.NodeName, a.Status.Attached, age(a)}
		},
	}.Kind()
}

func validateAttachment(at place, a *storagev1.VolumeAttachment) {
	at.child("spec").check(&a.Spec)
	switch at, source := at.child("spec", "source"), &a.Spec.Source; {
	case len(chosen(source)) == 0:
		at.required("one of inlineVolumeSpec and persistentVolumeName")
	case len(chosen(source)) > 1:
		at.forbidden("may have only one of inlineVolumeSpec and persistentVolumeName")
	case source.InlineVolumeSpec != nil:
		validateInlineVolume(at.child("inlineVolumeSpec"), source.InlineVolumeSpec)
	default:
		at.child("persistentVolumeName").needs(*source.PersistentVolumeName)
	}
}
