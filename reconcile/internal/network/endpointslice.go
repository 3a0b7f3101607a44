package network

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

const (
	sliceManager = "endpointslice-controller.k8s.io"
	// maxSliceSize bounds what must be rewritten, and sent to every node, when one Pod changes.
	maxSliceSize = 100
)

type endpointSlices struct {
	*loop.Controller
	backends *backends
	cache    loop.Informer[*discoveryv1.EndpointSlice]
	slicesOf func(service string) []*discoveryv1.EndpointSlice
}

// EndpointSlices lists the Pods behind each Service, for the nodes to route by.
func EndpointSlices(c *loop.Controller) loop.Reconciler {
	e := &endpointSlices{Controller: c, backends: watchBackends(c), cache: loop.Watch(c, serviceOfSlice)}
	e.slicesOf = e.cache.Index(func(slice *discoveryv1.EndpointSlice) (services []string) {
		for _, key := range serviceOfSlice(slice) {
			services = append(services, key.String())
		}
		return services
	})
	return e.reconcile
}

func serviceOfSlice(slice *discoveryv1.EndpointSlice) []loop.Key {
	if slice.Labels[discoveryv1.LabelManagedBy] != sliceManager {
		return nil
	}
	return []loop.Key{{Namespace: slice.Namespace, Name: slice.Labels[discoveryv1.LabelServiceName]}}
}

func (e *endpointSlices) reconcile(ctx context.Context, key loop.Key) error {
	service, ok := e.backends.services.Get(key)
	if !ok || objects.Deleting(service) || !hasBackends(service) {
		return nil // Its slices are the garbage collector's.
	}
	existing := slices.DeleteFunc(e.slicesOf(key.String()), func(s *discoveryv1.EndpointSlice) bool { return objects.Deleting(s) })
	slices.SortFunc(existing, func(a, b *discoveryv1.EndpointSlice) int { return cmp.Compare(a.Name, b.Name) })
	client := e.Client().DiscoveryV1().EndpointSlices(key.Namespace)

	for _, slice := range e.pack(service, existing) {
		var err error
		named := func(s *discoveryv1.EndpointSlice) bool { return s.Name == slice.Name }
		switch i := slices.IndexFunc(existing, named); {
		case i < 0:
			_, err = objects.Create(ctx, e.cache, client.Create, slice)
		case !equality.Semantic.DeepEqual(slice, existing[i]):
			_, err = objects.Update(ctx, e.cache, client.Update, slice)
		}
		if err != nil {
			return err
		}
		existing = slices.DeleteFunc(existing, named)
	}
	for _, unused := range existing {
		if err := objects.Delete(ctx, e.cache, client.Delete, unused); err != nil {
			return err
		}
	}
	return nil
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

	for _, group := range groupByPorts(service, e.backends.of(service)) {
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
		slice.Labels = inheritedLabels(service, map[string]string{
			discoveryv1.LabelServiceName: service.Name, discoveryv1.LabelManagedBy: sliceManager,
		})
	}
	return packed
}

// newSlice takes the first free name of a fixed series, so that a create that is repeated makes no twin.
func (e *endpointSlices) newSlice(service *corev1.Service, others []*discoveryv1.EndpointSlice) *discoveryv1.EndpointSlice {
	for n := 0; ; n++ {
		sum := sha256.Sum256(fmt.Append(nil, service.UID, n))
		name := service.Name + "-" + rand.SafeEncodeString(fmt.Sprintf("%x", sum)[:5])
		_, taken := e.cache.Get(loop.Key{Namespace: service.Namespace, Name: name})
		if !taken && !slices.ContainsFunc(others, func(s *discoveryv1.EndpointSlice) bool { return s.Name == name }) {
			return &discoveryv1.EndpointSlice{ObjectMeta: metav1.ObjectMeta{
				Name:            name,
				GenerateName:    service.Name + "-",
				OwnerReferences: []metav1.OwnerReference{objects.OwnerRef(service)},
			}}
		}
	}
}

func slicePorts(ports []corev1.EndpointPort) (converted []discoveryv1.EndpointPort) {
	for _, p := range ports {
		converted = append(converted, discoveryv1.EndpointPort{Name: &p.Name, Port: &p.Port, Protocol: &p.Protocol, AppProtocol: p.AppProtocol})
	}
	return converted
}
