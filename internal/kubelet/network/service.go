package network

import (
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"net"
	"net/netip"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// An endpoint is one place to which a Service may send a connection.
type endpoint struct {
	address             netip.AddrPort
	hostname, pod, node string
	ready               bool // otherwise it is shutting down, and still serves
}

// addressesOf returns the keys under which a Service is found: its addresses, and its node ports.
func addressesOf(service *corev1.Service) []string {
	keys := slices.Concat(service.Spec.ClusterIPs, service.Spec.ExternalIPs)
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		keys = append(keys, ingress.IP)
	}
	for _, port := range service.Spec.Ports {
		if port.NodePort != 0 {
			keys = append(keys, nodePortKey(port.NodePort))
		}
	}
	return keys
}

func nodePortKey(port int32) string { return fmt.Sprint(":", port) }

func serviceOf(slice *discoveryv1.EndpointSlice) loop.Key {
	return loop.Key{Namespace: slice.Namespace, Name: slice.Labels[discoveryv1.LabelServiceName]}
}

func serviceName(service *corev1.Service) string { return "Service " + loop.KeyOf(service).String() }

// IsAPI reports whether a Service is the one that stands for the API server.
func IsAPI(service *corev1.Service) bool {
	return service.Namespace == corev1.NamespaceDefault && service.Name == "kubernetes"
}

func headless(service *corev1.Service) bool { return service.Spec.ClusterIP == corev1.ClusterIPNone }

// findPort returns the first TCP port of a Service that is wanted, or nil.
func findPort(service *corev1.Service, wanted func(corev1.ServicePort) bool) *corev1.ServicePort {
	for i, port := range service.Spec.Ports {
		if port.Protocol == corev1.ProtocolTCP && wanted(port) {
			return &service.Spec.Ports[i]
		}
	}
	return nil
}

// endpoints lists, in order, those that serve a port of a Service. With no port it lists them all.
func (n *Network) endpoints(service *corev1.Service, port *corev1.ServicePort) (all []endpoint) {
	for _, slice := range n.slicesOf(loop.KeyOf(service).String()) {
		var number int32
		if port != nil {
			// The targetPort is looked up when the slice is written. Pods that lack its name are in a slice without it.
			i := slices.IndexFunc(slice.Ports, func(p discoveryv1.EndpointPort) bool { return ptr.Deref(p.Name, "") == port.Name })
			if i < 0 {
				continue
			}
			number = ptr.Deref(slice.Ports[i].Port, port.Port)
		}
		for _, e := range slice.Endpoints {
			if found, ok := readEndpoint(e, uint16(number)); ok {
				all = append(all, found)
			}
		}
	}
	slices.SortFunc(all, func(a, b endpoint) int { return a.address.Compare(b.address) })
	return slices.CompactFunc(all, func(a, b endpoint) bool { return a.address == b.address })
}

func readEndpoint(e discoveryv1.Endpoint, port uint16) (found endpoint, serves bool) {
	if len(e.Addresses) == 0 {
		return found, false
	}
	address, err := netip.ParseAddr(e.Addresses[0])
	found = endpoint{
		address: netip.AddrPortFrom(address, port), ready: ptr.Deref(e.Conditions.Ready, true),
		hostname: ptr.Deref(e.Hostname, ""), node: ptr.Deref(e.NodeName, ""),
	}
	if e.TargetRef != nil {
		found.pod = e.TargetRef.Name
	}
	return found, err == nil && (found.ready || ptr.Deref(e.Conditions.Serving, false))
}

// usable keeps the endpoints that are ready or, failing those, the ones that still serve as they shut down.
func usable(endpoints []endpoint) []endpoint {
	if !slices.ContainsFunc(endpoints, func(e endpoint) bool { return e.ready }) {
		return endpoints
	}
	return slices.DeleteFunc(endpoints, func(e endpoint) bool { return !e.ready })
}

// balance does the work of kube-proxy for a connection to a Service's own address.
func (n *Network) balance(r *route, from *Host, service *corev1.Service, port *corev1.ServicePort) (netip.AddrPort, error) {
	var only *Host
	if ptr.Deref(service.Spec.InternalTrafficPolicy, "") == corev1.ServiceInternalTrafficPolicyLocal {
		only = from.node
	}
	return n.balanceOn(r, from, only, service, port)
}

// balanceFromOutside is balance for a connection to a node port. A sender that is on no node counts as external.
func (n *Network) balanceFromOutside(r *route, from, node *Host, service *corev1.Service, port *corev1.ServicePort) (netip.AddrPort, error) {
	if service.Spec.ExternalTrafficPolicy != corev1.ServiceExternalTrafficPolicyLocal || from.node != nil {
		node = nil
	}
	return n.balanceOn(r, from, node, service, port)
}

// balanceOn picks an endpoint. If a node is given, only those on it will do.
func (n *Network) balanceOn(r *route, from, node *Host, service *corev1.Service, port *corev1.ServicePort) (netip.AddrPort, error) {
	if IsAPI(service) {
		return netip.AddrPort{}, r.stop(serviceName(service), errNoAPI)
	}
	endpoints := n.endpoints(service, port)
	if len(endpoints) == 0 {
		r.pass(serviceName(service), "%s", whyEmpty(service, port, len(n.endpoints(service, nil))))
		return netip.AddrPort{}, r.stop(serviceName(service), errNoEndpoint)
	}
	if node != nil {
		if endpoints = slices.DeleteFunc(endpoints, func(e endpoint) bool { return e.node != node.name }); len(endpoints) == 0 {
			return netip.AddrPort{}, r.stop(serviceName(service), dropped("the traffic policy is Local, and %s has no endpoint", node.name))
		}
	}
	endpoints = usable(endpoints)
	chosen := n.choose(r, from, service, endpoints)
	r.pass(serviceName(service), "port %d goes to %s, one of %d", port.Port, chosen, len(endpoints))
	return chosen, nil
}

func whyEmpty(service *corev1.Service, port *corev1.ServicePort, onOtherPorts int) string {
	switch {
	case onOtherPorts > 0:
		return "none of its Pods has a port named " + port.TargetPort.String()
	case len(service.Spec.Selector) == 0:
		return "it has no selector, and no EndpointSlice lists a ready address for it"
	}
	return "no ready Pod has the labels " + labels.Set(service.Spec.Selector).String()
}

// choose takes the endpoints in turn, or always the same for a client if the Service has session affinity.
func (n *Network) choose(r *route, from *Host, service *corev1.Service, endpoints []endpoint) netip.AddrPort {
	n.mu.Lock()
	turn := n.turns[loop.KeyOf(service)]
	n.turns[loop.KeyOf(service)]++
	n.mu.Unlock()
	if service.Spec.SessionAffinity == corev1.ServiceAffinityClientIP {
		turn = int(crc32.ChecksumIEEE(from.address.AsSlice()) >> 1)
	}
	chosen := endpoints[turn%len(endpoints)]
	r.update(func() { r.service, r.reply.Pod, r.reply.Node = service.Name, chosen.pod, chosen.node })
	return chosen.address
}

// DialService connects to an endpoint of a Service without going through its address, as proxies do. The port
// is a name or a number. If it is empty, it means the port that has no name.
func (h *Host) DialService(ctx context.Context, service loop.Key, port string) (net.Conn, error) {
	return h.dialService(ctx, &route{}, service, port)
}

func (h *Host) dialService(ctx context.Context, r *route, key loop.Key, name string) (net.Conn, error) {
	service, exists := h.network.services.Get(key)
	if !exists {
		return nil, r.stop("Service "+key.String(), refused("there is no Service %s", key.Name))
	}
	port := findPort(service, func(p corev1.ServicePort) bool { return p.Name == name || strconv.Itoa(int(p.Port)) == name })
	if port == nil {
		return nil, r.stop(serviceName(service), refused("the Service %s has no port %s", key.Name, cmp.Or(name, "without a name")))
	}
	to, err := h.network.balanceOn(r, h, nil, service, port)
	if err != nil {
		return nil, err
	}
	return h.dial(ctx, r, to)
}
