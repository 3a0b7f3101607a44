package kinds

import (
	"cmp"
	"maps"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
)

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
		countsDropped:  true,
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
	if s.AddressType == discoveryv1.AddressTypeFQDN {
		at.child("spec", "addressType").warn("FQDN endpoints are deprecated")
	}
	if !at.child("endpoints").tooMany(len(s.Endpoints), 1000) {
		for at, endpoint := range each(at.child("endpoints"), s.Endpoints) {
			at.child("hostname").nilOr(endpoint.Hostname, dnsLabel)
			at.child("nodeName").nilOr(endpoint.NodeName, dnsSubdomain)
			validateSliceAddresses(at.child("addresses"), endpoint.Addresses, s.AddressType)
			validateHints(at.child("hints"), orEmpty(endpoint.Hints))
		}
	}
	if at.child("ports").tooMany(len(s.Ports), 20000) {
		return
	}
	names := sets.New[string]()
	for at, port := range each(at.child("ports"), s.Ports) {
		at.child("name").mayBe(*port.Name, dnsLabel)
		unique(at.child("name"), *port.Name, names)
		at.child("protocol").protocol(*port.Protocol)
		at.child("appProtocol").nilOr(port.AppProtocol, labelKey)
	}
}

func validateSliceAddresses(list place, addresses []string, family discoveryv1.AddressType) {
	needsSome(list, addresses)
	list.tooMany(len(addresses), 100)
	for at, address := range each(list, addresses) {
		switch family {
		case discoveryv1.AddressTypeFQDN:
			at.add(validation.IsFullyQualifiedDomainName(at.path, *address))
		case discoveryv1.AddressTypeIPv4, discoveryv1.AddressTypeIPv6:
			if !at.ip(*address) {
				continue
			}
			if family == discoveryv1.AddressTypeIPv6 {
				at.add(validation.IsValidIP(at.path, *address)) // No odd spelling was ever allowed of these.
			}
			if familyOf(*address) != corev1.IPFamily(family) {
				list.invalidf(*address, "must be an %s address", family)
			}
			at.is(*address, routable)
		}
	}
}

func validateHints(at place, hints *discoveryv1.EndpointHints) {
	check := func(at place, names []string, form form) bool {
		if at.tooMany(len(names), 8) {
			return false
		}
		seen := sets.New[string]()
		for at, name := range each(at, names) {
			unique(at.child("name"), *name, seen)
			at.child("name").is(*name, form)
		}
		return true
	}
	if check(at.child("forZones"), mapped(hints.ForZones, func(z discoveryv1.ForZone) string { return z.Name }), labelValue) {
		check(at.child("forNodes"), mapped(hints.ForNodes, func(n discoveryv1.ForNode) string { return n.Name }), dnsSubdomain)
	}
}
