package kinds

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
)

func serviceKind() *Kind {
	return Definition[*corev1.Service]{
		Version: corev1.SchemeGroupVersion, Resource: "services", ShortNames: []string{"svc"}, Categories: inAll,
		Folder: "services/specs", CreateOnUpdate: true, ReturnDeleted: true,
		Name: apivalidation.NameIsDNS1035Label, namedOnce: true,
		Default:        defaultService,
		Prepare:        prepareService,
		Validate:       validateService,
		ValidateUpdate: validateServiceUpdate,
		Status:         &Part[*corev1.Service]{Validate: validateServiceStatus},
		Allocation:     &Allocation{Assign: allocateService, Claims: serviceClaims},
		Fields: func(s *corev1.Service) fields.Set {
			return fields.Set{"spec.clusterIP": s.Spec.ClusterIP, "spec.type": string(s.Spec.Type)}
		},
		Columns: []string{"Name", "Type", "Cluster-IP", "External-IP", "Port(s)", "Age", "Selector"}, Wide: []string{"Selector"},
		Cells: func(s *corev1.Service) []any {
			return []any{
				s.Name, s.Spec.Type, orNone(s.Spec.ClusterIP), externalAddresses(s),
				orNone(commas(mapped(s.Spec.Ports, servicePortCell))), age(s), labels.FormatLabels(s.Spec.Selector),
			}
		},
	}.Kind()
}

// Each type of Service but ExternalName builds on the one before: ClusterIP, NodePort, LoadBalancer.

func hasClusterIP(s *corev1.ServiceSpec) bool { return s.Type != corev1.ServiceTypeExternalName }

func isHeadless(s *corev1.ServiceSpec) bool { return s.ClusterIP == corev1.ClusterIPNone }

func hasNodePorts(s *corev1.ServiceSpec) bool {
	return s.Type == corev1.ServiceTypeNodePort || hasBalancer(s)
}

func hasBalancer(s *corev1.ServiceSpec) bool { return s.Type == corev1.ServiceTypeLoadBalancer }

func hasHealthCheck(s *corev1.ServiceSpec) bool {
	return hasBalancer(s) && s.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal
}

func hasExternalTraffic(s *corev1.ServiceSpec) bool {
	return hasNodePorts(s) || s.Type == corev1.ServiceTypeClusterIP && len(s.ExternalIPs) > 0
}

func defaultService(s *corev1.Service) {
	spec := &s.Spec
	fill(&spec.Type, corev1.ServiceTypeClusterIP)
	fill(&spec.SessionAffinity, corev1.ServiceAffinityNone)
	switch spec.SessionAffinity {
	case corev1.ServiceAffinityNone:
		spec.SessionAffinityConfig = nil
	case corev1.ServiceAffinityClientIP:
		config := fillNil(&spec.SessionAffinityConfig, corev1.SessionAffinityConfig{})
		fillNil(&fillNil(&config.ClientIP, corev1.ClientIPConfig{}).TimeoutSeconds, corev1.DefaultClientIPServiceAffinitySeconds)
	}
	for i := range spec.Ports {
		port := &spec.Ports[i]
		fill(&port.Protocol, corev1.ProtocolTCP)
		if port.TargetPort == intstr.FromInt32(0) || port.TargetPort == intstr.FromString("") {
			port.TargetPort = intstr.FromInt32(port.Port)
		}
	}
	if hasClusterIP(spec) {
		fillNil(&spec.InternalTrafficPolicy, corev1.ServiceInternalTrafficPolicyCluster)
	}
	if hasExternalTraffic(spec) {
		fill(&spec.ExternalTrafficPolicy, corev1.ServiceExternalTrafficPolicyCluster)
	}
	if hasBalancer(spec) {
		fillNil(&spec.AllocateLoadBalancerNodePorts, true)
		for i := range s.Status.LoadBalancer.Ingress {
			if ingress := &s.Status.LoadBalancer.Ingress[i]; ingress.IP != "" {
				fillNil(&ingress.IPMode, corev1.LoadBalancerIPModeVIP)
			}
		}
	}
}

func prepareService(s, old *corev1.Service) {
	spec := &s.Spec
	if old != nil {
		keepAllocated(spec, &old.Spec)
		// A client that knows only clusterIP leaves clusterIPs as it found it.
		if spec.ClusterIP != old.Spec.ClusterIP && slices.Equal(spec.ClusterIPs, old.Spec.ClusterIPs) {
			spec.ClusterIPs = nil
		}
	}
	if spec.ClusterIP != "" && len(spec.ClusterIPs) == 0 {
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
	if old != nil {
		dropUnneeded(spec, &old.Spec)
	}
	if hasClusterIP(spec) {
		chooseIPFamilies(spec, &orEmpty(old).Spec)
	} else if policy := *orEmpty(spec.InternalTrafficPolicy); policy == "Cluster" || policy == "Local" {
		spec.InternalTrafficPolicy = nil // There is no traffic to steer. A misspelling stays, to be refused.
	}
	if !hasBalancer(spec) {
		s.Status.LoadBalancer = corev1.LoadBalancerStatus{}
	}
}

// keepAllocated is why replacing a Service with the manifest that made it does not change its address.
func keepAllocated(spec, old *corev1.ServiceSpec) {
	if hasClusterIP(spec) && hasClusterIP(old) {
		fill(&spec.ClusterIP, old.ClusterIP)
		fill(&spec.IPFamilyPolicy, old.IPFamilyPolicy)
		if len(spec.ClusterIPs) == 0 {
			spec.ClusterIPs = slices.Clone(old.ClusterIPs)
		}
	}
	if hasHealthCheck(spec) && hasHealthCheck(old) {
		fill(&spec.HealthCheckNodePort, old.HealthCheckNodePort)
	}
	if !hasNodePorts(spec) || !hasNodePorts(old) || hasBalancer(spec) && !*spec.AllocateLoadBalancerNodePorts {
		return
	}
	named, previous := nodePorts(spec), map[string]int32{}
	for _, port := range old.Ports {
		if !named.Has(port.NodePort) {
			previous[port.Name] = port.NodePort
		}
	}
	for i := range spec.Ports {
		fill(&spec.Ports[i].NodePort, previous[spec.Ports[i].Name])
	}
}

func nodePorts(spec *corev1.ServiceSpec) sets.Set[int32] {
	return sets.New(mapped(spec.Ports, func(port corev1.ServicePort) int32 { return port.NodePort })...).Delete(0)
}

// dropUnneeded clears what the old type needed and the new one forbids, so that changing the type is
// a change of one field. A value that this very request sets is left for validation to refuse.
func dropUnneeded(spec, old *corev1.ServiceSpec) {
	lost := func(has func(*corev1.ServiceSpec) bool) bool { return has(old) && !has(spec) }
	if lost(hasClusterIP) {
		dropIfSame(&spec.ClusterIP, old.ClusterIP)
		dropIfSame(&spec.ClusterIPs, old.ClusterIPs)
		dropIfSame(&spec.IPFamilies, old.IPFamilies)
		dropIfSame(&spec.IPFamilyPolicy, old.IPFamilyPolicy)
		dropIfSame(&spec.InternalTrafficPolicy, old.InternalTrafficPolicy)
	}
	if lost(hasNodePorts) && nodePorts(old).IsSuperset(nodePorts(spec)) {
		for i := range spec.Ports {
			spec.Ports[i].NodePort = 0
		}
	}
	if lost(hasBalancer) {
		dropIfSame(&spec.AllocateLoadBalancerNodePorts, old.AllocateLoadBalancerNodePorts)
		dropIfSame(&spec.LoadBalancerClass, old.LoadBalancerClass)
	}
	if lost(hasHealthCheck) {
		dropIfSame(&spec.HealthCheckNodePort, old.HealthCheckNodePort)
	}
	if lost(hasExternalTraffic) {
		dropIfSame(&spec.ExternalTrafficPolicy, old.ExternalTrafficPolicy)
	}
}

func dropIfSame[T any](field *T, old T) {
	if same(*field, old) {
		*field = *new(T)
	}
}

func externalAddresses(s *corev1.Service) string {
	switch s.Spec.Type {
	case corev1.ServiceTypeExternalName:
		return s.Spec.ExternalName
	case corev1.ServiceTypeLoadBalancer:
		balancers := mapped(s.Status.LoadBalancer.Ingress, func(i corev1.LoadBalancerIngress) string { return cmp.Or(i.IP, i.Hostname) })
		return cmp.Or(commas(append(sets.List(sets.New(balancers...).Delete("")), s.Spec.ExternalIPs...)), "<pending>")
	default:
		return orNone(commas(s.Spec.ExternalIPs))
	}
}

func servicePortCell(port corev1.ServicePort) string {
	if port.NodePort > 0 {
		return fmt.Sprintf("%d:%d/%s", port.Port, port.NodePort, port.Protocol)
	}
	return fmt.Sprintf("%d/%s", port.Port, port.Protocol)
}
