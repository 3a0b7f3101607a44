package kinds

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
)

func validateService(at place, s *corev1.Service) {
	at, spec := at.child("spec"), &s.Spec
	oneOf(at.child("type"), spec.Type,
		corev1.ServiceTypeClusterIP, corev1.ServiceTypeExternalName, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort)
	if hasClusterIP(spec) {
		validateClusterIPs(at, spec)
		validateIPFamilies(at, spec)
	} else {
		validateExternalName(at, spec)
	}
	validateServicePorts(at.child("ports"), spec)
	at.child("selector").labels(spec.Selector)
	for at, ip := range each(at.child("externalIPs"), spec.ExternalIPs) {
		at.routableIP(*ip)
	}
	validateTrafficPolicies(at, spec)
	validateBalancer(at, spec)
	warnOfIgnoredServiceFields(at, spec)
}

func validateClusterIPs(at place, spec *corev1.ServiceSpec) {
	at, ips := at.child("clusterIPs"), spec.ClusterIPs
	switch {
	case len(ips) == 0:
	case spec.ClusterIP != ips[0]:
		at.invalid(ips, "first value must match `clusterIP`")
	case isHeadless(spec) && len(ips) > 1:
		at.invalid(ips, "'None' must be the first and only value")
	case isHeadless(spec) && hasNodePorts(spec):
		at.index(0).invalidf(ips[0], "may not be set to 'None' for %s services", spec.Type)
	case !isHeadless(spec):
		for at, ip := range each(at, ips) {
			at.ip(*ip)
		}
	}
}

func validateIPFamilies(at place, spec *corev1.ServiceSpec) {
	policy := *spec.IPFamilyPolicy
	oneOf(at.child("ipFamilyPolicy"), policy,
		corev1.IPFamilyPolicyPreferDualStack, corev1.IPFamilyPolicyRequireDualStack, corev1.IPFamilyPolicySingleStack)
	if policy == corev1.IPFamilyPolicySingleStack && (len(spec.IPFamilies) > 1 || len(spec.ClusterIPs) > 1) {
		at.child("ipFamilyPolicy").invalid(policy, "allows only one address and one family")
	}
	if policy == corev1.IPFamilyPolicyRequireDualStack && !isOnlyDNS(spec) {
		at.child("ipFamilyPolicy").invalid(policy, "this cluster is not configured for dual-stack services")
	}
	seen := sets.New[corev1.IPFamily]()
	for at, family := range each(at.child("ipFamilies"), spec.IPFamilies) {
		oneOf(at, *family, corev1.IPv4Protocol, corev1.IPv6Protocol)
		unique(at, *family, seen)
		if *family == corev1.IPv6Protocol && !isOnlyDNS(spec) {
			at.invalid(*family, "not configured on this cluster")
		}
	}
}

func validateExternalName(at place, spec *corev1.ServiceSpec) {
	at.child("externalName").needs(strings.TrimSuffix(spec.ExternalName, "."), dnsSubdomain)
	const why = "may not be set for ExternalName services"
	at.child("clusterIPs").forbiddenIf(len(spec.ClusterIPs) > 0, why)
	at.child("ipFamilies").forbiddenIf(len(spec.IPFamilies) > 0, why)
	at.child("ipFamilyPolicy").forbiddenIf(spec.IPFamilyPolicy != nil, why)
}

func validateServicePorts(at place, spec *corev1.ServiceSpec) {
	if hasClusterIP(spec) && !isHeadless(spec) {
		needsSome(at, spec.Ports)
	}
	names, ports, nodePorts := sets.New[string](), sets.New[string](), sets.New[string]()
	for at, port := range each(at, spec.Ports) {
		at.portName(port.Name, len(spec.Ports), names)
		at.child("port").port(port.Port)
		at.child("protocol").protocol(port.Protocol)
		at.child("targetPort").portOrName(port.TargetPort)
		if port.AppProtocol != nil {
			at.child("appProtocol").is(*port.AppProtocol, labelKey)
		}
		unique(at, fmt.Sprintf("%d/%s", port.Port, port.Protocol), ports)
		if port.NodePort != 0 {
			at.child("nodePort").forbiddenIf(spec.Type == corev1.ServiceTypeClusterIP, "may not be used when `type` is 'ClusterIP'")
			unique(at.child("nodePort"), fmt.Sprintf("%d/%s", port.NodePort, port.Protocol), nodePorts)
		}
	}
}

// portName checks the name of one of several ports. Only a port that is alone can do without.
func (p place) portName(name string, ports int, seen sets.Set[string]) {
	if name != "" {
		p.child("name").is(name, dnsLabel)
		unique(p.child("name"), name, seen)
	} else if ports > 1 {
		p.child("name").required("")
	}
}

// routableIP checks for an address that means the same machine wherever it is used.
func (p place) routableIP(ip string) {
	if !p.ip(ip) {
		return
	}
	a, err := netip.ParseAddr(ip)
	if err == nil && (a.IsUnspecified() || a.IsLoopback() || a.IsLinkLocalUnicast() || a.IsLinkLocalMulticast()) {
		p.invalid(ip, "may not be an unspecified, loopback or link-local address")
	}
}

func validateTrafficPolicies(at place, spec *corev1.ServiceSpec) {
	oneOf(at.child("sessionAffinity"), spec.SessionAffinity, corev1.ServiceAffinityClientIP, corev1.ServiceAffinityNone)
	if spec.SessionAffinity == corev1.ServiceAffinityClientIP {
		between(at.child("sessionAffinityConfig", "clientIP", "timeoutSeconds"), spec.SessionAffinityConfig.ClientIP.TimeoutSeconds, 1, 86400)
	}
	nilOrOneOf(at.child("internalTrafficPolicy"), spec.InternalTrafficPolicy, "Cluster", "Local")
	if hasExternalTraffic(spec) {
		oneOf(at.child("externalTrafficPolicy"), spec.ExternalTrafficPolicy, "Cluster", "Local")
	} else if spec.ExternalTrafficPolicy != "" {
		at.child("externalTrafficPolicy").invalid(spec.ExternalTrafficPolicy, "may only be set for externally-accessible services")
	}
	nilOrOneOf(at.child("trafficDistribution"), spec.TrafficDistribution, "PreferClose", "PreferSameZone", "PreferSameNode")
}

func validateBalancer(at place, spec *corev1.ServiceSpec) {
	if spec.HealthCheckNodePort != 0 && !hasHealthCheck(spec) {
		at.child("healthCheckNodePort").invalid(spec.HealthCheckNodePort, "is only for a LoadBalancer whose `externalTrafficPolicy` is 'Local'")
	}
	ranges := at.child("LoadBalancerSourceRanges") // Kubernetes spells this path with a capital.
	for at, cidr := range each(ranges, spec.LoadBalancerSourceRanges) {
		at.cidr(strings.TrimSpace(*cidr))
	}
	if !hasBalancer(spec) {
		const why = "may only be used when `type` is 'LoadBalancer'"
		ranges.forbiddenIf(len(spec.LoadBalancerSourceRanges) > 0, why)
		at.child("allocateLoadBalancerNodePorts").forbiddenIf(spec.AllocateLoadBalancerNodePorts != nil, why)
		at.child("loadBalancerClass").forbiddenIf(spec.LoadBalancerClass != nil, why)
	} else if spec.LoadBalancerClass != nil {
		at.child("loadBalancerClass").is(*spec.LoadBalancerClass, labelKey)
	}
}

func warnOfIgnoredServiceFields(at place, spec *corev1.ServiceSpec) {
	ignored := func(name string, isSet bool, when string) {
		if isSet {
			at.root().warn("spec.%s is ignored %s", name, when)
		}
	}
	if isHeadless(spec) {
		ignored("loadBalancerIP", spec.LoadBalancerIP != "", "for headless services")
		ignored("externalIPs", len(spec.ExternalIPs) > 0, "for headless services")
		ignored("SessionAffinity", spec.SessionAffinity != corev1.ServiceAffinityNone, "for headless services")
	}
	if hasClusterIP(spec) {
		ignored("externalName", spec.ExternalName != "", `when spec.type is not "ExternalName"`)
	} else {
		ignored("externalIPs", len(spec.ExternalIPs) > 0, `when spec.type is "ExternalName"`)
	}
}

func validateServiceUpdate(at place, s, old *corev1.Service) {
	at, spec, was := at.child("spec"), &s.Spec, &old.Spec
	if hasClusterIP(spec) && hasClusterIP(was) && was.ClusterIP != "" && !slices.Equal(spec.ClusterIPs, was.ClusterIPs) {
		at.child("clusterIPs").index(0).invalid(spec.ClusterIPs, "may not change once set")
	}
	if hasBalancer(spec) && hasBalancer(was) && !same(spec.LoadBalancerClass, was.LoadBalancerClass) {
		at.child("loadBalancerClass").invalid(spec.LoadBalancerClass, "may not change once set")
	}
	if hasHealthCheck(spec) && hasHealthCheck(was) {
		at.child("healthCheckNodePort").frozen(spec.HealthCheckNodePort, was.HealthCheckNodePort)
	}
}

func validateServiceStatus(at place, s, _ *corev1.Service) {
	at = at.child("status", "loadBalancer", "ingress")
	if !hasBalancer(&s.Spec) {
		at.forbiddenIf(len(s.Status.LoadBalancer.Ingress) > 0, "may only be used when `spec.type` is 'LoadBalancer'")
		return
	}
	for at, ingress := range each(at, s.Status.LoadBalancer.Ingress) {
		validateBalancerAddress(at, ingress.IP, ingress.Hostname)
		nilOrOneOf(at.child("ipMode"), ingress.IPMode, corev1.LoadBalancerIPModeProxy, corev1.LoadBalancerIPModeVIP)
		at.child("ipMode").forbiddenIf(ingress.IPMode != nil && ingress.IP == "", "needs `ip`")
	}
}

func validateBalancerAddress(at place, ip, hostname string) {
	if ip != "" {
		at.child("ip").ip(ip)
	}
	at.child("hostname").mayBe(hostname, dnsSubdomain)
	at.child("hostname").mayBe(hostname, notAnIP)
}

func notAnIP(host string) []string {
	if len(validation.IsValidIPForLegacyField(nil, host, false, nil)) == 0 {
		return []string{"must be a DNS name, not an IP address"}
	}
	return nil
}
