package podstate

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// IsSidecar is true of an init container that goes on running beside the others.
func IsSidecar(c corev1.Container) bool {
	return ptr.Deref(c.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

// HostPorts returns the ports that a Pod takes on its node. Those of an init container that ends do not count.
func HostPorts(pod *corev1.Pod) (ports []corev1.ContainerPort) {
	sidecars := slices.DeleteFunc(slices.Clone(pod.Spec.InitContainers), func(c corev1.Container) bool { return !IsSidecar(c) })
	for _, c := range append(sidecars, pod.Spec.Containers...) {
		for _, port := range c.Ports {
			if port.HostPort != 0 {
				ports = append(ports, port)
			}
		}
	}
	return ports
}

// TakesAny reports whether a Pod has any of these host ports.
func TakesAny(pod *corev1.Pod, wanted []corev1.ContainerPort) bool {
	everywhere := func(p corev1.ContainerPort) bool { return p.HostIP == "" || p.HostIP == "0.0.0.0" }
	return slices.ContainsFunc(HostPorts(pod), func(a corev1.ContainerPort) bool {
		return slices.ContainsFunc(wanted, func(b corev1.ContainerPort) bool {
			return a.HostPort == b.HostPort && a.Protocol == b.Protocol && (a.HostIP == b.HostIP || everywhere(a) || everywhere(b))
		})
	})
}
