package network

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/loop"
)

const (
	dnsPort     = 53
	serviceZone = ".svc." + Domain
	podZone     = ".pod." + Domain
	maxAliases  = 8 // in a chain of ExternalName Services, which may be a loop
)

// SearchDomains are what a Pod's resolver adds to a short name, in order.
func SearchDomains(namespace string) []string {
	return []string{namespace + serviceZone, "svc." + Domain, Domain}
}

// Query implements [userland.Network].
func (h *Host) Query(ctx context.Context, server netip.Addr, kind, name string) ([]userland.Record, error) {
	if err := h.reachNameServer(ctx, &route{}, server); err != nil {
		return nil, err
	}
	var records []userland.Record
	switch n, name := h.network, strings.ToLower(name); {
	case kind == "A" && server == Gateway:
		records = n.publicRecords(name)
	case server == Gateway:
	case kind == "A":
		records = n.addressRecords(name, maxAliases)
	case kind == "SRV":
		records = n.serviceRecords(name)
	case kind == "PTR":
		records = n.pointerRecords(name)
	}
	if len(records) == 0 {
		return nil, errNoRecords(name)
	}
	return records, nil
}

// reachNameServer sends a question the way of any other packet. So a policy that allows no egress stops DNS too.
func (h *Host) reachNameServer(ctx context.Context, r *route, server netip.Addr) error {
	n := h.network
	if err := n.sync(ctx); err != nil {
		return r.stop("DNS", dropped("%v", err))
	}
	p := packet{from: h, address: netip.AddrPortFrom(server, dnsPort), protocol: corev1.ProtocolUDP}
	switch server {
	case ClusterDNS:
		p.to = n.nameServer
	case Gateway:
	default:
		return unreachable("there is no name server at %s", server)
	}
	return n.allowEgress(ctx, r, p)
}

// serviceNamed reads [HOST.]SERVICE.NAMESPACE.svc.cluster.local. The Service is nil if there is none.
func (n *Network) serviceNamed(name string) (service *corev1.Service, host string) {
	name, inZone := strings.CutSuffix(name, serviceZone)
	parts := strings.Split(name, ".")
	if !inZone || len(parts) < 2 {
		return nil, ""
	}
	first := len(parts) - 2
	service, _ = n.services.Get(loop.Key{Name: parts[first], Namespace: parts[first+1]})
	return service, strings.Join(parts[:first], ".")
}

func fullName(service loop.Key) string { return service.Name + "." + service.Namespace + serviceZone }

// name is the first label of an endpoint's own name: the Pod's hostname, or else its address.
func (e endpoint) name() string {
	return cmp.Or(e.hostname, strings.ReplaceAll(e.address.Addr().String(), ".", "-"))
}

// published lists the endpoints that have names: the ready ones, and of those only the host's if one is given.
func (n *Network) published(service *corev1.Service, port *corev1.ServicePort, host string) []endpoint {
	return slices.DeleteFunc(n.endpoints(service, port), func(e endpoint) bool { return !e.ready || host != "" && e.name() != host })
}

func (n *Network) addressRecords(name string, aliases int) (records []userland.Record) {
	add := func(kind, value string) {
		records = append(records, userland.Record{Name: name, Kind: kind, Value: value})
	}
	switch service, host := n.serviceNamed(name); {
	case strings.HasSuffix(name, podZone):
		dashed, _, _ := strings.Cut(name, ".")
		if address, err := netip.ParseAddr(strings.ReplaceAll(dashed, "-", ".")); err == nil {
			add("A", address.String())
		}
	case service == nil:
		return n.publicRecords(name)
	case host != "" || headless(service):
		for _, e := range n.published(service, nil, host) {
			add("A", e.address.Addr().String())
		}
	case service.Spec.Type != corev1.ServiceTypeExternalName:
		add("A", service.Spec.ClusterIP)
	case aliases > 0:
		target := strings.TrimSuffix(service.Spec.ExternalName, ".")
		add("CNAME", target)
		return append(records, n.addressRecords(target, aliases-1)...)
	}
	return records
}

// serviceRecords answers for all ports of a Service, or for one as in _http._tcp.web.shop.svc.cluster.local.
func (n *Network) serviceRecords(name string) (records []userland.Record) {
	service, asked := n.serviceNamed(name)
	if service == nil {
		return nil
	}
	add := func(target string, port int) {
		records = append(records, userland.Record{Name: name, Kind: "SRV", Value: target, Port: port})
	}
	for _, port := range service.Spec.Ports {
		switch {
		case asked != "" && asked != strings.ToLower("_"+port.Name+"._"+string(port.Protocol)):
		case !headless(service):
			add(fullName(loop.KeyOf(service)), int(port.Port))
		default:
			for _, e := range n.published(service, &port, "") {
				add(e.name()+"."+fullName(loop.KeyOf(service)), int(e.address.Port()))
			}
		}
	}
	return records
}

func (n *Network) pointerRecords(address string) (records []userland.Record) {
	add := func(name string) { records = append(records, userland.Record{Name: address, Kind: "PTR", Value: name}) }
	if address == ClusterDNS.String() {
		add("kube-dns.kube-system" + serviceZone)
	}
	for _, service := range n.servicesAt(address) {
		add(fullName(loop.KeyOf(service)))
	}
	for _, slice := range n.slices.All() {
		for _, listed := range slice.Endpoints {
			if e, serves := readEndpoint(listed, 0); serves && e.ready && e.address.Addr().String() == address {
				add(e.name() + "." + fullName(serviceOf(slice)))
			}
		}
	}
	slices.SortFunc(records, func(a, b userland.Record) int { return cmp.Compare(a.Value, b.Value) })
	return records
}
