package podconfig

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// field reads one of the few fields that the downward API offers. The API server has refused any other.
func (in *Inputs) field(path string) string {
	pod := in.Pod
	path, key, subscripted := strings.Cut(strings.TrimSuffix(path, "']"), "['")
	pairs := func(all map[string]string) string {
		if subscripted {
			return all[key]
		}
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(all)) {
			lines = append(lines, fmt.Sprintf("%s=%q", key, all[key]))
		}
		return strings.Join(lines, "\n")
	}
	switch path {
	case "metadata.name":
		return pod.Name
	case "metadata.namespace":
		return pod.Namespace
	case "metadata.uid":
		return string(pod.UID)
	case "metadata.labels":
		return pairs(pod.Labels)
	case "metadata.annotations":
		return pairs(pod.Annotations)
	case "spec.nodeName":
		return pod.Spec.NodeName
	case "spec.serviceAccountName":
		return pod.Spec.ServiceAccountName
	case "status.hostIP", "status.hostIPs":
		return in.HostIP
	case "status.podIP", "status.podIPs":
		return in.PodIP
	}
	return ""
}

// resource reads a request or a limit, of c unless the selector names another container. It rounds up.
func (in *Inputs) resource(c *corev1.Container, selector *corev1.ResourceFieldSelector) (string, error) {
	if selector.ContainerName != "" {
		c = Container(in.Pod, selector.ContainerName)
	}
	if c == nil {
		return "", fmt.Errorf("container %s not found", selector.ContainerName)
	}
	kind, text, _ := strings.Cut(selector.Resource, ".")
	name := corev1.ResourceName(text)
	amount := c.Resources.Requests[name]
	if kind == "limits" {
		if amount = c.Resources.Limits[name]; amount.IsZero() {
			amount = in.Allocatable[name]
		}
	}
	value, divisor := amount.Value(), max(selector.Divisor.Value(), 1)
	if name == corev1.ResourceCPU {
		if value, divisor = amount.MilliValue(), selector.Divisor.MilliValue(); divisor == 0 {
			divisor = 1000
		}
	}
	return strconv.FormatFloat(math.Ceil(float64(value)/float64(divisor)), 'f', 0, 64), nil
}
