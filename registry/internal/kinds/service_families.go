package kinds

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// A Service may have an address of each IP family. This cluster, like most, has only IPv4 to give.

// isOnlyDNS reports whether the Service has neither an address nor Pods, but only endpoints that someone
// writes. Those may be of either family.
func isOnlyDNS(spec *corev1.ServiceSpec) bool { return isHeadless(spec) && len(spec.Selector) == 0 }

func familyOf(ip string) corev1.IPFamily {
	if parseIP(ip).Is6() {
		return corev1.IPv6Protocol
	}
	return corev1.IPv4Protocol
}

// chooseIPFamilies fills in what the Service leaves open. For a create, old is empty.
func chooseIPFamilies(spec, old *corev1.ServiceSpec) {
	if isOnlyDNS(spec) {
		fillNil(&spec.IPFamilyPolicy, corev1.IPFamilyPolicyRequireDualStack)
	}
	single := *fillNil(&spec.IPFamilyPolicy, corev1.IPFamilyPolicySingleStack) == corev1.IPFamilyPolicySingleStack
	released := len(spec.IPFamilies) == 1 && len(old.IPFamilies) == 2
	if single && len(spec.IPFamilies) > 1 && slices.Equal(spec.IPFamilies, old.IPFamilies) {
		spec.IPFamilies = spec.IPFamilies[:1]
	}
	if len(spec.IPFamilies) == 0 {
		spec.IPFamilies = []corev1.IPFamily{familyOf(cmp.Or(spec.ClusterIPs...))}
	}
	// One that gives a family up stays so, for validateStackSize to see.
	if isOnlyDNS(spec) && !single && len(spec.IPFamilies) == 1 && !released {
		other := corev1.IPv6Protocol
		if spec.IPFamilies[0] == other {
			other = corev1.IPv4Protocol
		}
		spec.IPFamilies = append(spec.IPFamilies, other)
	}
}

// addressChecks come before an address is allocated, and so before all other validation. Each may rely on those
// before it, since the first that finds a fault is the last to run.
var addressChecks = []func(at place, spec *corev1.ServiceSpec){validateAddresses, validateStackSize, validateFamiliesExist}

func validateAddresses(spec place, s *corev1.ServiceSpec) {
	oneOf(spec.child("ipFamilyPolicy"), *s.IPFamilyPolicy,
		corev1.IPFamilyPolicyPreferDualStack, corev1.IPFamilyPolicyRequireDualStack, corev1.IPFamilyPolicySingleStack)
	for at, family := range each(spec.child("ipFamilies"), s.IPFamilies) {
		oneOf(at, *family, corev1.IPv4Protocol, corev1.IPv6Protocol)
	}
	allUnique(spec.child("ipFamilies"), s.IPFamilies)

	at, ips := spec.child("clusterIPs"), s.ClusterIPs
	if len(ips) == 0 {
		return
	}
	if s.ClusterIP == "" || s.ClusterIP != ips[0] {
		at.invalid(ips, "first value must match `clusterIP`")
	}
	readable := true
	for i, ip := range ips {
		if i > 0 || ip != corev1.ClusterIPNone {
			readable = at.index(i).ip(ip) && readable
		}
	}
	if len(ips) > 2 || len(ips) == 2 && (ips[0] == corev1.ClusterIPNone || readable && familyOf(ips[0]) == familyOf(ips[1])) {
		at.invalid(ips, "must be 'None' alone, or at most one address of each family")
	}
	for i, family := range s.IPFamilies[:min(len(ips), len(s.IPFamilies))] {
		known := family == corev1.IPv4Protocol || family == corev1.IPv6Protocol
		if readable && known && !isHeadless(s) && ips[0] != corev1.ClusterIPNone && familyOf(ips[i]) != family {
			at.index(i).invalidf(ips[i], "must be an %s address, as `ipFamilies[%d]` says", family, i)
		}
	}
}

const onlyIPv4 = "this cluster is not configured for IPv6"

func validateStackSize(at place, spec *corev1.ServiceSpec) {
	if policy := *spec.IPFamilyPolicy; policy == corev1.IPFamilyPolicySingleStack && max(len(spec.IPFamilies), len(spec.ClusterIPs)) > 1 {
		at.child("ipFamilyPolicy").invalid(policy, "allows only one address and one family")
	}
	if policy := *spec.IPFamilyPolicy; policy != corev1.IPFamilyPolicySingleStack && isOnlyDNS(spec) && len(spec.IPFamilies) == 1 {
		at.child("ipFamilyPolicy").invalid(policy, "must be 'SingleStack' to give up the second family")
	}
	for at, ip := range each(at.child("clusterIPs"), spec.ClusterIPs) {
		if parseIP(*ip).Is6() {
			at.invalid(*ip, onlyIPv4)
		}
	}
}

func validateFamiliesExist(at place, spec *corev1.ServiceSpec) {
	if isOnlyDNS(spec) {
		return
	}
	if policy := *spec.IPFamilyPolicy; policy == corev1.IPFamilyPolicyRequireDualStack {
		at.child("ipFamilyPolicy").invalid(policy, "this cluster is not configured for dual-stack services")
	}
	if i := slices.Index(spec.IPFamilies, corev1.IPv6Protocol); i >= 0 {
		at.child("ipFamilies").index(i).invalid(corev1.IPv6Protocol, onlyIPv4)
	}
}

func validateAddressChange(at place, spec, old *corev1.ServiceSpec) {
	if old.ClusterIP != "" && !slices.Equal(spec.ClusterIPs, old.ClusterIPs) {
		at.child("clusterIPs").index(0).invalid(spec.ClusterIPs, "may not change once set")
	}
}
