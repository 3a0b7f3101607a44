package scheduler

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// best picks among the nodes that fit. Kubernetes adds up weighted scores and breaks ties by chance. Here each
// consideration only breaks the ties of the one before, so that a choice can be foreseen.
func best(pod *corev1.Pod, fitting []*account) *account {
	preference, controller := preferences(pod), controllerOf(pod)
	return slices.MinFunc(fitting, func(a, b *account) int {
		return cmp.Or(
			cmp.Compare(discouragements(pod, a.node), discouragements(pod, b.node)),
			cmp.Compare(preference(b.node), preference(a.node)),
			cmp.Compare(a.replicas[controller], b.replicas[controller]),
			cmp.Compare(len(a.pods), len(b.pods)),
			cmp.Compare(a.name, b.name),
		)
	})
}

// discouragements counts the taints that ask the Pod to stay away without forbidding it.
func discouragements(pod *corev1.Pod, node *corev1.Node) (n int) {
	for _, taint := range node.Spec.Taints {
		if taint.Effect == corev1.TaintEffectPreferNoSchedule && !tolerates(pod, taint) {
			n++
		}
	}
	return n
}

// preferences returns what weighs a node by the Pod's preferred node affinity.
func preferences(pod *corev1.Pod) func(*corev1.Node) int64 {
	if affinity := pod.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil {
		terms, err := nodeaffinity.NewPreferredSchedulingTerms(affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
		if err == nil {
			return terms.Score
		}
	}
	return func(*corev1.Node) int64 { return 0 }
}
