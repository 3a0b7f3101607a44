package kubelet

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// MaxRequests is how many requests one call may send.
const MaxRequests = 10_000

// Reply is the outcome of one simulated request.
type Reply struct {
	// Pod and Node are where the request was sent. They are empty if it had nowhere to go.
	Pod  string `json:"pod,omitempty"`
	Node string `json:"node,omitempty"`
	// Image is that of the container that answered.
	Image string `json:"image,omitempty"`
	// Error says why nothing answered.
	Error string `json:"error,omitempty"`
}

// watchRoutes keeps what kube-proxy and cluster DNS would know.
func (f *Fleet) watchRoutes(c *loop.Controller) {
	f.services = loop.WatchChanges(c, func(old, now *corev1.Service) []loop.Key {
		if now == nil {
			f.locked(func() { delete(f.turns, loop.KeyOf(old)) })
		}
		return nil
	})
	f.slicesOf = loop.Watch[*discoveryv1.EndpointSlice](c, nil).Index(func(slice *discoveryv1.EndpointSlice) []string {
		return []string{slice.Namespace + "/" + slice.Labels[discoveryv1.LabelServiceName]}
	})
}

// Request sends requests to a Service as a Pod in the namespace would, to each of its endpoints in turn. Like
// kube-proxy it goes by the EndpointSlices that it last heard of, so it needs no API server, and it goes on
// sending to a dead Pod until it hears otherwise.
func (f *Fleet) Request(namespace, target string, count int) ([]Reply, error) {
	if count < 1 || count > MaxRequests {
		return nil, fmt.Errorf("cannot send %d requests: the count must be from 1 to %d", count, MaxRequests)
	}
	if len(f.machines) == 0 {
		return nil, errors.New("this cluster has no simulated nodes to carry a request")
	}
	service, hostname, err := f.resolve(namespace, target)
	if err != nil {
		return nil, err
	}
	key, routes := loop.KeyOf(service), f.routes(service, hostname)

	f.mu.Lock()
	defer f.mu.Unlock()
	replies := make([]Reply, count)
	for i := range replies {
		if len(routes) == 0 {
			replies[i].Error = "connection refused: the Service has no ready endpoint"
			continue
		}
		replies[i] = f.deliver(routes[f.turns[key]%len(routes)], service)
		f.turns[key]++
	}
	return replies, nil
}

// resolve does the work of cluster DNS. A hostname is returned for a name such as db-0.db, which means one Pod.
func (f *Fleet) resolve(namespace, target string) (service *corev1.Service, hostname string, err error) {
	address, err := url.Parse("//" + strings.TrimPrefix(target, "http://"))
	if err != nil {
		return nil, "", fmt.Errorf("%q is not a Service's name: want NAME[.NAMESPACE[.svc.cluster.local]][:PORT]", target)
	}
	name := strings.TrimSuffix(strings.ToLower(address.Hostname()), ".")
	name, full := strings.CutSuffix(strings.TrimSuffix(name, ".cluster.local"), ".svc")
	// A short name is tried in the caller's own namespace first, as a Pod's resolver would.
	candidates := []string{name + "." + namespace, name}
	if full {
		candidates = candidates[1:]
	}
	for _, candidate := range candidates {
		parts := strings.Split(candidate, ".")
		if hostname = ""; len(parts) == 3 {
			hostname, parts = parts[0], parts[1:]
		}
		if len(parts) != 2 {
			continue
		}
		if service, ok := f.services.Get(loop.Key{Namespace: parts[1], Name: parts[0]}); ok {
			return service, hostname, checkReachable(service, address.Port())
		}
	}
	return nil, "", fmt.Errorf("no such host: the nodes know of no Service %q, looking from the namespace %q", target, namespace)
}

func checkReachable(service *corev1.Service, port string) error {
	if service.Spec.Type == corev1.ServiceTypeExternalName {
		return fmt.Errorf("the Service %s stands for %q, outside the simulation", service.Name, service.Spec.ExternalName)
	}
	offered := func(p corev1.ServicePort) bool { return strconv.Itoa(int(p.Port)) == port }
	if port != "" && service.Spec.ClusterIP != corev1.ClusterIPNone && !slices.ContainsFunc(service.Spec.Ports, offered) {
		return fmt.Errorf("the Service %s has no port %s", service.Name, port)
	}
	return nil
}

// routes returns the endpoints that are ready or, failing those, the ones that still serve as they shut down.
func (f *Fleet) routes(service *corev1.Service, hostname string) []discoveryv1.Endpoint {
	var ready, draining []discoveryv1.Endpoint
	for _, slice := range f.slicesOf(loop.KeyOf(service).String()) {
		if len(slice.Ports) == 0 && len(service.Spec.Ports) > 0 {
			continue // These Pods have no port of the name that the Service targets.
		}
		for _, endpoint := range slice.Endpoints {
			switch {
			case len(endpoint.Addresses) == 0, hostname != "" && ptr.Deref(endpoint.Hostname, "") != hostname:
			case ptr.Deref(endpoint.Conditions.Ready, true):
				ready = append(ready, endpoint)
			case ptr.Deref(endpoint.Conditions.Serving, false):
				draining = append(draining, endpoint)
			}
		}
	}
	if len(ready) == 0 {
		ready = draining
	}
	slices.SortFunc(ready, func(a, b discoveryv1.Endpoint) int { return cmp.Compare(a.Addresses[0], b.Addresses[0]) })
	return ready
}

// deliver hands one request to whatever is really at the endpoint's address.
func (f *Fleet) deliver(endpoint discoveryv1.Endpoint, service *corev1.Service) Reply {
	reply := Reply{Node: ptr.Deref(endpoint.NodeName, "")}
	if endpoint.TargetRef != nil {
		reply.Pod = endpoint.TargetRef.Name
	}
	address, _ := netip.ParseAddr(endpoint.Addresses[0])
	i := slices.IndexFunc(f.machines, func(m *machine) bool { return m.podCIDR.Contains(address) })
	if i < 0 {
		reply.Error = "no route to host: " + endpoint.Addresses[0] + " is on no simulated node"
		return reply
	}
	m, now := f.machines[i], time.Now()
	s := m.tenants[address]
	if s != nil {
		s.play(now)
	}
	switch {
	case !m.on:
		reply.Error = "timed out: " + m.name + " is stopped"
	case s == nil || !s.main().running():
		reply.Error = "connection refused: the container is not running"
	default:
		s.main().last.print(now, "answered a request for %s", service.Name)
		s.notify()
		reply = Reply{Pod: s.pod.Name, Node: m.name, Image: s.main().image}
	}
	return reply
}
