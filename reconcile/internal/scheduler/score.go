package scheduler

import (
	"cmp"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// maxScore is the most that one consideration gives a node, before its weight.
const maxScore = 100

// best picks among the nodes that fit, by a weighted sum of scores. The weights are those of Kubernetes. That
// breaks ties by chance; here they go to the node with fewer Pods, so that a choice can be foreseen.
func (s *scheduler) best(p *podInfo, nodes []*nodeInfo) *nodeInfo {
	totals := make([]int, len(nodes))
	add := func(weight int, scores []int) {
		for i, score := range scores {
			totals[i] += weight * score
		}
	}
	add(-3, relative(rate(nodes, discouragements(p.pod))))
	add(2, relative(rate(nodes, preferences(p.pod))))
	add(2, s.affinityScores(p, nodes))
	add(2, s.spreadScores(p.pod, nodes))
	add(1, rate(nodes, leastAllocated(p)))
	add(1, rate(nodes, balance(p)))

	winner := 0
	for i, n := range nodes {
		if other := nodes[winner]; cmp.Or(totals[winner]-totals[i], len(n.pods)-len(other.pods), cmp.Compare(n.name, other.name)) < 0 {
			winner = i
		}
	}
	return nodes[winner]
}

func rate(nodes []*nodeInfo, score func(*nodeInfo) int) []int {
	scores := make([]int, len(nodes))
	for i, n := range nodes {
		scores[i] = score(n)
	}
	return scores
}

// relative scales scores so that the highest is maxScore.
func relative(scores []int) []int {
	highest := max(slices.Max(scores), 1)
	for i := range scores {
		scores[i] = scores[i] * maxScore / highest
	}
	return scores
}

// discouragements counts the taints that ask the Pod to stay away without forbidding it.
func discouragements(pod *corev1.Pod) func(*nodeInfo) int {
	return func(n *nodeInfo) int {
		return int(objects.Count(n.node.Spec.Taints, func(taint corev1.Taint) bool {
			return taint.Effect == corev1.TaintEffectPreferNoSchedule && !tolerates(pod, taint)
		}))
	}
}

// preferences weighs a node by the Pod's preferred node affinity.
func preferences(pod *corev1.Pod) func(*nodeInfo) int {
	if affinity := pod.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil {
		terms, err := nodeaffinity.NewPreferredSchedulingTerms(affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
		if err == nil {
			return func(n *nodeInfo) int { return int(terms.Score(n.node)) }
		}
	}
	return func(*nodeInfo) int { return 0 }
}

// A load is requests as they count in a score. There a Pod that asks for nothing is still taken to use something.
type load struct{ milliCPU, memory int64 }

func loadOf(requests corev1.ResourceList) load {
	return load{cmp.Or(requests.Cpu().MilliValue(), 100), cmp.Or(requests.Memory().Value(), 200<<20)}
}

func exactLoadOf(amounts corev1.ResourceList) load {
	return load{amounts.Cpu().MilliValue(), amounts.Memory().Value()}
}

func (l load) plus(other load, sign int) load {
	return load{l.milliCPU + int64(sign)*other.milliCPU, l.memory + int64(sign)*other.memory}
}

// shares returns how much of the node's processors and memory a load would take, from 0 to 1.
func (n *nodeInfo) shares(l load) (cpu, memory float64) {
	share := func(part, whole int64) float64 { return min(float64(part)/float64(max(whole, 1)), 1) }
	return share(l.milliCPU, n.allocatable.milliCPU), share(l.memory, n.allocatable.memory)
}

// leastAllocated favours the node that would have the most left.
func leastAllocated(p *podInfo) func(*nodeInfo) int {
	return func(n *nodeInfo) int {
		cpu, memory := n.shares(n.load.plus(p.load, +1))
		return (int(maxScore*(1-cpu)) + int(maxScore*(1-memory))) / 2
	}
}

// balance favours the node whose processors and memory would run out together.
func balance(p *podInfo) func(*nodeInfo) int {
	asked := exactLoadOf(p.requests)
	return func(n *nodeInfo) int {
		if asked == (load{}) {
			return 0
		}
		cpu, memory := n.shares(n.exact.plus(asked, +1))
		return int(maxScore * (1 - math.Abs(cpu-memory)/2))
	}
}
