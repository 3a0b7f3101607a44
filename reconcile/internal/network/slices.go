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
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// A sliceWriter keeps the EndpointSlices of one manager. Several managers may write slices for one Service, and
// each leaves the others' alone.
type sliceWriter struct {
	*loop.Controller
	manager   string
	cache     loop.Informer[*discoveryv1.EndpointSlice]
	byService func(service string) []*discoveryv1.EndpointSlice
}

// watchSlices wakes a Service's key when one of the manager's slices for it changes.
func watchSlices(c *loop.Controller, manager string) sliceWriter {
	service := func(slice *discoveryv1.EndpointSlice) []loop.Key {
		if slice.Labels[discoveryv1.LabelManagedBy] != manager {
			return nil
		}
		return []loop.Key{{Namespace: slice.Namespace, Name: slice.Labels[discoveryv1.LabelServiceName]}}
	}
	cache := loop.Watch(c, service)
	return sliceWriter{c, manager, cache, cache.Index(func(slice *discoveryv1.EndpointSlice) []string { return objects.Strings(service(slice)) })}
}

func (w sliceWriter) labels(service string) map[string]string {
	return map[string]string{discoveryv1.LabelServiceName: service, discoveryv1.LabelManagedBy: w.manager}
}

// of returns a Service's slices, in order of name.
func (w sliceWriter) of(service loop.Key) []*discoveryv1.EndpointSlice {
	existing := slices.DeleteFunc(w.byService(service.String()), func(s *discoveryv1.EndpointSlice) bool { return objects.Deleting(s) })
	slices.SortFunc(existing, func(a, b *discoveryv1.EndpointSlice) int { return cmp.Compare(a.Name, b.Name) })
	return existing
}

// replace deletes last, so that an endpoint that moves is never missing.
func (w sliceWriter) replace(ctx context.Context, existing, wanted []*discoveryv1.EndpointSlice) (err error) {
	unused := map[string]*discoveryv1.EndpointSlice{}
	for _, slice := range existing {
		unused[slice.Name] = slice
	}
	for _, slice := range wanted {
		if client, old := w.Client().DiscoveryV1().EndpointSlices(slice.Namespace), unused[slice.Name]; old == nil {
			_, err = objects.Create(ctx, w.cache, client.Create, slice)
		} else if !equality.Semantic.DeepEqual(slice, old) {
			_, err = objects.Update(ctx, w.cache, client.Update, slice)
		}
		if err != nil {
			return err
		}
		delete(unused, slice.Name)
	}
	for _, slice := range unused {
		if err := objects.Delete(ctx, w.cache, w.Client().DiscoveryV1().EndpointSlices(slice.Namespace).Delete, slice); err != nil {
			return err
		}
	}
	return nil
}

// newSlice takes the first free name of a fixed series, so that a create that is repeated makes no twin.
func (w sliceWriter) newSlice(owner loop.Object, others []*discoveryv1.EndpointSlice) *discoveryv1.EndpointSlice {
	for n := 0; ; n++ {
		sum := sha256.Sum256(fmt.Append(nil, owner.GetUID(), n))
		name := owner.GetName() + "-" + rand.SafeEncodeString(fmt.Sprintf("%x", sum)[:5])
		_, taken := w.cache.Get(loop.Key{Namespace: owner.GetNamespace(), Name: name})
		if !taken && !slices.ContainsFunc(others, func(s *discoveryv1.EndpointSlice) bool { return s.Name == name }) {
			return &discoveryv1.EndpointSlice{ObjectMeta: metav1.ObjectMeta{
				Name:            name,
				Namespace:       owner.GetNamespace(),
				GenerateName:    owner.GetName() + "-",
				OwnerReferences: []metav1.OwnerReference{objects.OwnerRef(owner)},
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
