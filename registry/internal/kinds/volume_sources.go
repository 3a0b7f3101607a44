package kinds

import (
	"cmp"
	"path"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// validateVolumeSpec checks what a PersistentVolume and an inline volume have in common.
func validateVolumeSpec(at place, spec *corev1.PersistentVolumeSpec, name string) {
	validateAccessModes(at.child("accessModes"), spec.AccessModes)
	at.child("persistentVolumeReclaimPolicy").forbiddenIf(
		spec.HostPath != nil && path.Clean(spec.HostPath.Path) == "/" && spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRecycle,
		"may not be Recycle for a hostPath of /")
	if len(chosen(&spec.PersistentVolumeSource)) == 0 {
		at.required("must specify a volume type")
	}
	first := true
	for _, s := range persistentSources(&spec.PersistentVolumeSource) {
		switch {
		case reflect.ValueOf(s.source).IsNil():
			continue
		case first || s.name == "flexVolume": // Kubernetes forgets to refuse that one.
			validatePersistentSource(at, s, spec, name)
		default:
			at.child(s.name).forbidden("may not specify more than 1 volume type")
		}
		first = false
	}
}

// A namedSource is a pointer to one sort of source, and its field as errors spell it.
type namedSource struct {
	name   string
	source any
}

// field is how the errors inside the source spell it.
func (s namedSource) field() string {
	return cmp.Or(map[string]string{"gcePersistentDisk": "persistentDisk", "cephFS": "cephfs", "downwarAPI": "downwardAPI"}[s.name], s.name)
}

// persistentSources are in the order in which Kubernetes looks: all but the first that it finds are refused.
func persistentSources(s *corev1.PersistentVolumeSource) []namedSource {
	return []namedSource{
		{"hostPath", s.HostPath}, {"gcePersistentDisk", s.GCEPersistentDisk}, {"awsElasticBlockStore", s.AWSElasticBlockStore},
		{"glusterfs", s.Glusterfs}, {"flocker", s.Flocker}, {"nfs", s.NFS}, {"rbd", s.RBD}, {"quobyte", s.Quobyte},
		{"cephFS", s.CephFS}, {"iscsi", s.ISCSI}, {"cinder", s.Cinder}, {"fc", s.FC}, {"flexVolume", s.FlexVolume},
		{"azureFile", s.AzureFile}, {"vsphereVolume", s.VsphereVolume}, {"photonPersistentDisk", s.PhotonPersistentDisk},
		{"portworxVolume", s.PortworxVolume}, {"azureDisk", s.AzureDisk}, {"scaleIO", s.ScaleIO}, {"local", s.Local},
		{"storageos", s.StorageOS}, {"csi", s.CSI},
	}
}

func validatePersistentSource(spec place, s namedSource, volume *corev1.PersistentVolumeSpec, name string) {
	at := spec.child(s.field())
	switch source := s.source.(type) {
	case *corev1.HostPathVolumeSource:
		validateHostPath(at, source)
	case *corev1.NFSVolumeSource:
		validateNFS(at, source)
	case *corev1.CSIPersistentVolumeSource:
		at.child("driver").driverName(source.Driver)
		at.check(source)
	case *corev1.LocalVolumeSource:
		at.child("path").needs(source.Path, descendingPath)
		if volume.NodeAffinity == nil {
			spec.child("nodeAffinity").required("Local volume requires node affinity")
		}
	case *corev1.ISCSIPersistentVolumeSource:
		at.vendorSource(source)
		if source.InitiatorName != nil && len(name+":"+source.TargetPortal) > 64 {
			at.child("targetportal").invalid(source.TargetPortal, "may have at most 63 characters together with the volume's name")
		}
	default:
		at.vendorSource(source)
	}
	if field := strings.Replace(strings.Replace(s.name, "cephFS", "cephfs", 1), "storageos", "storageOS", 1); slices.Contains(retiredSources, field) {
		spec.child(field).warn("is deprecated, and no longer works")
	}
}

var (
	retiredSources = []string{"cephfs", "glusterfs", "photonPersistentDisk", "rbd", "scaleIO", "storageOS"}
	// mountedSources may have mount options in an annotation.
	mountedSources = []string{
		"awsElasticBlockStore", "azureDisk", "azureFile", "cephfs", "cinder", "gcePersistentDisk", "glusterfs", "iscsi", "nfs",
		"photonPersistentDisk", "quobyte", "rbd", "vsphereVolume",
	}
)
