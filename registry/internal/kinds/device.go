package kinds

import (
	"cmp"

	resourcev1 "k8s.io/api/resource/v1"
)

// These kinds are for dynamic resource allocation, by which Pods claim devices such as GPUs.
// A driver lists its devices in slices, and a scheduler allocates some to a claim. Nothing here does either.

func deviceClassKind() *Kind {
	return Definition[*resourcev1.DeviceClass]{
		Version: resourcev1.SchemeGroupVersion, Resource: "deviceclasses", ClusterWide: true, ReturnDeleted: true,
		Generation: SpecChanged[*resourcev1.DeviceClass],
		Validate: func(at place, c *resourcev1.DeviceClass) {
			at.child("spec").check(&c.Spec)
			validateDeviceSelectors(at.child("spec", "selectors"), c.Spec.Selectors)
			for at, config := range each(at.child("spec", "config"), c.Spec.Config) {
				validateDeviceConfig(at, config.Opaque)
			}
		},
		Columns: []string{"Name", "Age"},
		Cells:   func(c *resourcev1.DeviceClass) []any { return []any{c.Name, age(c)} },
	}.Kind()
}

func resourceClaimKind() *Kind {
	return Definition[*resourcev1.ResourceClaim]{
		Version: resourcev1.SchemeGroupVersion, Resource: "resourceclaims", ReturnDeleted: true,
		Default: func(c *resourcev1.ResourceClaim) { defaultDeviceRequests(c.Spec.Devices.Requests) },
		Validate: func(at place, c *resourcev1.ResourceClaim) {
			validateDeviceClaim(at.child("spec", "devices"), &c.Spec.Devices)
		},
		ValidateUpdate: func(at place, c, old *resourcev1.ResourceClaim) {
			at.child("spec").immutable(&c.Spec, &old.Spec)
		},
		Status:  &Part[*resourcev1.ResourceClaim]{Prepare: prepareDeviceStatus, Validate: validateDeviceStatus},
		Columns: []string{"Name", "State", "Age"},
		Cells:   func(c *resourcev1.ResourceClaim) []any { return []any{c.Name, deviceClaimState(c), age(c)} },
	}.Kind()
}

func defaultDeviceRequests(requests []resourcev1.DeviceRequest) {
	justOne := func(mode *resourcev1.DeviceAllocationMode, count *int64) {
		if fill(mode, resourcev1.DeviceAllocationModeExactCount); *mode == resourcev1.DeviceAllocationModeExactCount {
			fill(count, 1)
		}
	}
	for _, request := range requests {
		if request.Exactly != nil {
			justOne(&request.Exactly.AllocationMode, &request.Exactly.Count)
		}
		for i := range request.FirstAvailable {
			justOne(&request.FirstAvailable[i].AllocationMode, &request.FirstAvailable[i].Count)
		}
	}
}

func deviceClaimState(c *resourcev1.ResourceClaim) string {
	var states []string
	if c.DeletionTimestamp != nil {
		states = append(states, "deleted")
	}
	if c.Status.Allocation != nil {
		states = append(states, "allocated")
	}
	if len(c.Status.ReservedFor) > 0 {
		states = append(states, "reserved")
	}
	return cmp.Or(commas(states), "pending")
}

func resourceClaimTemplateKind() *Kind {
	type template = resourcev1.ResourceClaimTemplate
	return Definition[*template]{
		Version: resourcev1.SchemeGroupVersion, Resource: "resourceclaimtemplates", ReturnDeleted: true,
		Default: func(t *template) { defaultDeviceRequests(t.Spec.Spec.Devices.Requests) },
		Validate: func(at place, t *template) {
			at.child("spec", "metadata").templateMetadata(&t.Spec.ObjectMeta)
			validateDeviceClaim(at.child("spec", "spec", "devices"), &t.Spec.Spec.Devices)
		},
		ValidateUpdate: func(at place, t, old *template) { at.child("spec").immutable(&t.Spec, &old.Spec) },
		Columns:        []string{"Name", "Age"},
		Cells:          func(t *template) []any { return []any{t.Name, age(t)} },
	}.Kind()
}
