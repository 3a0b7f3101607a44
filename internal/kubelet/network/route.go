package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// firstClientPort is where Linux starts the ports that it gives to clients.
const firstClientPort = 32768

// dial opens a connection from this host.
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
	receiver, node := h.network.locate(to.Addr())
	p := packet{from: h, to: receiver, address: to, protocol: corev1.ProtocolTCP}
	if err := h.network.allowEgress(ctx, r, p); err != nil {
		return nil, err
	}
	switch {
	case receiver == nil && node == nil:
		return nil, r.stop("network", unreachable("%s is on no simulated node", to.Addr()))
	case node != nil && node.off.Load():
		return nil, r.stop("node "+node.name, dropped("%s is stopped", node.name))
	case receiver == nil:
		return nil, r.stop("node "+node.name, errNotRunning)
	}
	if err := h.network.allowIngress(ctx, r, p); err != nil {
		return nil, err
	}
	return receiver.deliver(r, from, to)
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
	if l.owner.pod != "" {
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

// String names the host in a Hop.
func (h *Host) String() string {
	switch pod := h.pod.Load(); {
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

// A Hop is one step on the way of a request.
type Hop struct {
	At      string `json:"at"`
	Outcome string `json:"outcome"`
}

// A route is the way that one connection has gone. An Ingress adds to it from its own goroutine.
type route struct {
	explain bool // whether to keep the hops

	mu      sync.Mutex
	hops    []Hop
	address netip.AddrPort // that was dialled last
	service string         // that it went through last
	reply   Reply
}

func (r *route) update(change func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change()
}

func (r *route) pass(at, format string, args ...any) {
	if r.explain {
		r.update(func() { r.hops = append(r.hops, Hop{at, fmt.Sprintf(format, args...)}) })
	}
}

// stop notes where and why the route ends, and returns the reason.
func (r *route) stop(at string, err error) error {
	r.pass(at, "%v", err)
	r.update(func() { r.reply.Error = cmp.Or(r.reply.Error, err.Error()) })
	return err
}

func (r *route) asked() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return cmp.Or(r.service, r.address.String())
}

func (r *route) result() (Reply, []Hop) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.reply, slices.Clone(r.hops)
}

// A failure is one of the userland's errors, with a reason that a real client would not be told.
type failure struct {
	kind error
	text string
}

func (f failure) Error() string { return f.text }
func (f failure) Unwrap() error { return f.kind }

var (
	errNotRunning = refused("the container is not running")
	errNoAPI      = failure{errors.ErrUnsupported, "a connection from a Pod to the API server is not simulated"}
	errNoEndpoint = refused("the Service has no ready endpoint")
)

func refused(format string, args ...any) error {
	return failure{userland.ErrRefused, "connection refused: " + fmt.Sprintf(format, args...)}
}

func dropped(format string, args ...any) error {
	return failure{userland.ErrDropped, "timed out: " + fmt.Sprintf(format, args...)}
}

func unreachable(format string, args ...any) error {
	return failure{userland.ErrUnreachable, "no route to host: " + fmt.Sprintf(format, args...)}
}
