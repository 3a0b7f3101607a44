package scheduler

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// A term is a Pod's wish to share a topology domain with certain other Pods, or not to.
type term struct {
	selector
	topologyKey string
	weight      int // negative for an anti-affinity
	required    bool
}

func (s *scheduler) termsOf(pod *corev1.Pod) (terms []term) {
	add := func(sign int, required []corev1.PodAffinityTerm, preferred []corev1.WeightedPodAffinityTerm) {
		for _, written := range required {
			terms = append(terms, s.newTerm(pod, written, sign, true))
		}
		for _, written := range preferred {
			terms = append(terms, s.newTerm(pod, written.PodAffinityTerm, sign*int(written.Weight), false))
		}
	}
	affinity := ptr.Deref(pod.Spec.Affinity, corev1.Affinity{})
	if a := affinity.PodAffinity; a != nil {
		add(+1, a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	if a := affinity.PodAntiAffinity; a != nil {
		add(-1, a.RequiredDuringSchedulingIgnoredDuringExecution, a.PreferredDuringSchedulingIgnoredDuringExecution)
	}
	return terms
}

func (s *scheduler) newTerm(of *corev1.Pod, written corev1.PodAffinityTerm, weight int, required bool) term {
	named := written.Namespaces
	if len(named) == 0 && written.NamespaceSelector == nil {
		named = []string{of.Namespace}
	}
	labelled := objects.Selector(written.NamespaceSelector)
	inNamespaces := selector{
		id: fmt.Sprint(named, written.NamespaceSelector, written.TopologyKey, weight, required),
		matches: func(pod *corev1.Pod) bool {
			namespace, ok := s.namespaces.Get(loop.Key{Name: pod.Namespace})
			return slices.Contains(named, pod.Namespace) || ok && labelled.Matches(labels.Set(namespace.Labels))
		},
	}
	return term{selectLabels(written.LabelSelector).and(inNamespaces), written.TopologyKey, weight, required}
}

func (t term) demands() bool { return t.required && t.weight > 0 }

func (t term) forbids() bool { return t.required && t.weight < 0 }

// affinityChecks go both ways: a Pod that is placed keeps away those that it has an anti-affinity to.
func (s *scheduler) affinityChecks(p *podInfo) []check {
	shunned, shunning := domainCounts{}, domainCounts{}
	for _, t := range objects.Where(p.terms, term.forbids) {
		shunned.add(t.topologyKey, s.count(t.selector), 1)
	}
	for theirs := range s.carriers.matching(p.pod) {
		if theirs.forbids() {
			shunning.add(theirs.topologyKey, theirs.perNode, 1)
		}
	}
	return append(s.requiredAffinity(p),
		func(n *nodeInfo) []string {
			return objectIf(shunned.at(n) > 0, "node(s) didn't match pod anti-affinity rules")
		},
		func(n *nodeInfo) []string {
			return objectIf(shunning.at(n) > 0, "node(s) didn't satisfy existing pods anti-affinity rules")
		},
	)
}

// requiredAffinity asks, in each term's domain, for a Pod that matches all the terms.
func (s *scheduler) requiredAffinity(p *podInfo) (checks []check) {
	terms := objects.Where(p.terms, term.demands)
	if len(terms) == 0 {
		return nil
	}
	wanted := terms[0].selector
	for _, t := range terms[1:] {
		wanted = wanted.and(t.selector)
	}
	for _, t := range terms {
		found := domainCounts{}
		found.add(t.topologyKey, s.count(wanted), 1)
		// The first of a group that wants to be together has to go somewhere.
		first := len(found) == 0 && wanted.matches(p.pod)
		checks = append(checks, func(n *nodeInfo) []string {
			_, labelled := n.domain(t.topologyKey)
			return objectIf(!labelled || found.at(n) == 0 && !first, "node(s) didn't match pod affinity rules")
		})
	}
	return checks
}

// affinityScores weigh the Pod's preferences about others, and others' about it.
func (s *scheduler) affinityScores(p *podInfo, nodes []*nodeInfo) []int {
	pull := domainCounts{}
	for _, t := range p.terms {
		if !t.required {
			pull.add(t.topologyKey, s.count(t.selector), t.weight)
		}
	}
	for theirs := range s.carriers.matching(p.pod) {
		if !theirs.forbids() {
			pull.add(theirs.topologyKey, theirs.perNode, theirs.weight)
		}
	}
	scores := rate(nodes, pull.at)
	lowest := slices.Min(scores)
	for i := range scores {
		scores[i] -= lowest
	}
	return relative(scores)
}

// dependsOnOthers reports whether placing another Pod could make room for this one.
func dependsOnOthers(pod *corev1.Pod) bool {
	return pod.Spec.Affinity != nil && pod.Spec.Affinity.PodAffinity != nil || len(pod.Spec.TopologySpreadConstraints) > 0
}
