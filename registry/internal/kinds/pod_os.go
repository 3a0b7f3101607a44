package kinds

import (
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

func isWindows(spec *corev1.PodSpec) bool { return spec.OS != nil && spec.OS.Name == corev1.Windows }

// validateOS refuses the settings of one operating system in a Pod that says it is for the other.
func validateOS(at place, spec *corev1.PodSpec) {
	if spec.OS == nil {
		return
	}
	why := "cannot be set for a " + string(spec.OS.Name) + " pod"
	var foreign func(setting string) bool
	switch spec.OS.Name {
	case "":
		at.child("os", "name").required("")
		return
	case corev1.Linux:
		foreign = func(setting string) bool { return setting == "windowsOptions" }
	case corev1.Windows:
		foreign = func(setting string) bool { return setting != "windowsOptions" && setting != "runAsNonRoot" }
		at.child("hostPID").forbiddenIf(spec.HostPID, why)
		at.child("hostIPC").forbiddenIf(spec.HostIPC, why)
		at.child("hostUsers").forbiddenIf(spec.HostUsers != nil, why)
		at.child("shareProcessNamespace").forbiddenIf(spec.ShareProcessNamespace != nil, why)
		at.child("securityContext", "sysctls").forbiddenIf(len(spec.SecurityContext.Sysctls) > 0, why)
		at.child("securityContext", "supplementalGroups").forbiddenIf(spec.SecurityContext.SupplementalGroups != nil, why)
	default:
		oneOf(at.child("os"), spec.OS.Name, corev1.Linux, corev1.Windows)
		return
	}
	forbid := func(at place, context any) {
		for _, setting := range chosen(context) {
			at.child("securityContext", setting).forbiddenIf(foreign(setting), why)
		}
	}
	forbid(at, spec.SecurityContext)
	for at, c := range eachContainer(at, spec) {
		forbid(at, orEmpty(c.SecurityContext))
	}
}

// validateHostProcess checks Windows' way to run on the node itself, which is for all of a Pod or none of it.
func validateHostProcess(at place, spec *corev1.PodSpec) {
	pod := orEmpty(spec.SecurityContext.WindowsOptions).HostProcess
	some, all := false, true
	for at, c := range eachContainer(at, spec) {
		own := orEmpty(orEmpty(c.SecurityContext).WindowsOptions).HostProcess
		if pod != nil && own != nil && *pod != *own {
			at.child("securityContext", "windowsOptions", "hostProcess").invalid(*own, "must be the same as the Pod's")
		}
		onHost := ptr.Deref(own, ptr.Deref(pod, false))
		some, all = some || onHost, all && onHost
	}
	if some && !all {
		at.invalid("", "if one container is a hostProcess, all must be")
	}
	if some && !spec.HostNetwork {
		at.child("hostNetwork").invalid(false, "must be true for hostProcess containers")
	}
}

func credentialSpec(text string) []string {
	if text == "" || len(text) > 64<<10 {
		return []string{"must be neither blank nor over 64 KiB"}
	}
	return nil
}

// windowsUser is USER or DOMAIN\USER, where the domain is known to NetBIOS or to DNS.
func windowsUser(name string) []string {
	domain, user, qualified := strings.Cut(name, `\`)
	if !qualified {
		domain, user = "", name
	}
	netBIOS := len(domain) <= 15 && !strings.ContainsAny(domain, `/:*?"<>|`) && !strings.HasPrefix(domain, ".")
	switch {
	case strings.ContainsFunc(name, unicode.IsControl):
		return []string{"must not contain control characters"}
	case !netBIOS && len(dnsSubdomain(strings.ToLower(domain))) > 0:
		return []string{"must have a NetBIOS or DNS name as its domain"}
	case strings.Trim(user, ". ") == "" || len(user) > 104 || strings.ContainsAny(user, `"/\:;|=,+*?<>@[]`):
		return []string{`must name a user in up to 104 characters, none of them among "/\:;|=,+*?<>@[]`}
	}
	return nil
}
