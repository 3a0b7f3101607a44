package network

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

const (
	sliceManager = "endpointslice-controller.k8s.io"
	// maxSliceSize bounds what must be rewritten, and sent to every node, when one Pod changes.
	maxSliceSize = 100
)

type endpointSlices struct {
	sliceWriter
	backends *backends
	nodes    loop.Informer[*corev1.Node]
}

// EndpointSlices lists the Pods behind each Service, for the nodes to route by.
func EndpointSlices(c *loop.Controller) loop.Reconciler {
	e := &endpointSlices{sliceWriter: watchSlices(c, sliceManager), backends: watchBackends(c)}
	e.nodes = loop.WatchChanges(c, func(old, now *corev1.Node) []loop.Key {
		if old != nil && now != nil && capacityOf(old) == capacityOf(now) && zoneOf(old) == zoneOf(now) {
			return nil
		}
		return objects.Keys(objects.Where(e.backends.services.All(), hasBackends))
	})
	return e.reconcile
}

func (e *endpointSlices) reconcile(ctx context.Context, key loop.Key) error {
	service, ok := e.backends.services.Get(key)
	if !ok || objects.Deleting(service) || !hasBackends(service) {
		return nil // Its slices are the garbage collector's.
	}
	existing := e.of(key)
	return e.replace(ctx, existing, e.pack(service, existing))
}

// groups returns the Service's endpoints with their zones and hints. A Pod whose node does not exist cannot be reached.
func (e *endpointSlices) groups(service *corev1.Service) []*portGroup {
	groups := groupByPorts(service, objects.Where(e.backends.of(service), func(pod *corev1.Pod) bool {
		_, exists := e.nodes.Get(loop.Key{Name: pod.Spec.NodeName})
		return exists || service.Spec.PublishNotReadyAddresses
	}))
	var all []*discoveryv1.Endpoint
	for _, group := range groups {
		for i := range group.endpoints {
			endpoint := &group.endpoints[i]
			if node, ok := e.nodes.Get(loop.Key{Name: ptr.Deref(endpoint.NodeName, "")}); ok && zoneOf(node) != "" {
				endpoint.Zone = new(zoneOf(node))
			}
			all = append(all, endpoint)
		}
	}
	e.addHints(service, all)
	return groups
}

// pack returns the slices that the Service should have. An endpoint stays in the slice where it is, so that
// few slices change.
func (e *endpointSlices) pack(service *corev1.Service, existing []*discoveryv1.EndpointSlice) (packed []*discoveryv1.EndpointSlice) {
	home := map[types.UID]*discoveryv1.EndpointSlice{}
	for _, old := range existing {
		if !metav1.IsControlledBy(old, service) {
			continue // It belongs to an earlier Service of the same name.
		}
		slice := &discoveryv1.EndpointSlice{ObjectMeta: *old.ObjectMeta.DeepCopy(), TypeMeta: old.TypeMeta, Ports: old.Ports}
		packed = append(packed, slice)
		for _, endpoint := range old.Endpoints {
			if endpoint.TargetRef != nil {
				home[endpoint.TargetRef.UID] = slice
			}
		}
	}

	for _, group := range e.groups(service) {
		ports := slicePorts(group.ports)
		suits := func(s *discoveryv1.EndpointSlice) bool {
			return len(s.Endpoints) == 0 || len(s.Endpoints) < maxSliceSize && equality.Semantic.DeepEqual(s.Ports, ports)
		}
		var homeless []discoveryv1.Endpoint
		for _, endpoint := range group.endpoints {
			if slice := home[endpoint.TargetRef.UID]; slice != nil && suits(slice) {
				slice.Ports, slice.Endpoints = ports, append(slice.Endpoints, endpoint)
			} else {
				homeless = append(homeless, endpoint)
			}
		}
		for _, endpoint := range homeless {
			i := slices.IndexFunc(packed, suits)
			if i < 0 {
				i, packed = len(packed), append(packed, e.newSlice(service, packed))
			}
			packed[i].Ports, packed[i].Endpoints = ports, append(packed[i].Endpoints, endpoint)
		}
	}
	return e.finish(service, packed)
}

// finish drops the empty slices, except that a Service without Pods keeps one, to show that it has been seen.
func (e *endpointSlices) finish(service *corev1.Service, packed []*discoveryv1.EndpointSlice) []*discoveryv1.EndpointSlice {
	if len(packed) == 0 {
		packed = append(packed, e.newSlice(service, nil))
	}
	first := packed[0]
	if packed = slices.DeleteFunc(packed, func(s *discoveryv1.EndpointSlice) bool { return len(s.Endpoints) == 0 }); len(packed) == 0 {
		first.Ports, packed = nil, append(packed, first)
	}
	for _, slice := range packed {
		slices.SortFunc(slice.Endpoints, func(a, b discoveryv1.Endpoint) int { return cmp.Compare(a.TargetRef.Name, b.TargetRef.Name) })
		slice.AddressType = discoveryv1.AddressTypeIPv4
		slice.Labels = inheritedLabels(service, e.labels(service.Name))
	}
	return packed
}
