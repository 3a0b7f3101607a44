package network

import (
	"context"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

const (
	endpointsManagerLabel = "endpoints.kubernetes.io/managed-by"
	endpointsManager      = "endpoint-controller"
	// maxEndpoints is where one object for a whole Service gives up. That is why there are slices.
	maxEndpoints = 1000
)

// Endpoints keeps the older list of a Service's Pods, which many programs still read.
func Endpoints(c *loop.Controller) loop.Reconciler {
	backends := watchBackends(c)
	cache := loop.Watch(c, loop.Self[*corev1.Endpoints])
	// Endpoints that were written by hand may come before their Service, so only its deletion takes them away.
	var deleted sync.Map
	loop.WatchChanges(c, func(old, now *corev1.Service) []loop.Key {
		if now != nil {
			return nil
		}
		deleted.Store(loop.KeyOf(old), nil)
		return loop.Self(old)
	})
	return func(ctx context.Context, key loop.Key) error {
		_, wasDeleted := deleted.LoadAndDelete(key)
		service, ok := backends.services.Get(key)
		old, exists := cache.Get(key)
		if !ok && (wasDeleted || exists && old.Labels[endpointsManagerLabel] == endpointsManager) {
			err := objects.IgnoreGone(c.Client().CoreV1().Endpoints(key.Namespace).Delete(ctx, key.Name, metav1.DeleteOptions{}))
			if err != nil {
				deleted.Store(key, nil)
			}
			return err
		}
		if !ok || objects.Deleting(service) || !hasBackends(service) {
			return nil
		}

		wanted := &corev1.Endpoints{ObjectMeta: metav1.ObjectMeta{Name: key.Name}}
		if exists {
			wanted.TypeMeta, wanted.ObjectMeta = old.TypeMeta, *old.ObjectMeta.DeepCopy()
		}
		wanted.Labels = inheritedLabels(service, map[string]string{endpointsManagerLabel: endpointsManager})
		pods := slices.DeleteFunc(backends.of(service), func(pod *corev1.Pod) bool {
			return objects.Deleting(pod) && !service.Spec.PublishNotReadyAddresses
		})
		if delete(wanted.Annotations, corev1.EndpointsOverCapacity); len(pods) > maxEndpoints {
			pods = pods[:maxEndpoints]
			metav1.SetMetaDataAnnotation(&wanted.ObjectMeta, corev1.EndpointsOverCapacity, "truncated")
		}
		wanted.Subsets = subsetsFor(service, pods)

		var err error
		if client := c.Client().CoreV1().Endpoints(key.Namespace); !exists {
			_, err = objects.Create(ctx, cache, client.Create, wanted)
		} else if !equality.Semantic.DeepEqual(wanted, old) {
			_, err = objects.Update(ctx, cache, client.Update, wanted)
		}
		return err
	}
}

func subsetsFor(service *corev1.Service, pods []*corev1.Pod) (subsets []corev1.EndpointSubset) {
	for _, group := range groupByPorts(service, pods) {
		if len(group.ports) == 0 && len(service.Spec.Ports) > 0 {
			continue
		}
		subset := corev1.EndpointSubset{Ports: group.ports}
		for _, e := range group.endpoints {
			address := corev1.EndpointAddress{IP: e.Addresses[0], Hostname: ptr.Deref(e.Hostname, ""), NodeName: e.NodeName, TargetRef: e.TargetRef}
			if *e.Conditions.Ready {
				subset.Addresses = append(subset.Addresses, address)
			} else {
				subset.NotReadyAddresses = append(subset.NotReadyAddresses, address)
			}
		}
		subsets = append(subsets, subset)
	}
	return subsets
}
