package network

import (
	"net/netip"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// podRangeBits is the length of the prefix from which a node gives addresses to its Pods.
const podRangeBits = 24

// A Host has an address and ports of its own, like a network namespace in Linux. It is a node or a Pod.
type Host struct {
	network *Network
	address netip.Addr
	name    string                     // of a node
	node    *Host                      // itself for a node, and nil for a stand-in
	pod     atomic.Pointer[corev1.Pod] // nil for a node
	off     atomic.Bool

	sockets []*Sockets // guarded by network.mu
}

// AddNode connects a machine, to which the addresses in podCIDR are routed.
func (n *Network) AddNode(name string, address netip.Addr, podCIDR netip.Prefix) *Host {
	h := &Host{network: n, address: address, name: name}
	h.node = h
	n.mu.Lock()
	defer n.mu.Unlock()
	n.hosts[address], n.nodes[podCIDR] = h, h
	return h
}

// SetPower says whether a node is on. One that is off answers nothing.
func (h *Host) SetPower(on bool) { h.off.Store(!on) }

// AddPod connects a Pod on this node.
func (h *Host) AddPod(pod *corev1.Pod, address netip.Addr) *Host {
	added := &Host{network: h.network, address: address, node: h}
	added.pod.Store(pod)
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	h.network.hosts[address] = added
	return added
}

// UpdatePod takes in a Pod's latest labels.
func (h *Host) UpdatePod(pod *corev1.Pod) { h.pod.Store(pod) }

// RemovePod disconnects a Pod.
func (h *Host) RemovePod() {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	if h.network.hosts[h.address] == h {
		delete(h.network.hosts, h.address)
	}
}

// Client returns a sender that policies take for a Pod in the namespace, with no labels.
func (n *Network) Client(namespace string) *Host { return n.standIn(clientAddress, namespace, "", nil) }

func (n *Network) standIn(address netip.Addr, namespace, name string, labels map[string]string) *Host {
	h := &Host{network: n, address: address}
	h.pod.Store(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: labels}})
	return h
}

// locate returns who has an address, and the node that it is routed to. Either may be nil.
func (n *Network) locate(address netip.Addr) (host, node *Host) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if host = n.hosts[address]; host != nil {
		return host, host.node
	}
	return nil, n.nodes[netip.PrefixFrom(address, podRangeBits).Masked()]
}

// hostPort finds the Pod that has taken a port of this node, and the address of the container's port behind it.
func (h *Host) hostPort(port uint16) (to netip.AddrPort, found bool) {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	for _, other := range h.network.hosts {
		if other.node != h || other == h {
			continue
		}
		for _, p := range portsOf(other.pod.Load()) {
			if p.HostPort == int32(port) && p.Protocol == corev1.ProtocolTCP {
				return netip.AddrPortFrom(other.address, uint16(p.ContainerPort)), true
			}
		}
	}
	return to, false
}

func portsOf(pod *corev1.Pod) (ports []corev1.ContainerPort) {
	for _, containers := range [][]corev1.Container{pod.Spec.Containers, pod.Spec.InitContainers} {
		for i := range containers {
			ports = append(ports, containers[i].Ports...)
		}
	}
	return ports
}

// String names the host in a Hop.
func (h *Host) String() string {
	switch pod := h.pod.Load(); {
	case h == h.network.internet:
		return "Internet"
	case pod == nil:
		return "node " + h.name
	case h == h.network.gateway:
		return "Ingress"
	case pod.Name == "":
		return "a Pod with no labels in " + pod.Namespace
	default:
		return "Pod " + pod.Namespace + "/" + pod.Name
	}
}
