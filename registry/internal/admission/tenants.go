package admission

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// The plugins in this file keep apart the tenants of a shared cluster. Each is off unless it is enabled.

// alwaysPull keeps a Pod from using an image that another tenant's credentials brought to the node.
func alwaysPull(_ context.Context, r *Request) error {
	for _, container := range withNewImages(r) {
		container.ImagePullPolicy = corev1.PullAlways
	}
	return nil
}

func requireAlwaysPull(_ context.Context, r *Request) error {
	for _, container := range withNewImages(r) {
		if container.ImagePullPolicy != corev1.PullAlways {
			return r.forbidden("the imagePullPolicy of container %s is %s, and must be Always", container.Name, container.ImagePullPolicy)
		}
	}
	return nil
}

// withNewImages returns all of a Pod's containers, if the request brings in any image.
func withNewImages(r *Request) []*corev1.Container {
	pod, is := r.Object.(*corev1.Pod)
	if !is || r.Subresource != "" {
		return nil
	}
	var before []*corev1.Container
	if old, is := r.Old.(*corev1.Pod); is {
		before = containersOf(&old.Spec)
	}
	all := containersOf(&pod.Spec)
	for _, container := range all {
		if !slices.ContainsFunc(before, func(c *corev1.Container) bool { return c.Image == container.Image }) {
			return all
		}
	}
	return nil
}

// limitAntiAffinity keeps one Pod from shutting others out of more than its own node.
func limitAntiAffinity(_ context.Context, r *Request) error {
	pod, is := r.Object.(*corev1.Pod)
	if !is || r.Subresource != "" || pod.Spec.Affinity == nil || pod.Spec.Affinity.PodAntiAffinity == nil {
		return nil
	}
	for _, term := range pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
		if term.TopologyKey != corev1.LabelHostname {
			return r.forbidden("a required anti-affinity has the topology key %s, and may have only %s", term.TopologyKey, corev1.LabelHostname)
		}
	}
	return nil
}

// denyExternalIPs keeps a Service from drawing the traffic for any address that it likes. It may keep those it has.
func denyExternalIPs(_ context.Context, r *Request) error {
	service, is := r.Object.(*corev1.Service)
	if !is || r.Subresource != "" {
		return nil
	}
	old, _ := r.Old.(*corev1.Service)
	for _, address := range service.Spec.ExternalIPs {
		if old == nil || !slices.Contains(old.Spec.ExternalIPs, address) {
			return r.forbidden("Use of external IPs is denied by admission control")
		}
	}
	return nil
}
