package kinds

import (
	"math"
	"regexp"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
)

var sysctlName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$`)
})

func validatePodSecurity(at place, spec *corev1.PodSpec) {
	if spec.HostPID && ptr.Deref(spec.ShareProcessNamespace, false) {
		at.child("securityContext", "shareProcessNamespace").invalid(true, "may not be combined with `hostPID`")
	}
	if !ptr.Deref(spec.HostUsers, true) {
		at.child("hostNetwork").forbiddenIf(spec.HostNetwork, "when `hostUsers` is false")
		at.child("HostPID").forbiddenIf(spec.HostPID, "when `hostUsers` is false") // Kubernetes spells these two with a capital.
		at.child("HostIPC").forbiddenIf(spec.HostIPC, "when `hostUsers` is false")
	}
	for at, c := range eachContainer(at, spec) {
		if mount := orEmpty(c.SecurityContext).ProcMount; mount != nil && *mount == corev1.UnmaskedProcMount && ptr.Deref(spec.HostUsers, true) {
			at.child("securityContext", "procMount").invalid(*mount, "needs `hostUsers` to be false")
		}
	}
	if spec.OS != nil && spec.OS.Name == corev1.Windows {
		forbidLinuxSettings(at, spec)
	}
	at, context := at.child("securityContext"), spec.SecurityContext
	at.child("runAsUser").unixID(context.RunAsUser)
	at.child("runAsGroup").unixID(context.RunAsGroup)
	at.child("fsGroup").unixID(context.FSGroup)
	for at, group := range each(at.child("supplementalGroups"), context.SupplementalGroups) {
		at.unixID(group)
	}
	nilOrOneOf(at.child("fsGroupChangePolicy"), context.FSGroupChangePolicy, corev1.FSGroupChangeAlways, corev1.FSGroupChangeOnRootMismatch)
	nilOrOneOf(at.child("supplementalGroupsPolicy"), context.SupplementalGroupsPolicy, "Merge", "Strict")
	validateProfiles(at, context.SeccompProfile, context.AppArmorProfile)
	names := sets.New[string]()
	for at, sysctl := range each(at.child("sysctls"), context.Sysctls) {
		at.child("name").needs(sysctl.Name)
		if sysctl.Name != "" && !sysctlName().MatchString(sysctl.Name) {
			at.child("name").invalid(sysctl.Name, "must be the name of a kernel parameter, such as net.core.somaxconn")
		}
		unique(at.child("name"), sysctl.Name, names)
	}
}

func forbidLinuxSettings(at place, spec *corev1.PodSpec) {
	const why = "cannot be set for a windows pod"
	at.child("hostPID").forbiddenIf(spec.HostPID, why)
	at.child("hostIPC").forbiddenIf(spec.HostIPC, why)
	forbid := func(at place, context any) {
		for _, name := range chosen(context) {
			at.child("securityContext", name).forbiddenIf(name != "windowsOptions" && name != "runAsNonRoot", why)
		}
	}
	forbid(at, spec.SecurityContext)
	for at, c := range eachContainer(at, spec) {
		forbid(at, orEmpty(c.SecurityContext))
	}
}

func validateContainerSecurity(at place, context *corev1.SecurityContext) {
	at.child("runAsUser").unixID(context.RunAsUser)
	at.child("runAsGroup").unixID(context.RunAsGroup)
	nilOrOneOf(at.child("procMount"), context.ProcMount, corev1.DefaultProcMount, corev1.UnmaskedProcMount)
	validateProfiles(at, context.SeccompProfile, context.AppArmorProfile)
	if ptr.Deref(context.AllowPrivilegeEscalation, true) {
		return
	}
	if isPrivileged(context) {
		at.invalid(context, "cannot set `allowPrivilegeEscalation` to false and `privileged` to true")
	}
	if context.Capabilities != nil && slices.Contains(context.Capabilities.Add, "CAP_SYS_ADMIN") {
		at.invalid(context, "cannot set `allowPrivilegeEscalation` to false and add CAP_SYS_ADMIN")
	}
}

func isPrivileged(context *corev1.SecurityContext) bool {
	return context != nil && ptr.Deref(context.Privileged, false)
}

func (p place) unixID(id *int64) { between(p, id, 0, math.MaxInt32) }

func validateProfiles(at place, seccomp *corev1.SeccompProfile, appArmor *corev1.AppArmorProfile) {
	if seccomp != nil {
		validateProfile(at.child("seccompProfile"), string(seccomp.Type), seccomp.LocalhostProfile)
	}
	if appArmor != nil {
		validateProfile(at.child("appArmorProfile"), string(appArmor.Type), appArmor.LocalhostProfile)
	}
}

func validateProfile(at place, sort string, file *string) {
	needsOneOf(at.child("type"), sort, "Localhost", "RuntimeDefault", "Unconfined")
	if sort == "Localhost" && file == nil {
		at.child("localhostProfile").required("must be set when `type` is Localhost")
	} else if sort != "Localhost" && file != nil {
		at.child("localhostProfile").invalid(*file, "can only be set when `type` is Localhost")
	}
}
