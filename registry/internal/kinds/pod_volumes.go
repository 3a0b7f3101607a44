package kinds

import (
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

func validateVolumes(at place, volumes []corev1.Volume) {
	names := sets.New[string]()
	for at, volume := range each(at, volumes) {
		validateVolume(at, volume)
		unique(at.child("name"), volume.Name, names)
	}
}

// validateOwnVolumes checks what depends on the Pod's name and account, which a template leaves open.
func validateOwnVolumes(at place, pod *corev1.Pod) {
	for at, volume := range each(at, pod.Spec.Volumes) {
		if volume.Ephemeral != nil && pod.Name != "" && volume.Name != "" {
			at.child("name").is(pod.Name+"-"+volume.Name, dnsSubdomain) // the name of its claim
		}
		for at, source := range each(at.child("projected", "sources"), orEmpty(volume.Projected).Sources) {
			at.child("serviceAccountToken").forbiddenIf(source.ServiceAccountToken != nil && pod.Spec.ServiceAccountName == "", "needs serviceAccountName")
		}
	}
}

// usableVolumes returns the volumes that a container may mount. A faulty one is not among
// them, which is why one mistake in a volume also has each of its mounts "not found".
func usableVolumes(volumes []corev1.Volume) map[string]*corev1.Volume {
	usable := map[string]*corev1.Volume{}
	for i := range volumes {
		trial := newPlace()
		if validateVolume(trial, &volumes[i]); len(trial.report.errors) == 0 {
			usable[volumes[i].Name] = &volumes[i]
		}
	}
	return usable
}

func validateVolume(at place, v *corev1.Volume) {
	at.child("name").needs(v.Name, dnsLabel)
	source := at.exactlyOne(&v.VolumeSource, "volume type")
	switch at := at.child(source); source {
	case "emptyDir":
		at.child("sizeLimit").forbiddenIf(v.EmptyDir.SizeLimit != nil && v.EmptyDir.SizeLimit.Sign() < 0, "may not be negative")
	case "hostPath":
		validateHostPath(at, v.HostPath)
	case "nfs":
		validateNFS(at, v.NFS)
	case "configMap":
		at.child("name").needs(v.ConfigMap.Name)
		at.child("defaultMode").fileMode(v.ConfigMap.DefaultMode)
		validateKeyFiles(at.child("items"), v.ConfigMap.Items)
	case "secret":
		at.child("secretName").needs(v.Secret.SecretName)
		at.child("defaultMode").fileMode(v.Secret.DefaultMode)
		validateKeyFiles(at.child("items"), v.Secret.Items)
	case "downwardAPI":
		at.child("defaultMode").fileMode(v.DownwardAPI.DefaultMode)
		validateDownwardFiles(at, v.DownwardAPI.Items)
	case "projected":
		at.child("defaultMode").fileMode(v.Projected.DefaultMode)
		validateProjections(at, v.Projected.Sources)
	case "persistentVolumeClaim":
		at.child("claimName").needs(v.PersistentVolumeClaim.ClaimName)
	case "csi":
		at.child("driver").needs(v.CSI.Driver)
		at.child("driver").is(strings.ToLower(v.CSI.Driver), dnsSubdomain)
	case "ephemeral":
		if template := v.Ephemeral.VolumeClaimTemplate; template == nil {
			at.child("volumeClaimTemplate").required("")
		} else {
			validateClaimSpec(at.child("volumeClaimTemplate", "spec"), &template.Spec)
		}
	}
}

func validateHostPath(at place, source *corev1.HostPathVolumeSource) {
	at.child("path").needs(source.Path, descendingPath)
	nilOrOneOf(at.child("type"), source.Type, corev1.HostPathUnset, corev1.HostPathBlockDev, corev1.HostPathCharDev,
		corev1.HostPathDirectory, corev1.HostPathDirectoryOrCreate, corev1.HostPathFile, corev1.HostPathFileOrCreate, corev1.HostPathSocket)
}

func validateNFS(at place, source *corev1.NFSVolumeSource) {
	at.child("server").needs(source.Server)
	at.child("path").needs(source.Path)
	if !path.IsAbs(source.Path) {
		at.child("path").invalid(source.Path, "must be an absolute path")
	}
}

// fileMode catches 644 written for 0644.
func (p place) fileMode(mode *int32) {
	if mode != nil && (*mode < 0 || *mode > 0o777) {
		p.invalid(*mode, "must be a number between 0 and 0777 (octal), both inclusive")
	}
}

func validateKeyFiles(at place, files []corev1.KeyToPath) {
	for at, file := range each(at, files) {
		at.child("key").needs(file.Key)
		at.child("path").needs(file.Path, projectedPath)
		at.child("mode").fileMode(file.Mode)
	}
}

func validateDownwardFiles(at place, files []corev1.DownwardAPIVolumeFile) {
	for _, file := range files {
		at.child("path").needs(file.Path, projectedPath)
		at.child("mode").fileMode(file.Mode)
		switch {
		case file.FieldRef != nil && file.ResourceFieldRef != nil:
			at.invalid(file.Path, "may not have both fieldRef and resourceFieldRef")
		case file.FieldRef != nil:
			validateFieldRef(at.child("fieldRef"), file.FieldRef,
				"metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid")
		case file.ResourceFieldRef != nil:
			at.child("resourceFieldRef", "containerName").needs(file.ResourceFieldRef.ContainerName)
			validateResourceRef(at.child("resourceFieldRef"), file.ResourceFieldRef)
		default:
			at.required("one of fieldRef and resourceFieldRef")
		}
	}
}

func validateProjections(volume place, sources []corev1.VolumeProjection) {
	paths := sets.New[string]()
	project := func(at place, name string, files []corev1.KeyToPath) {
		at.child("name").needs(name)
		validateKeyFiles(at.child("items"), files)
		for _, file := range files {
			if paths.Has(file.Path) {
				volume.invalid(name, "conflicting duplicate paths")
			}
			paths.Insert(file.Path)
		}
	}
	for at, source := range each(volume.child("sources"), sources) {
		at.forbiddenIf(len(chosen(source)) > 1, "may not specify more than 1 volume type per source")
		if source.ConfigMap != nil {
			project(at.child("configMap"), source.ConfigMap.Name, source.ConfigMap.Items)
		}
		if source.Secret != nil {
			project(at.child("secret"), source.Secret.Name, source.Secret.Items)
		}
		if source.DownwardAPI != nil {
			validateDownwardFiles(at.child("downwardAPI"), source.DownwardAPI.Items)
		}
		if token := source.ServiceAccountToken; token != nil {
			at.child("serviceAccountToken", "expirationSeconds").tokenLifetime(token.ExpirationSeconds)
			volume.child("path").needs(token.Path, projectedPath)
		}
	}
}

func (p place) tokenLifetime(seconds *int64) {
	if *seconds < 600 {
		p.invalid(*seconds, "may not specify a duration less than 10 minutes")
	} else if *seconds > 1<<32 {
		p.invalid(*seconds, "may not specify a duration larger than 2^32 seconds")
	}
}

func validateMounts(at place, c *corev1.Container, volumes map[string]*corev1.Volume) {
	paths, mounts := sets.New[string](), at.child("volumeMounts")
	use := func(at place, name, pathField, path string) {
		at.child("name").needs(name)
		if volumes[name] == nil {
			at.child("name").notFound(name)
		}
		at.child(pathField).needs(path)
		if paths.Has(path) {
			at.child(pathField).invalid(path, "must be unique")
		}
		paths.Insert(path)
	}
	for at, mount := range each(mounts, c.VolumeMounts) {
		use(at, mount.Name, "mountPath", mount.MountPath)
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
	devices := sets.New[string]()
	for at, device := range each(at.child("volumeDevices"), c.VolumeDevices) {
		use(at, device.Name, "devicePath", device.DevicePath)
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
