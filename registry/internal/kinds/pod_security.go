package kinds

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/component-helpers/node/util/sysctl"
	"k8s.io/utils/ptr"
)

func validatePodSecurity(at place, spec *corev1.PodSpec) {
	if spec.HostPID && ptr.Deref(spec.ShareProcessNamespace, false) {
		at.child("securityContext", "shareProcessNamespace").invalid(true, "may not be combined with `hostPID`")
	}
	validateUserNamespace(at, spec)
	validateOS(at, spec)
	validateHostProcess(at, spec)
	validateSysctls(at.child("securityContext", "sysctls"), spec)
	validateSeccomp(at.child("securityContext", "seccompProfile"), spec.SecurityContext.SeccompProfile)
	validateAppArmor(at.child("securityContext", "appArmorProfile"), spec.SecurityContext.AppArmorProfile)
}

// validateUserNamespace keeps a Pod whose root is not the node's away from what only the node's root may use.
func validateUserNamespace(at place, spec *corev1.PodSpec) {
	const why = "when `hostUsers` is false"
	own := !ptr.Deref(spec.HostUsers, true)
	if own {
		at.child("hostNetwork").forbiddenIf(spec.HostNetwork, why)
		at.child("HostPID").forbiddenIf(spec.HostPID, why) // Kubernetes spells these two with a capital.
		at.child("HostIPC").forbiddenIf(spec.HostIPC, why)
	}
	for at, c := range eachContainer(at, spec) {
		if own {
			at.child("volumeDevices").forbiddenIf(len(c.VolumeDevices) > 0, why)
		} else if context := c.SecurityContext; context != nil && ptr.Deref(context.ProcMount, "") == corev1.UnmaskedProcMount {
			at.child("securityContext", "procMount").invalid(corev1.UnmaskedProcMount, "needs `hostUsers` to be false")
		}
	}
}

var sysctlName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$`)
})

// validateSysctls lets a Pod set the parameters of its own kernel namespaces, and not of those that it shares with the node.
func validateSysctls(at place, spec *corev1.PodSpec) {
	names := sets.New[string]()
	for at, setting := range each(at, spec.SecurityContext.Sysctls) {
		at, name := at.child("name"), setting.Name
		switch {
		case name == "":
			at.required("")
		case len(name) > 253 || !sysctlName().MatchString(name):
			at.invalid(name, "must be the name of a kernel parameter, such as net.core.somaxconn")
		default:
			unique(at, name, names)
		}
		if namespace, _, _ := sysctl.GetNamespace(name); namespace == sysctl.NetNamespace && spec.HostNetwork {
			at.invalid(name, "may not be combined with `hostNetwork`")
		} else if namespace == sysctl.IPCNamespace && spec.HostIPC {
			at.invalid(name, "may not be combined with `hostIPC`")
		}
	}
}

func validateContainerSecurity(at place, context *corev1.SecurityContext) {
	validateSeccomp(at.child("seccompProfile"), context.SeccompProfile)
	validateAppArmor(at.child("appArmorProfile"), context.AppArmorProfile)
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

const (
	needsLocalhost = "can only be set when `type` is Localhost"
	localhostNeeds = "must be set when `type` is Localhost"
)

func validateSeccomp(at place, p *corev1.SeccompProfile) {
	if p == nil {
		return
	}
	at.check(p)
	switch at, local := at.child("localhostProfile"), p.Type == corev1.SeccompProfileTypeLocalhost; {
	case local && p.LocalhostProfile == nil:
		at.required(localhostNeeds)
	case local:
		at.is(*p.LocalhostProfile, innerPath) // It names a file in the kubelet's folder of profiles.
	case p.LocalhostProfile != nil:
		at.invalid(*p.LocalhostProfile, needsLocalhost)
	}
}

func validateAppArmor(at place, p *corev1.AppArmorProfile) {
	if p == nil {
		return
	}
	at.check(p)
	at, name := at.child("localhostProfile"), ptr.Deref(p.LocalhostProfile, "")
	switch p.Type {
	case corev1.AppArmorProfileTypeLocalhost:
		if name == "" {
			at.required(localhostNeeds)
		}
		if at.is(name, unpadded); len(name) > 4095 {
			at.tooLong(4095)
		}
	case corev1.AppArmorProfileTypeRuntimeDefault, corev1.AppArmorProfileTypeUnconfined:
		if p.LocalhostProfile != nil {
			at.invalid(name, needsLocalhost)
		}
	}
}

func unpadded(s string) []string {
	if s != strings.TrimSpace(s) {
		return []string{"must not have leading or trailing whitespace"}
	}
	return nil
}
