package quota

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	resourcehelper "k8s.io/component-helpers/resource"
	storagehelper "k8s.io/component-helpers/storage/volume"

	"github.com/minikubeapi/minikube-api/internal/podstate"
)

// storageClassInfix joins a class to what is limited for it, as in gold.storageclass.storage.k8s.io/requests.storage.
const storageClassInfix = ".storageclass.storage.k8s.io/"

// Resource returns the resource whose objects use up one entry of spec.hard. It reports false for a
// name that quota does not track.
func Resource(name corev1.ResourceName) (schema.GroupResource, bool) {
	text := string(name)
	if counted, ok := strings.CutPrefix(text, "count/"); ok {
		return schema.ParseGroupResource(counted), true
	}
	switch {
	case countedByPlainName(name):
		return schema.GroupResource{Resource: text}, true
	case name == corev1.ResourceServicesNodePorts, name == corev1.ResourceServicesLoadBalancers:
		return schema.GroupResource{Resource: "services"}, true
	case name == corev1.ResourcePersistentVolumeClaims, name == corev1.ResourceRequestsStorage,
		strings.Contains(text, storageClassInfix):
		return schema.GroupResource{Resource: "persistentvolumeclaims"}, true
	case name == corev1.ResourcePods, native(name),
		strings.HasPrefix(text, "requests."), strings.HasPrefix(text, "limits."):
		return schema.GroupResource{Resource: "pods"}, true
	}
	return schema.GroupResource{}, false
}

// Usage returns what one object costs, under every name that a quota may use. Pods, Services and
// PersistentVolumeClaims must be given as their Go types; of any other object, only its existence matters.
func Usage(of schema.GroupResource, obj runtime.Object) corev1.ResourceList {
	usage := corev1.ResourceList{corev1.ResourceName("count/" + of.String()): count(1)}
	if name := corev1.ResourceName(of.String()); countedByPlainName(name) {
		usage[name] = count(1)
	}
	switch obj := obj.(type) {
	case *corev1.Pod:
		addPod(usage, obj)
	case *corev1.Service:
		addService(usage, obj)
	case *corev1.PersistentVolumeClaim:
		addClaim(usage, obj)
	}
	return usage
}

// Used returns the part of a quota's status.used that comes from one resource, given all of
// the namespace's objects of that resource.
func Used[T runtime.Object](q *corev1.ResourceQuota, of schema.GroupResource, objects []T) corev1.ResourceList {
	used := corev1.ResourceList{}
	for name := range q.Spec.Hard {
		if from, ok := Resource(name); ok && from == of {
			used[name] = count(0)
		}
	}
	for _, obj := range objects {
		if !InScope(q, obj) {
			continue
		}
		for name, cost := range Usage(of, obj) {
			if sum, limited := used[name]; limited {
				sum.Add(cost)
				used[name] = sum
			}
		}
	}
	return used
}

func addPod(usage corev1.ResourceList, pod *corev1.Pod) {
	// A finished Pod still fills a place in etcd, but none on a node.
	if podstate.Finished(pod) {
		return
	}
	usage[corev1.ResourcePods] = count(1)
	options := resourcehelper.PodResourcesOptions{UseStatusResources: true}
	for name, amount := range resourcehelper.PodRequests(pod, options) {
		usage["requests."+name] = amount
		if native(name) {
			usage[name] = amount
		}
	}
	for name, amount := range resourcehelper.PodLimits(pod, options) {
		if overcommitted(name) {
			usage["limits."+name] = amount
		}
	}
}

func addService(usage corev1.ResourceList, service *corev1.Service) {
	if service.Spec.Type == corev1.ServiceTypeLoadBalancer {
		usage[corev1.ResourceServicesLoadBalancers] = count(1)
	} else if service.Spec.Type != corev1.ServiceTypeNodePort {
		return
	}
	automatic := service.Spec.AllocateLoadBalancerNodePorts == nil || *service.Spec.AllocateLoadBalancerNodePorts
	var ports int64
	for _, port := range service.Spec.Ports {
		if automatic || port.NodePort != 0 {
			ports++
		}
	}
	usage[corev1.ResourceServicesNodePorts] = count(ports)
}

func addClaim(usage corev1.ResourceList, claim *corev1.PersistentVolumeClaim) {
	size := claim.Spec.Resources.Requests.Storage().DeepCopy()
	if allocated := claim.Status.AllocatedResources.Storage(); allocated.Cmp(size) > 0 {
		size = allocated.DeepCopy()
	}
	size.RoundUp(0)
	usage[corev1.ResourcePersistentVolumeClaims] = count(1)
	usage[corev1.ResourceRequestsStorage] = size
	if class := storagehelper.GetPersistentVolumeClaimClass(claim); class != "" {
		prefix := corev1.ResourceName(class + storageClassInfix)
		usage[prefix+corev1.ResourcePersistentVolumeClaims] = count(1)
		usage[prefix+corev1.ResourceRequestsStorage] = size
	}
}

// countedByPlainName reports whether the name is one of the object counts that are older than count/.
func countedByPlainName(name corev1.ResourceName) bool {
	switch name {
	case corev1.ResourceConfigMaps, corev1.ResourceSecrets, corev1.ResourceServices,
		corev1.ResourceReplicationControllers, corev1.ResourceQuotas:
		return true
	}
	return false
}

// overcommitted reports whether a container's limit may be higher than its request.
func overcommitted(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage
}

// native reports whether the name, bare, is short for its requests.
func native(name corev1.ResourceName) bool {
	return overcommitted(name) || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func count(n int64) resource.Quantity { return *resource.NewQuantity(n, resource.DecimalSI) }
