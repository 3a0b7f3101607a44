package kinds

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
)

func validateService(at place, s *corev1.Service) {
	validateTopologyAnnotations(at, s.Annotations)
	at, spec := at.child("spec"), &s.Spec
	oneOf(at.child("type"), spec.Type,
		corev1.ServiceTypeClusterIP, corev1.ServiceTypeExternalName, corev1.ServiceTypeLoadBalancer, corev1.ServiceTypeNodePort)
	if !hasClusterIP(spec) {
		validateExternalName(at, spec)
	} else if hasNodePorts(spec) && slices.Equal(spec.ClusterIPs, []string{corev1.ClusterIPNone}) {
		at.child("clusterIPs").index(0).invalidf(corev1.ClusterIPNone, "may not be set to 'None' for %s services", spec.Type)
	}
	validateServicePorts(at.child("ports"), spec)
	at.child("selector").labels(spec.Selector)
	for at, ip := range each(at.child("externalIPs"), spec.ExternalIPs) {
		at.routableIP(*ip)
	}
	validateTrafficPolicies(at, spec)
	validateBalancer(at, spec)
	validateSourceRanges(at, s)
	warnOfServiceFields(at, spec)
}

func validateTopologyAnnotations(at place, annotations map[string]string) {
	const older, newer = corev1.DeprecatedAnnotationTopologyAwareHints, corev1.AnnotationTopologyMode
	hints, found := annotations[older]
	if !found {
		return
	}
	at.warn("annotation %s is deprecated: use %s", older, newer)
	if mode, found := annotations[newer]; found && mode != hints {
		at.child("metadata", "annotations").key(newer).invalidf(mode, "must agree with %s", older)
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
	if port := spec.HealthCheckNodePort; port != 0 && hasHealthCheck(spec) {
		at.child("healthCheckNodePort").port(port)
	} else if port != 0 {
		at.child("healthCheckNodePort").invalid(port, "is only for a LoadBalancer whose `externalTrafficPolicy` is 'Local'")
	}
	if hasBalancer(spec) {
		at.child("loadBalancerClass").nilOr(spec.LoadBalancerClass, labelKey)
	} else {
		at.child("allocateLoadBalancerNodePorts").forbiddenIf(spec.AllocateLoadBalancerNodePorts != nil, onlyBalancers)
		at.child("loadBalancerClass").forbiddenIf(spec.LoadBalancerClass != nil, onlyBalancers)
	}
}

const onlyBalancers = "may only be used when `type` is 'LoadBalancer'"

// validateSourceRanges checks the field, or else the annotation that came before it.
func validateSourceRanges(spec place, s *corev1.Service) {
	if ranges := s.Spec.LoadBalancerSourceRanges; len(ranges) > 0 {
		at := spec.child("LoadBalancerSourceRanges") // Kubernetes spells this path with a capital, but not in a warning.
		at.forbiddenIf(!hasBalancer(&s.Spec), onlyBalancers)
		for i, cidr := range ranges {
			at.add(validation.IsValidCIDRForLegacyField(at.index(i).path, strings.TrimSpace(cidr), false, nil))
			spec.child("loadBalancerSourceRanges").index(i).warnOfCIDR(cidr)
		}
	} else if text, found := s.Annotations[corev1.AnnotationLoadBalancerSourceRangesKey]; found {
		at := spec.root().child("metadata", "annotations").key(corev1.AnnotationLoadBalancerSourceRangesKey)
		at.forbiddenIf(!hasBalancer(&s.Spec), onlyBalancers)
		for cidr := range strings.SplitSeq(text, ",") {
			if strings.TrimSpace(text) != "" {
				at.add(validation.IsValidCIDRForLegacyField(at.path, strings.TrimSpace(cidr), false, nil))
			}
		}
	}
}

func warnOfServiceFields(at place, spec *corev1.ServiceSpec) {
	ignored := func(name string, isSet bool, when string) {
		if isSet {
			at.root().warn("spec.%s is ignored %s", name, when)
		}
	}
	for at, ip := range each(at.child("clusterIPs"), spec.ClusterIPs) {
		at.warnOfIP(*ip)
	}
	at.child("loadBalancerIP").warnOfIP(spec.LoadBalancerIP)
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
	if hasClusterIP(spec) && hasClusterIP(was) {
		validateAddressChange(at, spec, was)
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
		switch {
		case ingress.IP == "":
			at.child("ipMode").forbiddenIf(ingress.IPMode != nil, "needs `ip`")
		case ingress.IPMode == nil:
			at.child("ipMode").required("goes with `ip`")
		default:
			nilOrOneOf(at.child("ipMode"), ingress.IPMode, corev1.LoadBalancerIPModeProxy, corev1.LoadBalancerIPModeVIP)
		}
	}
}

func validateBalancerAddress(at place, ip, hostname string) {
	if ip != "" {
		at.add(validation.IsValidIPForLegacyField(at.child("ip").path, ip, false, nil))
		at.warnOfIP(ip)
	}
	at.child("hostname").mayBe(hostname, dnsSubdomain)
	at.child("hostname").mayBe(hostname, notAnIP)
}
