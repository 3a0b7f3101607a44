package network

import (
	"context"
	"errors"
	"net/netip"
	"sync"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// Domain is the end of every name in the cluster.
const Domain = "cluster.local"

var (
	// ClusterDNS is the name server that knows Services and Pods.
	ClusterDNS = netip.MustParseAddr("10.0.0.10")
	// Gateway is the nodes' own name server, and the Ingress controller.
	Gateway = netip.MustParseAddr("172.18.0.1")
	// clientAddress is where a request comes from if no Pod sends it.
	clientAddress = netip.MustParseAddr("10.244.0.2")
)

// Network connects the hosts of one cluster. It calls nobody while it holds its lock.
type Network struct {
	services   loop.Informer[*corev1.Service]
	servicesAt func(address string) []*corev1.Service
	slices     loop.Informer[*discoveryv1.EndpointSlice]
	slicesOf   func(service string) []*discoveryv1.EndpointSlice
	policies   loop.Lazy[*networkingv1.NetworkPolicy]
	ingresses  loop.Lazy[*networkingv1.Ingress]
	namespaces loop.Lazy[*corev1.Namespace]

	// These stand in for the Pods of CoreDNS and of an Ingress controller, so that policies can select them.
	nameServer, gateway *Host
	internet            *Host

	mu       sync.Mutex
	hosts    map[netip.Addr]*Host
	nodes    map[netip.Prefix]*Host // by the range of their Pods
	turns    map[loop.Key]int       // for each Service, how many connections it has been sent
	lastPort uint16                 // of a client
	closed   bool
	servers  sync.WaitGroup
}

// New returns a network with no nodes, during the setup of the controller whose caches it reads.
func New(c *loop.Controller) *Network {
	n := &Network{hosts: map[netip.Addr]*Host{}, nodes: map[netip.Prefix]*Host{}, turns: map[loop.Key]int{}}
	n.policies = loop.WatchLazily[*networkingv1.NetworkPolicy](c, nil)
	n.ingresses = loop.WatchLazily[*networkingv1.Ingress](c, nil)
	n.namespaces = loop.WatchLazily[*corev1.Namespace](c, nil)
	n.services = loop.WatchChanges(c, n.serviceChanged)
	n.servicesAt = n.services.Index(addressesOf)
	n.slices = loop.Watch[*discoveryv1.EndpointSlice](c, nil)
	n.slicesOf = n.slices.Index(func(slice *discoveryv1.EndpointSlice) []string { return []string{serviceOf(slice).String()} })

	n.nameServer = n.standIn(ClusterDNS, metav1.NamespaceSystem, "coredns", map[string]string{"k8s-app": "kube-dns"})
	n.gateway = n.standIn(Gateway, "ingress-nginx", "ingress-nginx", map[string]string{"app.kubernetes.io/name": "ingress-nginx"})
	n.hosts[Gateway] = n.gateway
	n.gateway.Open("", "").listen(netip.AddrPortFrom(netip.IPv4Unspecified(), httpPort), n.inBackground(n.serveIngress))
	n.addInternet()
	return n
}

func (n *Network) serviceChanged(old, now *corev1.Service) []loop.Key {
	switch {
	case now == nil:
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.turns, loop.KeyOf(old))
	case !IsAPI(now):
		n.Prepare()
	}
	return nil
}

// Prepare starts the caches that only traffic needs. It is called once there is something to send to, since
// they could not be filled after quorum is lost.
func (n *Network) Prepare() {
	n.policies.Start()
	n.ingresses.Start()
	n.namespaces.Start()
}

func (n *Network) sync(ctx context.Context) error {
	n.Prepare()
	return errors.Join(n.policies.Sync(ctx), n.ingresses.Sync(ctx), n.namespaces.Sync(ctx))
}

// Services returns the Services of a namespace, as last heard of.
func (n *Network) Services(namespace string) []*corev1.Service { return n.services.In(namespace) }

// Close waits for the connections that the network serves itself, each of which ends when its client hangs up.
func (n *Network) Close() {
	n.mu.Lock()
	n.closed = true
	n.mu.Unlock()
	n.servers.Wait()
}

// inBackground returns a listener's function that gives each connection a goroutine, and closes it afterwards.
func (n *Network) inBackground(serve func(*conn)) func(*conn) {
	return func(c *conn) {
		n.mu.Lock()
		defer n.mu.Unlock()
		if n.closed {
			_ = c.Close()
			return
		}
		n.servers.Go(func() {
			defer c.Close()
			serve(c)
		})
	}
}
