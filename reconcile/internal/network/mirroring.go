package network

import (
	"context"
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

const mirrorManager = "endpointslicemirroring-controller.k8s.io"

// Mirroring copies Endpoints that were written by hand into EndpointSlices, which are all that the nodes read.
func Mirroring(c *loop.Controller) loop.Reconciler {
	services, lists := loop.Watch(c, loop.Self[*corev1.Service]), loop.Watch(c, loop.Self[*corev1.Endpoints])
	w := watchSlices(c, mirrorManager)
	return func(ctx context.Context, key loop.Key) error {
		var wanted []*discoveryv1.EndpointSlice
		existing := w.of(key)
		service, served := services.Get(key)
		if list, ok := lists.Get(key); ok && served && len(service.Spec.Selector) == 0 && mirrored(list) {
			wanted = w.mirror(list, existing)
		}
		return w.replace(ctx, existing, wanted)
	}
}

// mirrored is false of Endpoints that ask not to be, or that serve as a lock.
func mirrored(list *corev1.Endpoints) bool {
	_, isLock := list.Annotations["control-plane.alpha.kubernetes.io/leader"]
	return list.Labels[discoveryv1.LabelSkipMirror] != "true" && !isLock && !objects.Deleting(list)
}

// mirror gives each of the contents a slice, and takes over an existing one's name where it can.
func (w sliceWriter) mirror(list *corev1.Endpoints, existing []*discoveryv1.EndpointSlice) (wanted []*discoveryv1.EndpointSlice) {
	spare := objects.Where(existing, func(s *discoveryv1.EndpointSlice) bool { return metav1.IsControlledBy(s, list) })
	for _, slice := range contentsOf(list) {
		i := slices.IndexFunc(spare, func(s *discoveryv1.EndpointSlice) bool {
			return s.AddressType == slice.AddressType && equality.Semantic.DeepEqual(s.Ports, slice.Ports)
		})
		if i < 0 {
			slice.ObjectMeta = w.newSlice(list, wanted).ObjectMeta
		} else {
			slice.TypeMeta, slice.ObjectMeta = spare[i].TypeMeta, *spare[i].ObjectMeta.DeepCopy()
			spare = slices.Delete(spare, i, i+1)
		}
		slice.Labels, slice.Annotations = objects.Merged(list.Labels, w.labels(list.Name)), objects.Merged(list.Annotations)
		delete(slice.Annotations, corev1.LastAppliedConfigAnnotation)
		delete(slice.Annotations, corev1.EndpointsLastChangeTriggerTime)
		wanted = append(wanted, slice)
	}
	return wanted
}

// contentsOf sorts the addresses by their ports and their family, since a slice has only one of each.
func contentsOf(list *corev1.Endpoints) (contents []*discoveryv1.EndpointSlice) {
	for _, subset := range list.Subsets {
		ports := slicePorts(subset.Ports)
		for n, address := range slices.Concat(subset.Addresses, subset.NotReadyAddresses) {
			ip, err := netip.ParseAddr(address.IP)
			if err != nil || n >= maxEndpoints {
				continue
			}
			family := discoveryv1.AddressTypeIPv6
			if ip = ip.Unmap(); ip.Is4() {
				family = discoveryv1.AddressTypeIPv4
			}
			i := slices.IndexFunc(contents, func(s *discoveryv1.EndpointSlice) bool {
				return s.AddressType == family && len(s.Endpoints) < maxEndpoints && equality.Semantic.DeepEqual(s.Ports, ports)
			})
			if i < 0 {
				i, contents = len(contents), append(contents, &discoveryv1.EndpointSlice{AddressType: family, Ports: ports})
			}
			endpoint := discoveryv1.Endpoint{Addresses: []string{ip.String()}, NodeName: address.NodeName, TargetRef: address.TargetRef}
			endpoint.Conditions.Ready = new(n < len(subset.Addresses))
			if address.Hostname != "" {
				endpoint.Hostname = &address.Hostname
			}
			contents[i].Endpoints = append(contents[i].Endpoints, endpoint)
		}
	}
	return contents
}
