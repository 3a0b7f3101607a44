package network

import (
	"cmp"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// A hint says which clients should prefer an endpoint, so that traffic stays within a zone or a node.

// maxOverload is how much more than its even share of traffic an endpoint may be given for the sake of that.
const maxOverload = 0.2

func zoneOf(node *corev1.Node) string { return node.Labels[corev1.LabelTopologyZone] }

// capacityOf returns the processors of a node that runs clients, or -1 for one that does not.
func capacityOf(node *corev1.Node) int64 {
	_, controlPlane := node.Labels["node-role.kubernetes.io/control-plane"]
	if controlPlane || !slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	}) {
		return -1
	}
	return node.Status.Allocatable.Cpu().MilliValue()
}

func (e *endpointSlices) addHints(service *corev1.Service, endpoints []*discoveryv1.Endpoint) {
	endpoints = objects.Where(endpoints, func(e *discoveryv1.Endpoint) bool { return *e.Conditions.Ready })
	mode := cmp.Or(service.Annotations[corev1.DeprecatedAnnotationTopologyAwareHints], service.Annotations[corev1.AnnotationTopologyMode])
	if mode == "Auto" || mode == "auto" {
		hintByCapacity(endpoints, e.nodes.All())
		return
	}
	if service.Spec.TrafficDistribution == nil {
		return
	}
	for _, endpoint := range endpoints {
		var hints discoveryv1.EndpointHints
		if endpoint.Zone != nil {
			hints.ForZones = []discoveryv1.ForZone{{Name: *endpoint.Zone}}
		}
		if endpoint.NodeName != nil && *service.Spec.TrafficDistribution == corev1.ServiceTrafficDistributionPreferSameNode {
			hints.ForNodes = []discoveryv1.ForNode{{Name: *endpoint.NodeName}}
		}
		if len(hints.ForZones)+len(hints.ForNodes) > 0 {
			endpoint.Hints = &hints
		}
	}
}

// hintByCapacity takes a zone's traffic to be in proportion to its processors, and lends endpoints from the zones
// that have more than that share to those that have less. If they cannot be shared fairly, none gets a hint.
func hintByCapacity(endpoints []*discoveryv1.Endpoint, nodes []*corev1.Node) {
	lack, ok := fairShares(len(endpoints), nodes)
	if !ok || slices.ContainsFunc(endpoints, func(e *discoveryv1.Endpoint) bool { return e.Zone == nil }) {
		return
	}
	zones := slices.Sorted(maps.Keys(lack))
	for _, endpoint := range endpoints {
		lack[*endpoint.Zone]--
	}
	for _, endpoint := range endpoints {
		zone := *endpoint.Zone
		neediest := slices.MaxFunc(zones, func(a, b string) int { return cmp.Compare(lack[a], lack[b]) })
		if spare, need := -lack[zone], lack[neediest]; min(spare, need) >= 0.5 && max(spare, need) >= 1 {
			lack[zone]++
			lack[neediest]--
			zone = neediest
		}
		endpoint.Hints = &discoveryv1.EndpointHints{ForZones: []discoveryv1.ForZone{{Name: zone}}}
	}
}

// fairShares divides a number of endpoints among the zones.
func fairShares(endpoints int, nodes []*corev1.Node) (shares map[string]float64, ok bool) {
	shares = map[string]float64{}
	var total, needed float64
	for _, node := range nodes {
		switch capacity := float64(capacityOf(node)); {
		case capacity < 0:
		case capacity == 0 || zoneOf(node) == "":
			return nil, false
		default:
			shares[zoneOf(node)] += capacity
			total += capacity
		}
	}
	for zone, capacity := range shares {
		shares[zone] = float64(endpoints) * capacity / total
		needed += math.Ceil(shares[zone] / (1 + maxOverload))
	}
	return shares, len(shares) > 1 && needed <= float64(endpoints)
}
