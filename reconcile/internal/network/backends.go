package network

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// backends joins Services to Pods. No Pod names a Service and no Service a Pod: there is only the selector.
type backends struct {
	controller *loop.Controller
	services   loop.Informer[*corev1.Service]
	selected   func(namespace string, selector labels.Selector) []*corev1.Pod
}

// watchBackends wakes a Service's key when it changes, or a Pod that it selects does.
func watchBackends(c *loop.Controller) *backends {
	b := &backends{controller: c, services: loop.Watch(c, loop.Self[*corev1.Service])}
	selecting := objects.Selecting(b.services, selectorOf)
	b.selected = objects.SelectedPods(loop.Watch(c, func(pod *corev1.Pod) []loop.Key {
		if pod.Status.PodIP == "" {
			return nil
		}
		return objects.Keys(selecting(pod))
	}))
	return b
}

func selectorOf(service *corev1.Service) labels.Selector {
	if len(service.Spec.Selector) == 0 {
		return labels.Nothing()
	}
	return labels.ValidatedSetSelector(service.Spec.Selector)
}

// hasBackends is false for a Service whose endpoints, if it has any, are its author's business.
func hasBackends(service *corev1.Service) bool {
	return len(service.Spec.Selector) > 0 && service.Spec.Type != corev1.ServiceTypeExternalName
}

// of returns the Service's Pods that have an address, in order of name.
func (b *backends) of(service *corev1.Service) []*corev1.Pod {
	pods := slices.DeleteFunc(b.selected(service.Namespace, selectorOf(service)), func(pod *corev1.Pod) bool {
		return pod.Status.PodIP == "" || podstate.Finished(pod)
	})
	b.controller.Rest(loop.KeyOf(service), 2*len(pods)) // Each becomes an endpoint, to be compared and sent.
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	return pods
}

// endpointFor describes one Pod. One that is shutting down may still be serving, but is no longer ready.
func endpointFor(service *corev1.Service, pod *corev1.Pod) discoveryv1.Endpoint {
	serving, terminating := podstate.Ready(pod), objects.Deleting(pod)
	endpoint := discoveryv1.Endpoint{
		Addresses: []string{pod.Status.PodIP},
		Conditions: discoveryv1.EndpointConditions{
			Ready: new(service.Spec.PublishNotReadyAddresses || serving && !terminating), Serving: &serving, Terminating: &terminating,
		},
		TargetRef: &corev1.ObjectReference{Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
	}
	if pod.Spec.NodeName != "" {
		endpoint.NodeName = new(pod.Spec.NodeName)
	}
	if pod.Spec.Hostname != "" && pod.Spec.Subdomain == service.Name {
		endpoint.Hostname = new(pod.Spec.Hostname)
	}
	return endpoint
}

// portsFor resolves the Service's target ports for one Pod. A name may mean another number in each Pod, or none.
func portsFor(service *corev1.Service, pod *corev1.Pod) (ports []corev1.EndpointPort) {
	for _, port := range service.Spec.Ports {
		number := port.TargetPort.IntVal
		if port.TargetPort.Type == intstr.String {
			number = namedPort(pod, port.TargetPort.StrVal, port.Protocol)
		}
		if number != 0 {
			ports = append(ports, corev1.EndpointPort{Name: port.Name, Port: number, Protocol: port.Protocol, AppProtocol: port.AppProtocol})
		}
	}
	return ports
}

func namedPort(pod *corev1.Pod, name string, protocol corev1.Protocol) int32 {
	for _, c := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		for _, port := range c.Ports {
			if port.Name == name && port.Protocol == protocol {
				return port.ContainerPort
			}
		}
	}
	return 0
}

// A portGroup is the endpoints that have the same ports, which are then written only once.
type portGroup struct {
	ports     []corev1.EndpointPort
	endpoints []discoveryv1.Endpoint
}

func groupByPorts(service *corev1.Service, pods []*corev1.Pod) (groups []*portGroup) {
	for _, pod := range pods {
		ports := portsFor(service, pod)
		i := slices.IndexFunc(groups, func(g *portGroup) bool { return slices.Equal(g.ports, ports) })
		if i < 0 {
			i, groups = len(groups), append(groups, &portGroup{ports: ports})
		}
		groups[i].endpoints = append(groups[i].endpoints, endpointFor(service, pod))
	}
	return groups
}

// inheritedLabels are those of the Service, and then the given ones.
func inheritedLabels(service *corev1.Service, own map[string]string) map[string]string {
	inherited := labels.Merge(service.Labels, own)
	if delete(inherited, corev1.IsHeadlessService); service.Spec.ClusterIP == corev1.ClusterIPNone {
		inherited[corev1.IsHeadlessService] = ""
	}
	return inherited
}
