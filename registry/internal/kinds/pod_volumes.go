package kinds

import (
	"path"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// validateVolumes returns the volumes that a container may mount. A faulty one is not among
// them, which is why one mistake in a volume also has each of its mounts "not found".
func validateVolumes(at place, volumes []corev1.Volume, podName string) map[string]*corev1.Volume {
	usable := map[string]*corev1.Volume{}
	for at, volume := range each(at, volumes) {
		before := at.faults()
		validateVolume(at, volume)
		if volume.Ephemeral != nil && len(chosen(&volume.VolumeSource)) == 1 && podName != "" && volume.Name != "" {
			at.child("name").is(podName+"-"+volume.Name, dnsSubdomain) // the name of its claim
		}
		if usable[volume.Name] != nil {
			at.child("name").duplicate(volume.Name)
		}
		if at.faults() == before {
			usable[volume.Name] = volume
		}
	}
	return usable
}

// validateOwnVolumes checks what depends on the Pod's name and account, which a template leaves open.
func validateOwnVolumes(at place, pod *corev1.Pod) {
	for at, volume := range each(at, pod.Spec.Volumes) {
		if claim := volume.PersistentVolumeClaim; claim != nil && slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool {
			return v.Ephemeral != nil && claim.ClaimName == pod.Name+"-"+v.Name
		}) {
			at.child("persistentVolumeClaim", "claimName").invalid(claim.ClaimName, "is the claim of an ephemeral volume")
		}
		for at, source := range each(at.child("projected", "sources"), orEmpty(volume.Projected).Sources) {
			at.child("serviceAccountToken").forbiddenIf(source.ServiceAccountToken != nil && pod.Spec.ServiceAccountName == "", "needs serviceAccountName")
		}
	}
}

// volumeSources returns those that are set, in the order in which Kubernetes looks and as its errors spell them.
func volumeSources(v *corev1.Volume) []namedSource {
	return slices.DeleteFunc([]namedSource{
		{"emptyDir", v.EmptyDir}, {"hostPath", v.HostPath}, {"gitRepo", v.GitRepo}, {"gcePersistentDisk", v.GCEPersistentDisk},
		{"awsElasticBlockStore", v.AWSElasticBlockStore}, {"secret", v.Secret}, {"nfs", v.NFS}, {"iscsi", v.ISCSI},
		{"glusterfs", v.Glusterfs}, {"flocker", v.Flocker}, {"persistentVolumeClaim", v.PersistentVolumeClaim}, {"rbd", v.RBD},
		{"cinder", v.Cinder}, {"cephFS", v.CephFS}, {"quobyte", v.Quobyte}, {"downwarAPI", v.DownwardAPI}, {"fc", v.FC},
		{"flexVolume", v.FlexVolume}, {"configMap", v.ConfigMap}, {"azureFile", v.AzureFile}, {"vsphereVolume", v.VsphereVolume},
		{"photonPersistentDisk", v.PhotonPersistentDisk}, {"portworxVolume", v.PortworxVolume}, {"azureDisk", v.AzureDisk},
		{"storageos", v.StorageOS}, {"projected", v.Projected}, {"scaleIO", v.ScaleIO}, {"csi", v.CSI}, {"ephemeral", v.Ephemeral},
		{"image", v.Image},
	}, func(s namedSource) bool { return reflect.ValueOf(s.source).IsNil() })
}

func validateVolume(at place, v *corev1.Volume) {
	at.child("name").needs(v.Name, dnsLabel)
	sources := volumeSources(v)
	if len(sources) == 0 {
		at.required("must specify a volume type")
		return
	}
	for _, extra := range sources[1:] {
		at.child(extra.name).forbidden("may not specify more than 1 volume type")
	}
	validateVolumeSource(at, sources[0], v)
}

func validateVolumeSource(volume place, s namedSource, v *corev1.Volume) {
	switch at := volume.child(s.field()); s.name {
	case "emptyDir":
		at.child("sizeLimit").forbiddenIf(v.EmptyDir.SizeLimit != nil && v.EmptyDir.SizeLimit.Sign() < 0, "may not be negative")
	case "hostPath":
		validateHostPath(at, v.HostPath)
	case "nfs":
		validateNFS(at, v.NFS)
	case "configMap", "secret", "persistentVolumeClaim":
		at.check(s.source)
	case "downwarAPI":
		at.check(v.DownwardAPI)
		validateDownwardFiles(at, v.DownwardAPI.Items)
	case "projected":
		at.check(v.Projected)
		validateProjections(at, v.Projected.Sources)
	case "csi":
		at.child("driver").driverName(v.CSI.Driver)
		if secret := v.CSI.NodePublishSecretRef; secret != nil && secret.Name == "" {
			at.child("nodePublishSecretRef", "name").required("")
		} else if secret != nil {
			at.child("name").is(secret.Name, dnsSubdomain)
		}
	case "ephemeral":
		if template := v.Ephemeral.VolumeClaimTemplate; template == nil {
			at.child("volumeClaimTemplate").required("")
		} else {
			at.child("volumeClaimTemplate", "metadata").templateMetadata(&template.ObjectMeta)
			validateClaimSpec(at.child("volumeClaimTemplate", "spec"), &template.Spec)
		}
	case "iscsi":
		if at.vendorSource(v.ISCSI); v.ISCSI.InitiatorName != nil && len(v.Name+":"+v.ISCSI.TargetPortal) > 64 {
			volume.child("name").invalid(v.Name, "may have at most 63 characters together with iscsi.targetPortal")
		}
	default:
		at.vendorSource(s.source)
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

func validateDownwardFiles(at place, files []corev1.DownwardAPIVolumeFile) {
	for _, file := range files {
		at.check(&file)
		switch {
		case file.FieldRef != nil:
			validateFieldRef(at.child("fieldRef"), file.FieldRef,
				"metadata.annotations", "metadata.labels", "metadata.name", "metadata.namespace", "metadata.uid")
			if file.ResourceFieldRef != nil {
				at.invalid(file.Path, "may not have both fieldRef and resourceFieldRef")
			}
		case file.ResourceFieldRef != nil && file.ResourceFieldRef.ContainerName == "":
			at.child("resourceFieldRef", "containerName").required("")
		case file.ResourceFieldRef != nil:
			validateResourceRef(at.child("resourceFieldRef"), file.ResourceFieldRef)
		default:
			at.required("one of fieldRef and resourceFieldRef")
		}
	}
}

func validateProjections(volume place, sources []corev1.VolumeProjection) {
	paths := sets.New[string]()
	for at, source := range each(volume.child("sources"), sources) {
		at.forbiddenIf(len(chosen(source)) > 1, "may not specify more than 1 volume type per source")
		for _, file := range projectedFiles(*source) {
			if file != "" && paths.Has(file) {
				volume.invalid(file, "conflicting duplicate paths")
			}
			paths.Insert(file)
		}
		at.child("configMap").check(source.ConfigMap)
		at.child("secret").check(source.Secret)
		if source.DownwardAPI != nil {
			validateDownwardFiles(at.child("downwardAPI"), source.DownwardAPI.Items)
		}
		if token := source.ServiceAccountToken; token != nil {
			at.child("serviceAccountToken", "expirationSeconds").tokenLifetime(token.ExpirationSeconds)
			volume.child("path").needs(token.Path, projectedPath)
		}
	}
}

func projectedFiles(source corev1.VolumeProjection) (files []string) {
	for _, item := range slices.Concat(orEmpty(source.ConfigMap).Items, orEmpty(source.Secret).Items) {
		files = append(files, item.Path)
	}
	for _, item := range orEmpty(source.DownwardAPI).Items {
		files = append(files, item.Path)
	}
	return files
}

func (p place) tokenLifetime(seconds *int64) {
	if *seconds < 600 {
		p.invalid(*seconds, "may not specify a duration less than 10 minutes")
	} else if *seconds > 1<<32 {
		p.invalid(*seconds, "may not specify a duration larger than 2^32 seconds")
	}
}
