package kinds

import (
	"net"
	"regexp"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
)

// vendorSource checks a pointer to a vendor's source of a Pod's volume or of a PersistentVolume. The simple
// rules are rows in schemas/rules, and here are those that relate two fields.
func (p place) vendorSource(source any) {
	p.check(source)
	switch s := source.(type) {
	case *corev1.AzureDiskVolumeSource:
		validateAzureDisk(p, s)
	case *corev1.AzureFilePersistentVolumeSource:
		if s.SecretNamespace != nil {
			p.child("secretNamespace").needs(*s.SecretNamespace)
		}
	case *corev1.CinderVolumeSource:
		p.localSecret(s.SecretRef)
	case *corev1.CinderPersistentVolumeSource:
		if s.SecretRef != nil {
			p.secret(s.SecretRef.Namespace, s.SecretRef.Name)
		}
	case *corev1.FCVolumeSource:
		validateFibreChannel(p, s)
	case *corev1.FlexVolumeSource:
		validateFlexOptions(p.child("options"), s.Options)
	case *corev1.FlexPersistentVolumeSource:
		validateFlexOptions(p.child("options"), s.Options)
	case *corev1.FlockerVolumeSource:
		validateFlocker(p, s)
	case *corev1.ISCSIVolumeSource:
		validateISCSI(p, s.IQN, s.InitiatorName, (s.DiscoveryCHAPAuth || s.SessionCHAPAuth) && s.SecretRef == nil)
	case *corev1.ISCSIPersistentVolumeSource:
		validateISCSI(p, s.IQN, s.InitiatorName, (s.DiscoveryCHAPAuth || s.SessionCHAPAuth) && s.SecretRef == nil)
		if s.SecretRef != nil {
			p.child("secretRef", "name").needs(s.SecretRef.Name)
		}
	case *corev1.QuobyteVolumeSource:
		validateQuobyte(p, s)
	case *corev1.StorageOSVolumeSource:
		p.localSecret(s.SecretRef)
	case *corev1.StorageOSPersistentVolumeSource:
		if s.SecretRef != nil {
			p.secret(s.SecretRef.Namespace, s.SecretRef.Name)
		}
	}
}

func (p place) localSecret(ref *corev1.LocalObjectReference) {
	if ref != nil {
		p.child("secretRef", "name").needs(ref.Name)
	}
}

func (p place) secret(namespace, name string) {
	p.child("secretRef", "name").needs(name)
	p.child("secretRef", "namespace").needs(namespace)
}

// driverName checks the name of a driver of storage or of devices.
func (p place) driverName(name string) {
	p.needs(name)
	p.is(strings.ToLower(name), dnsSubdomain)
	if len(name) > 63 {
		p.tooLong(63)
	}
}

func validateAzureDisk(at place, disk *corev1.AzureDiskVolumeSource) {
	prefix := "https://"
	if *disk.Kind == corev1.AzureManagedDisk {
		prefix = "/subscriptions/"
	}
	if !strings.HasPrefix(disk.DataDiskURI, prefix) {
		oneOf(at.child("diskURI"), disk.DataDiskURI, prefix+"…")
	}
}

func validateFibreChannel(at place, fc *corev1.FCVolumeSource) {
	if len(fc.TargetWWNs) == 0 {
		needsSome(at.child("targetWWNs"), fc.WWIDs)
		return
	}
	if len(fc.WWIDs) > 0 {
		at.child("targetWWNs").invalid(fc.TargetWWNs, "cannot be given together with wwids")
	}
	if between(at.child("lun"), fc.Lun, 0, 255); fc.Lun == nil {
		at.child("lun").required("since there are targetWWNs")
	}
}

func validateFlexOptions(at place, options map[string]string) {
	for key := range options {
		domain, _, _ := strings.Cut("."+strings.ToLower(key), "/")
		if strings.HasSuffix(domain, ".kubernetes.io") || strings.HasSuffix(domain, ".k8s.io") {
			at.key(key).invalid(key, "is in a domain that is kept for Kubernetes")
		}
	}
}

func validateFlocker(at place, flocker *corev1.FlockerVolumeSource) {
	at.oneWay(min(len(flocker.DatasetName), 1)+min(len(flocker.DatasetUUID), 1), "`datasetName` and `datasetUUID`")
	if strings.Contains(flocker.DatasetName, "/") {
		at.child("datasetName").invalid(flocker.DatasetName, "must not contain '/'")
	}
}

// iSCSIName has the three forms of RFC 3720 and RFC 3980.
var iSCSIName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(iqn\.\d{4}-\d\d\.[[:alnum:].-]+:[^,;*&$|\s]+|eui.[[:alnum:]]{16}|naa.[[:alnum:]]{32})$`)
})

func validateISCSI(at place, target string, initiator *string, lacksSecret bool) {
	name := func(name string) []string {
		if !iSCSIName().MatchString(name) {
			return []string{"must be an iSCSI name that starts with iqn, eui or naa"}
		}
		return nil
	}
	at.child("iqn").mayBe(target, name)
	at.child("initiatorname").nilOr(initiator, name)
	if lacksSecret {
		at.child("secretRef").required("since CHAP is on")
	}
}

func validateQuobyte(at place, quobyte *corev1.QuobyteVolumeSource) {
	switch {
	case quobyte.Registry == "":
	case len(quobyte.Tenant) > 64:
		at.child("tenant").required("must be a UUID, of at most 64 characters")
	default:
		for server := range strings.SplitSeq(quobyte.Registry, ",") {
			if _, _, err := net.SplitHostPort(server); err != nil {
				at.child("registry").invalid(quobyte.Registry, "must be host:port, or several with commas between")
			}
		}
	}
}
