package kinds

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Here a resource is something that a node has and a container uses up, such as cpu.

func isHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func hasDomain(name corev1.ResourceName) bool { return strings.Contains(string(name), "/") }

// isExtended reports whether Kubernetes knows the resource only by name, as it does example.com/gpu.
// It comes in whole units, and is never promised twice.
func isExtended(name corev1.ResourceName) bool {
	return hasDomain(name) && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix) &&
		!strings.HasPrefix(string(name), corev1.DefaultResourceRequestsPrefix)
}

var (
	containerResources = []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage}
	countedResources   = []corev1.ResourceName{
		corev1.ResourcePods, corev1.ResourceQuotas, corev1.ResourceServices, corev1.ResourceReplicationControllers,
		corev1.ResourceSecrets, corev1.ResourceConfigMaps, corev1.ResourcePersistentVolumeClaims,
		corev1.ResourceServicesNodePorts, corev1.ResourceServicesLoadBalancers,
	}
	quotaResources = slices.Concat(containerResources, countedResources, []corev1.ResourceName{
		corev1.ResourceRequestsCPU, corev1.ResourceRequestsMemory, corev1.ResourceRequestsStorage, corev1.ResourceRequestsEphemeralStorage,
		corev1.ResourceLimitsCPU, corev1.ResourceLimitsMemory, corev1.ResourceLimitsEphemeralStorage,
	})
)

// resourceName checks a name. One without a domain must be among those that mean something here.
func (p place) resourceName(name corev1.ResourceName, standard []corev1.ResourceName) {
	p.is(string(name), labelKey)
	hugePages := isHugePages(name) || strings.HasPrefix(string(name), corev1.ResourceRequestsHugePagesPrefix)
	if !hasDomain(name) && !hugePages && !slices.Contains(standard, name) {
		p.invalidf(name, "must have a domain, as example.com/gpu does, or be one of %v", standard)
	}
}

// containerResourceName is resourceName for what a container can use, which no name of a quota's is.
func (p place) containerResourceName(name corev1.ResourceName) {
	p.resourceName(name, containerResources)
	if strings.HasPrefix(string(name), corev1.DefaultResourceRequestsPrefix) && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix) {
		p.invalid(name, "is the name of a quota, and not of a resource")
	}
}

func (p place) quantity(name corev1.ResourceName, quantity resource.Quantity) {
	if quantity.Sign() < 0 {
		p.invalid(quantity.String(), "must be greater than or equal to 0")
	}
	if (isExtended(name) || slices.Contains(countedResources, name)) && isFraction(quantity) {
		p.invalid(quantity.String(), "must be an integer")
	}
}

func isFraction(quantity resource.Quantity) bool { return quantity.MilliValue()%1000 != 0 }

// warnOfMillibytes catches "memory: 128m", which is 0.128 bytes and not 128 megabytes.
func (p place) warnOfMillibytes(quantity resource.Quantity) {
	if isFraction(quantity) {
		p.warn("fractional byte value %q is invalid, must be an integer", quantity.String())
	}
}

func isCPUOrMemory(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceMemory
}

func mentions(r *corev1.ResourceRequirements, matches func(corev1.ResourceName) bool) bool {
	for _, list := range []corev1.ResourceList{r.Requests, r.Limits} {
		for name := range list {
			if matches(name) {
				return true
			}
		}
	}
	return false
}
