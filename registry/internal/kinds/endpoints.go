package kinds

import (
	"cmp"
	"maps"
	"net"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

func endpointsKind() *Kind {
	kind := Definition[*corev1.Endpoints]{
		Version: corev1.SchemeGroupVersion, Resource: "endpoints", ShortNames: []string{"ep"},
		Folder: "services/endpoints", CreateOnUpdate: true,
		Default: func(e *corev1.Endpoints) {
			for _, subset := range e.Subsets {
				for i := range subset.Ports {
					fill(&subset.Ports[i].Protocol, corev1.ProtocolTCP)
				}
			}
		},
		Validate: validateEndpoints,
		Columns:  []string{"Name", "Endpoints", "Age"},
		Cells:    func(e *corev1.Endpoints) []any { return []any{e.Name, endpointsCell(e.Subsets), age(e)} },
	}.Kind()
	kind.Deprecated = "v1 Endpoints is deprecated in v1.33+; use discovery.k8s.io/v1 EndpointSlice"
	return kind
}

func validateEndpoints(at place, e *corev1.Endpoints) {
	for at, subset := range each(at.child("subsets"), e.Subsets) {
		if len(subset.Addresses)+len(subset.NotReadyAddresses) == 0 {
			at.required("must specify `addresses` or `notReadyAddresses`")
		}
		validateEndpointAddresses(at.child("addresses"), subset.Addresses)
		validateEndpointAddresses(at.child("notReadyAddresses"), subset.NotReadyAddresses)
		for at, port := range each(at.child("ports"), subset.Ports) {
			at.portName(port.Name, len(subset.Ports), sets.New[string]())
			at.child("port").port(port.Port)
			at.child("protocol").protocol(port.Protocol)
		}
	}
}

func validateEndpointAddresses(at place, addresses []corev1.EndpointAddress) {
	for at, address := range each(at, addresses) {
		at.child("ip").routableIP(address.IP)
		at.child("hostname").mayBe(address.Hostname, dnsLabel)
		at.child("nodeName").nilOr(address.NodeName, dnsSubdomain)
	}
}

func endpointsCell(subsets []corev1.EndpointSubset) string {
	if len(subsets) == 0 {
		return "<none>"
	}
	var targets []string
	for _, subset := range subsets {
		if len(subset.Ports) == 0 {
			targets = append(targets, mapped(subset.Addresses, func(a corev1.EndpointAddress) string { return a.IP })...)
		}
		for _, port := range subset.Ports {
			for _, address := range subset.Addresses {
				targets = append(targets, net.JoinHostPort(address.IP, strconv.Itoa(int(port.Port))))
			}
		}
	}
	return firstFew(3, targets, ",")
}

func endpointSliceKind() *Kind {
	type slice = discoveryv1.EndpointSlice
	return Definition[*slice]{
		Version: discoveryv1.SchemeGroupVersion, Resource: "endpointslices",
		Default: func(s *slice) {
			for i := range s.Ports {
				fillNil(&s.Ports[i].Name, "")
				fillNil(&s.Ports[i].Protocol, corev1.ProtocolTCP)
			}
		},
		Generation: func(s, old *slice) bool {
			return !same(s.Endpoints, old.Endpoints) || !same(s.Ports, old.Ports) || !maps.Equal(s.Labels, old.Labels)
		},
		Validate:       validateEndpointSlice,
		ValidateUpdate: func(at place, s, old *slice) { at.child("addressType").immutable(s.AddressType, old.AddressType) },
		Columns:        []string{"Name", "AddressType", "Ports", "Endpoints", "Age"},
		Cells: func(s *slice) []any {
			var addresses []string
			for _, endpoint := range s.Endpoints {
				addresses = append(addresses, endpoint.Addresses...)
			}
			ports := mapped(s.Ports, func(p discoveryv1.EndpointPort) string { return shown(p.Port, cmp.Or(*p.Name, "*")) })
			return []any{s.Name, s.AddressType, orUnset(firstFew(3, ports, ",")), orUnset(firstFew(3, addresses, ",")), age(s)}
		},
	}.Kind()
}

func validateEndpointSlice(at place, s *discoveryv1.EndpointSlice) {
	needsOneOf(at.child("addressType"), s.AddressType, discoveryv1.AddressTypeFQDN, discoveryv1.AddressTypeIPv4, discoveryv1.AddressTypeIPv6)
	for at, endpoint := range each(at.child("endpoints"), s.Endpoints) {
		at.child("hostname").nilOr(endpoint.Hostname, dnsLabel)
		at.child("nodeName").nilOr(endpoint.NodeName, dnsSubdomain)
		needsSome(at.child("addresses"), endpoint.Addresses)
		for at, address := range each(at.child("addresses"), endpoint.Addresses) {
			if s.AddressType != discoveryv1.AddressTypeIPv4 && s.AddressType != discoveryv1.AddressTypeIPv6 {
				continue
			}
			at.routableIP(*address)
			if strings.Contains(*address, ":") != (s.AddressType == discoveryv1.AddressTypeIPv6) {
				at.invalidf(*address, "must be an %s address", s.AddressType)
			}
		}
	}
	names := sets.New[string]()
	for at, port := range each(at.child("ports"), s.Ports) {
		at.child("name").mayBe(*port.Name, dnsLabel)
		unique(at.child("name"), *port.Name, names)
		at.child("protocol").protocol(*port.Protocol)
	}
}
