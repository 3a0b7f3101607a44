package podstate

import (
	"maps"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// latest lets replicas, which come in a row, share one map. It is a twentieth of all that is kept for a Pod.
var latest atomic.Pointer[corev1.ResourceList]

// Requests returns what a Pod takes up of a node, its place among the node's Pods included. It must not be changed.
func Requests(pod *corev1.Pod) corev1.ResourceList {
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	requests[corev1.ResourcePods] = *resource.NewQuantity(1, resource.DecimalSI)
	if last := latest.Load(); last != nil && maps.Equal(*last, requests) {
		return *last
	}
	latest.Store(&requests)
	return requests
}
