package scheduler

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// A spread is one topology spread constraint, with the number of the Pod's peers in each domain.
type spread struct {
	corev1.TopologySpreadConstraint
	peers    map[string]int
	selfPeer bool
}

// spreads counts for the Pod's constraints of one kind.
func (s *scheduler) spreads(pod *corev1.Pod, kind corev1.UnsatisfiableConstraintAction) (all []spread) {
	for _, constraint := range pod.Spec.TopologySpreadConstraints {
		if constraint.WhenUnsatisfiable == kind {
			all = append(all, spread{TopologySpreadConstraint: constraint, peers: map[string]int{}})
		}
	}
	for i, c := range all {
		peers, included := peersOf(pod, c.TopologySpreadConstraint), inclusionChecks(pod, c.TopologySpreadConstraint)
		all[i].selfPeer = peers.matches(pod)
		counts := s.count(peers)
		for _, n := range s.existing {
			if inAllTopologies(n, all) && len(objectionsTo(n, included)) == 0 {
				c.peers[n.node.Labels[c.TopologyKey]] += counts[n]
			}
		}
	}
	return all
}

// peersOf selects the Pods that a constraint spreads. A selector that is empty selects none.
func peersOf(pod *corev1.Pod, c corev1.TopologySpreadConstraint) selector {
	written := c.LabelSelector.DeepCopy()
	for _, key := range c.MatchLabelKeys {
		if value, ok := pod.Labels[key]; ok && written != nil {
			metav1.AddLabelToSelector(written, key, value)
		}
	}
	if written != nil && len(written.MatchLabels)+len(written.MatchExpressions) == 0 {
		written = nil
	}
	namespace := pod.Namespace
	return selectLabels(written).and(selector{id: "living in " + namespace, matches: func(other *corev1.Pod) bool {
		return other.Namespace == namespace && !objects.Deleting(other)
	}})
}

// inclusionChecks say which nodes count. One that the Pod cannot use would otherwise stay empty, and cap the rest.
func inclusionChecks(pod *corev1.Pod, c corev1.TopologySpreadConstraint) (checks []check) {
	if ptr.Deref(c.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor) == corev1.NodeInclusionPolicyHonor {
		checks = append(checks, nodeAffinity(pod))
	}
	if ptr.Deref(c.NodeTaintsPolicy, corev1.NodeInclusionPolicyIgnore) == corev1.NodeInclusionPolicyHonor {
		checks = append(checks, taints(pod))
	}
	return checks
}

func inAllTopologies(n *nodeInfo, spreads []spread) bool {
	return !slices.ContainsFunc(spreads, func(c spread) bool { _, ok := n.domain(c.TopologyKey); return !ok })
}

// spreadChecks let a domain get at most maxSkew Pods ahead of the emptiest. While there are fewer domains than
// minDomains, the emptiest is one that has yet to exist.
func (s *scheduler) spreadChecks(pod *corev1.Pod) (checks []check) {
	const objection = "node(s) didn't match pod topology spread constraints"
	for _, c := range s.spreads(pod, corev1.DoNotSchedule) {
		allowed := int(c.MaxSkew)
		if len(c.peers) >= max(int(ptr.Deref(c.MinDomains, 1)), 1) {
			allowed += slices.Min(slices.Collect(maps.Values(c.peers)))
		}
		if c.selfPeer {
			allowed--
		}
		checks = append(checks, func(n *nodeInfo) []string {
			domain, ok := n.domain(c.TopologyKey)
			if !ok {
				return []string{objection + " (missing required label)"}
			}
			return objectIf(c.peers[domain] > allowed, objection)
		})
	}
	return checks
}

// replicaSpreads are what replicas get that ask for nothing: a mild wish to be on different hosts and in different zones.
func (s *scheduler) replicaSpreads(pod *corev1.Pod, nodes []*nodeInfo) []spread {
	controller := controllerOf(pod)
	if controller == "" {
		return nil
	}
	hosts, zones, replicas := make(map[string]int, len(nodes)), map[string]int{}, s.replicas[controller]
	zoned := false
	for _, n := range nodes {
		if host, ok := n.domain(corev1.LabelHostname); ok && replicas[n] > 0 {
			hosts[host] += replicas[n]
		}
		zoned = zoned || n.node.Labels[corev1.LabelTopologyZone] != ""
	}
	all := []spread{{TopologySpreadConstraint: corev1.TopologySpreadConstraint{TopologyKey: corev1.LabelHostname, MaxSkew: 3}, peers: hosts}}
	if !zoned {
		return all
	}
	for n, count := range replicas {
		if zone, ok := n.domain(corev1.LabelTopologyZone); ok {
			zones[zone] += count
		}
	}
	return append(all, spread{TopologySpreadConstraint: corev1.TopologySpreadConstraint{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 5}, peers: zones})
}

// spreadScores favour the nodes whose domains have few peers. A node outside a topology that was asked for gets 0.
func (s *scheduler) spreadScores(pod *corev1.Pod, nodes []*nodeInfo) []int {
	spreads := s.spreads(pod, corev1.ScheduleAnyway)
	rated := objects.Where(nodes, func(n *nodeInfo) bool { return inAllTopologies(n, spreads) })
	if len(pod.Spec.TopologySpreadConstraints) == 0 {
		spreads = s.replicaSpreads(pod, rated)
	}
	crowding := make([]float64, len(rated))
	for _, c := range spreads {
		// A peer counts for more where there are more domains to choose from, and for less the more skew is allowed.
		weight := math.Log(float64(countDomains(rated, c.TopologyKey) + 2))
		for i, n := range rated {
			if domain, ok := n.domain(c.TopologyKey); ok {
				crowding[i] += float64(c.peers[domain])*weight + float64(c.MaxSkew-1)
			}
		}
	}
	least, most := math.Inf(1), 0.0
	for i := range crowding {
		crowding[i] = math.Round(crowding[i])
		least, most = min(least, crowding[i]), max(most, crowding[i])
	}
	scores, next := make([]int, len(nodes)), 0
	for i, n := range nodes {
		if next < len(rated) && rated[next] == n {
			scores[i] = int(maxScore - maxScore*(crowding[next]-least)/max(most, 1))
			next++
		}
	}
	return scores
}

func countDomains(nodes []*nodeInfo, key string) int {
	if key == corev1.LabelHostname {
		return len(nodes)
	}
	domains := sets.New[string]()
	for _, n := range nodes {
		domains.Insert(n.node.Labels[key])
	}
	return len(domains)
}
