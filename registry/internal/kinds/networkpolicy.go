package kinds

import (
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	netutils "k8s.io/utils/net"
)

func networkPolicyKind() *Kind {
	return Definition[*networkingv1.NetworkPolicy]{
		Version: networkingv1.SchemeGroupVersion, Resource: "networkpolicies", ShortNames: []string{"netpol"},
		Default:    defaultNetworkPolicy,
		Generation: SpecChanged[*networkingv1.NetworkPolicy],
		Validate:   validateNetworkPolicy,
		Columns:    []string{"Name", "Pod-Selector", "Age"},
		Cells: func(p *networkingv1.NetworkPolicy) []any {
			return []any{p.Name, selectorCell(&p.Spec.PodSelector), age(p)}
		},
	}.Kind()
}

// defaultNetworkPolicy has a catch: a policy with only egress rules is taken to govern ingress too, and so denies it all.
func defaultNetworkPolicy(p *networkingv1.NetworkPolicy) {
	spec := &p.Spec
	if len(spec.PolicyTypes) == 0 {
		spec.PolicyTypes = []networkingv1.PolicyType{networkingv1.PolicyTypeIngress}
		if len(spec.Egress) > 0 {
			spec.PolicyTypes = append(spec.PolicyTypes, networkingv1.PolicyTypeEgress)
		}
	}
	defaultPorts := func(ports []networkingv1.NetworkPolicyPort) {
		for i := range ports {
			fillNil(&ports[i].Protocol, corev1.ProtocolTCP)
		}
	}
	for _, rule := range spec.Ingress {
		defaultPorts(rule.Ports)
	}
	for _, rule := range spec.Egress {
		defaultPorts(rule.Ports)
	}
}

func validateNetworkPolicy(at place, p *networkingv1.NetworkPolicy) {
	at, spec := at.child("spec"), &p.Spec
	at.child("podSelector").selector(&spec.PodSelector)
	for at, rule := range each(at.child("ingress"), spec.Ingress) {
		validatePolicyPorts(at.child("ports"), rule.Ports)
		validatePolicyPeers(at.child("from"), rule.From)
	}
	for at, rule := range each(at.child("egress"), spec.Egress) {
		validatePolicyPorts(at.child("ports"), rule.Ports)
		validatePolicyPeers(at.child("to"), rule.To)
	}
	if len(spec.PolicyTypes) > 2 {
		at.child("policyTypes").invalid(spec.PolicyTypes, "may not specify more than two policyTypes")
		return
	}
	for at, direction := range each(at.child("policyTypes"), spec.PolicyTypes) {
		oneOf(at, *direction, networkingv1.PolicyTypeIngress, networkingv1.PolicyTypeEgress)
	}
}

func validatePolicyPorts(at place, ports []networkingv1.NetworkPolicyPort) {
	for at, port := range each(at, ports) {
		at.child("protocol").protocol(*port.Protocol)
		if port.Port != nil {
			at.child("port").portOrName(*port.Port)
		}
		if port.Port != nil && port.Port.Type == intstr.Int {
			between(at.child("endPort"), port.EndPort, port.Port.IntVal, 65535)
		} else if port.EndPort != nil {
			at.child("endPort").invalid(*port.EndPort, "needs `port` to be a number")
		}
	}
}

func validatePolicyPeers(at place, peers []networkingv1.NetworkPolicyPeer) {
	for at, peer := range each(at, peers) {
		at.child("podSelector").selector(peer.PodSelector)
		at.child("namespaceSelector").selector(peer.NamespaceSelector)
		if len(chosen(peer)) == 0 {
			at.required("must specify a peer")
		}
		if peer.IPBlock != nil {
			at.forbiddenIf(len(chosen(peer)) > 1, "may not specify both ipBlock and another peer")
			validateIPBlock(at.child("ipBlock"), peer.IPBlock)
		}
	}
}

func validateIPBlock(at place, block *networkingv1.IPBlock) {
	if block.CIDR == "" {
		at.child("cidr").required("")
		return
	}
	if !at.child("cidr").cidr(block.CIDR) {
		return
	}
	_, whole, _ := netutils.ParseCIDRSloppy(block.CIDR)
	wholeBits, _ := whole.Mask.Size()
	for at, except := range each(at.child("except"), block.Except) {
		if !at.cidr(*except) {
			continue
		}
		_, part, _ := netutils.ParseCIDRSloppy(*except)
		if bits, _ := part.Mask.Size(); !whole.Contains(part.IP) || bits <= wholeBits {
			at.invalid(*except, "must be a strict subset of `cidr`")
		}
	}
}
