package scheduler

import (
	"cmp"
	"iter"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// Affinity and spreading ask how many Pods of some sort each node has. To look at all Pods for each new one
// would take quadratic time. But replicas all ask the same question, so the cache keeps each answer up to date.

// A selector picks out Pods.
type selector struct {
	id      string // the same only for selectors that mean the same
	label   string // one that all its Pods have, as app=web, or everyPod
	matches func(*corev1.Pod) bool
}

// everyPod is a label that all Pods are taken to have.
const everyPod = ""

func labelsOf(pod *corev1.Pod) []string {
	all := []string{everyPod}
	for key, value := range pod.Labels {
		all = append(all, key+"="+value)
	}
	return all
}

// selectLabels matches nothing if the selector is absent or malformed.
func selectLabels(written *metav1.LabelSelector) selector {
	parsed, err := metav1.LabelSelectorAsSelector(written)
	if err != nil || written == nil {
		return selector{"(nothing)", everyPod, func(*corev1.Pod) bool { return false }}
	}
	s := selector{parsed.String(), everyPod, func(pod *corev1.Pod) bool { return parsed.Matches(labels.Set(pod.Labels)) }}
	requirements, _ := parsed.Requirements()
	for _, r := range requirements {
		if value, ok := parsed.RequiresExactMatch(r.Key()); ok {
			s.label = r.Key() + "=" + value
		}
	}
	return s
}

// and narrows a selector by another.
func (s selector) and(other selector) selector {
	return selector{s.id + ";" + other.id, cmp.Or(s.label, other.label), func(pod *corev1.Pod) bool { return s.matches(pod) && other.matches(pod) }}
}

// A counter is a number of Pods for each node.
type counter struct {
	term
	perNode map[*nodeInfo]int
}

// counters are filed by their selectors' label and id, so that a Pod meets only those that may concern it.
type counters map[string]map[string]*counter

func (all counters) get(t term) (_ *counter, known bool) {
	if all[t.label] == nil {
		all[t.label] = map[string]*counter{}
	}
	if _, known = all[t.label][t.id]; !known {
		all[t.label][t.id] = &counter{t, map[*nodeInfo]int{}}
	}
	return all[t.label][t.id], known
}

// adjust changes one node's count, and keeps no counter that is all zeros.
func (all counters) adjust(t term, n *nodeInfo, by int) {
	c, _ := all.get(t)
	if adjust(c.perNode, n, by); len(c.perNode) == 0 {
		delete(all[t.label], t.id)
	}
	if len(all[t.label]) == 0 {
		delete(all, t.label)
	}
}

// matching gives the counters whose selectors match a Pod.
func (all counters) matching(pod *corev1.Pod) iter.Seq[*counter] {
	return func(yield func(*counter) bool) {
		for _, label := range labelsOf(pod) {
			for _, c := range all[label] {
				if c.matches(pod) && !yield(c) {
					return
				}
			}
		}
	}
}

// spareCounters is how many selectors' counts are kept, beyond one for each Pod, before all are forgotten.
const spareCounters = 1000

// count returns how many Pods the selector matches on each node. Only the first call has to look for them.
func (c *cache) count(s selector) map[*nodeInfo]int {
	if c.selectors > len(c.placed)+spareCounters {
		c.forgetCounts()
	}
	counter, known := c.selected.get(term{selector: s})
	if !known {
		c.selectors++
		for p := range c.byLabel[s.label] {
			if s.matches(p.pod) {
				counter.perNode[p.on]++
			}
		}
	}
	return counter.perNode
}

func (c *cache) forgetCounts() { c.selected, c.selectors = counters{}, 0 }

// domain returns the node's value of a label. The nodes that share one, such as a zone, are a topology domain.
func (n *nodeInfo) domain(key string) (value string, ok bool) {
	if n.node == nil {
		return "", false
	}
	value, ok = n.node.Labels[key]
	return value, ok
}

// domainCounts are numbers for the domains of any number of keys.
type domainCounts map[string]map[string]int

func (d domainCounts) add(key string, perNode map[*nodeInfo]int, weight int) {
	for n, count := range perNode {
		if value, ok := n.domain(key); ok {
			if d[key] == nil {
				d[key] = map[string]int{}
			}
			d[key][value] += count * weight
		}
	}
}

// at adds up the numbers of the domains that a node is in.
func (d domainCounts) at(n *nodeInfo) (sum int) {
	for key, counts := range d {
		if value, ok := n.domain(key); ok {
			sum += counts[value]
		}
	}
	return sum
}
