package network

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// A packet is the first of a connection, which is the only one that policies judge.
type packet struct {
	from, to *Host // to is nil if nobody has the address
	address  netip.AddrPort
	protocol corev1.Protocol
}

func (n *Network) allowEgress(ctx context.Context, r *route, p packet) error {
	if p.to == p.from {
		return nil
	}
	return n.enforce(ctx, r, p.from, networkingv1.PolicyTypeEgress, func(policy *networkingv1.NetworkPolicy) bool {
		return slices.ContainsFunc(policy.Spec.Egress, func(rule networkingv1.NetworkPolicyEgressRule) bool {
			return p.onPort(rule.Ports) && n.among(rule.To, policy.Namespace, p.to, p.address.Addr())
		})
	})
}

func (n *Network) allowIngress(ctx context.Context, r *route, p packet) error {
	// A Pod can always be reached from its own node, or it could not be probed.
	if p.from == p.to || p.from == p.to.node {
		return nil
	}
	return n.enforce(ctx, r, p.to, networkingv1.PolicyTypeIngress, func(policy *networkingv1.NetworkPolicy) bool {
		return slices.ContainsFunc(policy.Spec.Ingress, func(rule networkingv1.NetworkPolicyIngressRule) bool {
			return p.onPort(rule.Ports) && n.among(rule.From, policy.Namespace, p.from, p.from.address)
		})
	})
}

// enforce applies the policies that select a host, in one direction. With none, everything passes. With any, only
// what one of them allows: policies add up, and none can take away what another gives.
func (n *Network) enforce(ctx context.Context, r *route, h *Host, direction networkingv1.PolicyType,
	allows func(*networkingv1.NetworkPolicy) bool,
) error {
	pod, at := h.pod.Load(), strings.ToLower(string(direction))+" policy"
	if pod == nil {
		return nil
	}
	if err := n.sync(ctx); err != nil {
		return r.stop(at, dropped("%v", err))
	}
	var selecting, allowing []string
	for _, policy := range n.policies.In(pod.Namespace) {
		if slices.Contains(policy.Spec.PolicyTypes, direction) && selects(&policy.Spec.PodSelector, pod.Labels) {
			if selecting = append(selecting, policy.Name); allows(policy) {
				allowing = append(allowing, policy.Name)
			}
		}
	}
	switch {
	case len(selecting) == 0:
	case len(allowing) == 0:
		slices.Sort(selecting)
		return r.stop(at, dropped("the NetworkPolicy %s selects %s, and no %s rule allows this",
			strings.Join(selecting, ", "), h, strings.ToLower(string(direction))))
	default:
		r.pass(at, "allowed by the NetworkPolicy %s", slices.Min(allowing))
	}
	return nil
}

// onPort reports whether a rule's ports take the packet in. An empty list means all ports.
func (p packet) onPort(ports []networkingv1.NetworkPolicyPort) bool {
	number := int32(p.address.Port())
	return len(ports) == 0 || slices.ContainsFunc(ports, func(port networkingv1.NetworkPolicyPort) bool {
		switch {
		case ptr.Deref(port.Protocol, corev1.ProtocolTCP) != p.protocol:
			return false
		case port.Port == nil:
			return true
		case port.Port.Type == intstr.Int:
			return port.Port.IntVal <= number && number <= ptr.Deref(port.EndPort, port.Port.IntVal)
		case p.to == nil || p.to.pod.Load() == nil:
			return false
		}
		return slices.ContainsFunc(portsOf(p.to.pod.Load()), func(declared corev1.ContainerPort) bool {
			return declared.Name == port.Port.StrVal && declared.ContainerPort == number
		})
	})
}

// among reports whether the other end, whose host may be nil, is one of a rule's peers. An empty list means everybody.
func (n *Network) among(peers []networkingv1.NetworkPolicyPeer, namespace string, h *Host, address netip.Addr) bool {
	return len(peers) == 0 || slices.ContainsFunc(peers, func(peer networkingv1.NetworkPolicyPeer) bool {
		if block := peer.IPBlock; block != nil {
			holds := func(cidr string) bool {
				prefix, err := netip.ParsePrefix(cidr)
				return err == nil && prefix.Contains(address)
			}
			return holds(block.CIDR) && !slices.ContainsFunc(block.Except, holds)
		}
		if h == nil || h.pod.Load() == nil {
			return false
		}
		pod := h.pod.Load()
		if peer.PodSelector != nil && !selects(peer.PodSelector, pod.Labels) {
			return false
		}
		if peer.NamespaceSelector == nil {
			return pod.Namespace == namespace
		}
		return selects(peer.NamespaceSelector, n.namespaceLabels(pod.Namespace))
	})
}

func (n *Network) namespaceLabels(name string) map[string]string {
	if namespace, exists := n.namespaces.Get(loop.Key{Name: name}); exists {
		return namespace.Labels
	}
	return map[string]string{corev1.LabelMetadataName: name}
}

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return err == nil && parsed.Matches(set)
}
