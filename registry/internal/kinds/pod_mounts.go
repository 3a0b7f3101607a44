package kinds

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// validateUse checks what a mount and a device have in common: a volume, and a place in the container for it.
func validateUse(name, path place, volume, location string, volumes map[string]*corev1.Volume, taken sets.Set[string]) {
	name.needs(volume)
	if volumes[volume] == nil {
		name.notFound(volume)
	}
	path.needs(location)
	if taken.Has(location) {
		path.invalid(location, "must be unique")
	}
	taken.Insert(location)
}

const mountedAndDevice = "may not be in both volumeMounts and volumeDevices"

func validateMounts(mounts place, c *corev1.Container, volumes map[string]*corev1.Volume) {
	paths := sets.New[string]()
	for at, mount := range each(mounts, c.VolumeMounts) {
		validateUse(at.child("name"), at.child("mountPath"), mount.Name, mount.MountPath, volumes, paths)
		if slices.ContainsFunc(c.VolumeDevices, func(d corev1.VolumeDevice) bool { return d.Name == mount.Name }) {
			at.child("name").invalid(mount.Name, mountedAndDevice)
		}
		if slices.ContainsFunc(c.VolumeDevices, func(d corev1.VolumeDevice) bool { return d.DevicePath == mount.MountPath }) {
			at.child("mountPath").invalid(mount.MountPath, mountedAndDevice)
		}
		if mount.SubPath != "" && mount.SubPathExpr != "" {
			at.child("subPathExpr").invalid(mount.SubPathExpr, "subPathExpr and subPath are mutually exclusive")
		}
		// Kubernetes leaves the index out of the remaining paths.
		mounts.child("subPath").mayBe(mount.SubPath, innerPath)
		mounts.child("subPathExpr").mayBe(mount.SubPathExpr, innerPath)
		validateRecursiveReadOnly(mounts.child("recursiveReadOnly"), mount)
		if mode := mount.MountPropagation; mode != nil {
			oneOf(mounts.child("mountPropagation"), *mode,
				corev1.MountPropagationBidirectional, corev1.MountPropagationHostToContainer, corev1.MountPropagationNone)
			mounts.child("mountPropagation").forbiddenIf(*mode == corev1.MountPropagationBidirectional && !isPrivileged(c.SecurityContext),
				"only a privileged container may have Bidirectional")
		}
	}
}

func validateDevices(at place, c *corev1.Container, volumes map[string]*corev1.Volume) {
	devices, paths := sets.New[string](), sets.New[string]()
	for at, device := range each(at, c.VolumeDevices) {
		validateUse(at.child("name"), at.child("devicePath"), device.Name, device.DevicePath, volumes, paths)
		at.child("devicePath").is(device.DevicePath, descendingPath)
		if slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.Name == device.Name }) {
			at.child("name").invalid(device.Name, mountedAndDevice)
		}
		if slices.ContainsFunc(c.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == device.DevicePath }) {
			at.child("devicePath").invalid(device.DevicePath, mountedAndDevice)
		}
		if devices.Has(device.Name) {
			at.child("name").invalid(device.Name, "must be unique")
		}
		devices.Insert(device.Name)
		if v := volumes[device.Name]; v != nil && v.PersistentVolumeClaim == nil && v.Ephemeral == nil {
			at.child("name").invalid(device.Name, "only a claim can be used as a block device")
		}
	}
}

func validateRecursiveReadOnly(at place, mount *corev1.VolumeMount) {
	mode := mount.RecursiveReadOnly
	nilOrOneOf(at, mode, corev1.RecursiveReadOnlyDisabled, corev1.RecursiveReadOnlyEnabled, corev1.RecursiveReadOnlyIfPossible)
	if mode != nil && (*mode == corev1.RecursiveReadOnlyEnabled || *mode == corev1.RecursiveReadOnlyIfPossible) {
		at.forbiddenIf(!mount.ReadOnly, "needs `readOnly`")
		at.forbiddenIf(mount.MountPropagation != nil && *mount.MountPropagation != corev1.MountPropagationNone, "needs `mountPropagation` to be None")
	}
}
