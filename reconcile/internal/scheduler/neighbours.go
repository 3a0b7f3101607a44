package scheduler

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// neighbourChecks are the rules about other Pods. Each speaks of domains: the nodes that share one value of a
// label, such as a zone, or a single host.
func (s *scheduler) neighbourChecks(pod *corev1.Pod, nodes []*account) (checks []check) {
	for _, constraint := range spreadConstraints(pod) {
		checks = append(checks, spread(pod, constraint, nodes))
	}
	for _, term := range affinity(pod) {
		wanted := s.matcher(pod, term)
		counts := census(nodes, term.TopologyKey, wanted)
		// The first of a group that wants to be together has to go somewhere.
		first := wanted(pod) && !slices.ContainsFunc(slices.Collect(maps.Values(counts)), func(n int) bool { return n > 0 })
		checks = append(checks, func(a *account) []string {
			domain, ok := a.node.Labels[term.TopologyKey]
			return objectIf(!ok || counts[domain] == 0 && !first, "node(s) didn't match pod affinity rules")
		})
	}
	for _, term := range antiAffinity(pod) {
		counts := census(nodes, term.TopologyKey, s.matcher(pod, term))
		checks = append(checks, func(a *account) []string {
			domain, ok := a.node.Labels[term.TopologyKey]
			return objectIf(ok && counts[domain] > 0, "node(s) didn't match pod anti-affinity rules")
		})
	}
	return append(checks, s.unwelcome(pod))
}

// unwelcome keeps the Pod out of the domains of those that have an anti-affinity to it.
func (s *scheduler) unwelcome(pod *corev1.Pod) check {
	closed := map[[2]string]bool{}
	for _, other := range s.unsociable {
		for _, term := range antiAffinity(other.pod) {
			if node := other.on.node; node != nil && s.matcher(other.pod, term)(pod) {
				if domain, ok := node.Labels[term.TopologyKey]; ok {
					closed[[2]string{term.TopologyKey, domain}] = true
				}
			}
		}
	}
	return func(a *account) []string {
		for key, value := range a.node.Labels {
			if closed[[2]string{key, value}] {
				return []string{"node(s) didn't satisfy existing pods anti-affinity rules"}
			}
		}
		return nil
	}
}

// spread lets a domain get at most maxSkew Pods ahead of the emptiest.
func spread(pod *corev1.Pod, constraint corev1.TopologySpreadConstraint, nodes []*account) check {
	selects := labelMatcher(constraint.LabelSelector)
	peer := func(other *corev1.Pod) bool {
		differs := func(key string) bool { return other.Labels[key] != pod.Labels[key] }
		return other.Namespace == pod.Namespace && other.DeletionTimestamp == nil && selects(other.Labels) &&
			!slices.ContainsFunc(constraint.MatchLabelKeys, differs)
	}
	excluded := selector(pod)
	eligible := slices.DeleteFunc(slices.Clone(nodes), func(a *account) bool { return len(excluded(a)) > 0 })
	counts := census(eligible, constraint.TopologyKey, peer)
	var allowed int
	if len(counts) > 0 {
		allowed = slices.Min(slices.Collect(maps.Values(counts))) + int(constraint.MaxSkew)
	}
	if peer(pod) {
		allowed--
	}
	return func(a *account) []string {
		domain, ok := a.node.Labels[constraint.TopologyKey]
		return objectIf(!ok || counts[domain] > allowed, "node(s) didn't match pod topology spread constraints")
	}
}

// census counts the matching Pods in each domain.
func census(nodes []*account, topologyKey string, matches func(*corev1.Pod) bool) map[string]int {
	counts := map[string]int{}
	for _, a := range nodes {
		domain, ok := a.node.Labels[topologyKey]
		if !ok {
			continue
		}
		n := counts[domain]
		for _, p := range a.pods {
			if matches(p.pod) {
				n++
			}
		}
		counts[domain] = n
	}
	return counts
}

// matcher returns the test for the Pods that one of a Pod's terms speaks of.
func (s *scheduler) matcher(of *corev1.Pod, term corev1.PodAffinityTerm) func(*corev1.Pod) bool {
	selectsPod, selectsNamespace := labelMatcher(term.LabelSelector), labelMatcher(term.NamespaceSelector)
	named := term.Namespaces
	if len(named) == 0 && term.NamespaceSelector == nil {
		named = []string{of.Namespace}
	}
	return func(pod *corev1.Pod) bool {
		if !selectsPod(pod.Labels) {
			return false
		}
		namespace, ok := s.namespaces.Get(loop.Key{Name: pod.Namespace})
		return slices.Contains(named, pod.Namespace) || ok && selectsNamespace(namespace.Labels)
	}
}

func labelMatcher(selector *metav1.LabelSelector) func(labels.Set) bool {
	parsed, err := metav1.LabelSelectorAsSelector(selector)
	return func(set labels.Set) bool { return err == nil && parsed.Matches(set) }
}

// needsCompany reports whether placing another Pod could make room for this one.
func needsCompany(pod *corev1.Pod) bool {
	return len(affinity(pod)) > 0 || len(spreadConstraints(pod)) > 0
}

func affinity(pod *corev1.Pod) []corev1.PodAffinityTerm {
	if a := pod.Spec.Affinity; a != nil && a.PodAffinity != nil {
		return a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

func antiAffinity(pod *corev1.Pod) []corev1.PodAffinityTerm {
	if a := pod.Spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		return a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

func spreadConstraints(pod *corev1.Pod) []corev1.TopologySpreadConstraint {
	return slices.DeleteFunc(slices.Clone(pod.Spec.TopologySpreadConstraints), func(c corev1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable != corev1.DoNotSchedule
	})
}
