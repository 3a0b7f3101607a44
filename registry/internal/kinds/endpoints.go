package kinds

import (
	"net"
	"strconv"

	corev1 "k8s.io/api/core/v1"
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
			at.child("appProtocol").nilOr(port.AppProtocol, labelKey)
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
