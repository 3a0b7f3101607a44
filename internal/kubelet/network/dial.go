package network

import (
	"context"
	"net"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
)

// firstClientPort is where Linux starts the ports that it gives to clients.
const firstClientPort = 32768

// Dial implements [userland.Network].
func (h *Host) Dial(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
	return h.dial(ctx, &route{}, to)
}

func (h *Host) dial(ctx context.Context, r *route, to netip.AddrPort) (net.Conn, error) {
	r.update(func() { r.address = to })
	from := h.address
	if to.Addr().IsLoopback() || to.Addr().IsUnspecified() {
		from = netip.AddrFrom4([4]byte{127, 0, 0, 1})
		return h.deliver(r, from, netip.AddrPortFrom(from, to.Port()))
	}
	to, err := h.translate(r, to)
	if err != nil {
		return nil, err
	}
	receiver, err := h.forward(ctx, r, to, corev1.ProtocolTCP)
	if err != nil {
		return nil, err
	}
	return receiver.deliver(r, from, to)
}

// Ping implements [userland.Network]. Nobody answers for a Service's address, since only its ports are translated.
func (h *Host) Ping(ctx context.Context, to netip.Addr) (err error) {
	if !to.IsLoopback() {
		_, err = h.forward(ctx, &route{}, netip.AddrPortFrom(to, 0), "ICMP")
	}
	return err
}

// forward takes a packet to the host that has its address, past the policies at both ends.
func (h *Host) forward(ctx context.Context, r *route, to netip.AddrPort, protocol corev1.Protocol) (*Host, error) {
	receiver, node := h.network.locate(to.Addr())
	p := packet{from: h, to: receiver, address: to, protocol: protocol}
	if err := h.network.allowEgress(ctx, r, p); err != nil {
		return nil, err
	}
	switch {
	case receiver == nil && node == nil && !to.Addr().IsPrivate():
		return nil, r.stop("network", unsupported("%s, which is outside the cluster,", to.Addr()))
	case receiver == nil && node == nil:
		return nil, r.stop("network", unreachable("%s is on no simulated node", to.Addr()))
	case node != nil && node.off.Load():
		return nil, r.stop("node "+node.name, dropped("%s is stopped", node.name))
	case receiver == nil:
		return nil, r.stop("node "+node.name, errNotRunning)
	}
	return receiver, h.network.allowIngress(ctx, r, p)
}

// translate replaces an address that is a Service's, or a node's port that stands for a Pod's, as NAT does.
func (h *Host) translate(r *route, to netip.AddrPort) (netip.AddrPort, error) {
	n := h.network
	if services := n.servicesAt(to.Addr().String()); len(services) > 0 {
		for _, service := range services {
			if port := findPort(service, func(p corev1.ServicePort) bool { return p.Port == int32(to.Port()) }); port != nil {
				return n.balance(r, h, service, port)
			}
		}
		// A node's address may be among a Service's external ones, and has other ports of its own.
		if host, _ := n.locate(to.Addr()); host == nil {
			return to, r.stop(serviceName(services[0]), dropped("the Service %s has no port %d", services[0].Name, to.Port()))
		}
	}
	node, _ := n.locate(to.Addr())
	if node == nil || node.node != node || node.off.Load() {
		return to, nil
	}
	for _, service := range n.servicesAt(nodePortKey(int32(to.Port()))) {
		if port := findPort(service, func(p corev1.ServicePort) bool { return p.NodePort == int32(to.Port()) }); port != nil {
			r.pass("node "+node.name, "port %d is a node port of %s", to.Port(), serviceName(service))
			return n.balanceFromOutside(r, h, node, service, port)
		}
	}
	if behind, found := node.hostPort(to.Port()); found {
		r.pass("node "+node.name, "port %d is a host port for %s", to.Port(), behind)
		return behind, nil
	}
	return to, nil
}

// deliver hands a connection to whatever listens on this host.
func (h *Host) deliver(r *route, from netip.Addr, to netip.AddrPort) (net.Conn, error) {
	r.update(func() {
		if h.node != nil {
			r.reply.Node = h.node.name
		}
		if pod := h.pod.Load(); pod != nil && h.node != nil {
			r.reply.Pod = pod.Name
		}
	})
	l, err := h.accept(to)
	if err != nil {
		return nil, r.stop(h.String(), err)
	}
	if l.owner.image != "" {
		r.update(func() { r.reply.Pod, r.reply.Image = l.owner.pod, l.owner.image })
		r.pass(h.String(), "%s takes the connection on port %d", l.owner.image, to.Port())
	}
	client, server := connect(netip.AddrPortFrom(from, h.network.clientPort()), to, r)
	l.serve(server)
	return client, nil
}

func (n *Network) clientPort() uint16 {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lastPort = max(n.lastPort+1, firstClientPort)
	return n.lastPort
}
