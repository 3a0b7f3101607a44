package scheduler

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// A Pod that fits nowhere may have Pods of lower priority deleted. It is not bound at once, since they take time
// to stop. It is nominated for their node, which holds the room for it, and is decided again as they go.

// maxCandidates bounds the search for victims in a large cluster.
const maxCandidates = 100

// A candidate is a node that the Pod would fit on without the victims.
type candidate struct {
	node       *nodeInfo
	victims    []*podInfo // the most important first
	violations int        // how many of them their budgets cannot spare
}

// preempt nominates the Pod for a node, or says why it cannot.
func (s *scheduler) preempt(p *podInfo, nodes []*nodeInfo) (obstacle string) {
	p.victims = objects.Where(p.victims, func(victim *corev1.Pod) bool { return s.placed[victim.UID] != nil })
	if n := s.nodes[p.nominated]; len(p.victims) > 0 && slices.Contains(nodes, n) && len(objectionsTo(n, fixedChecks(p.pod))) == 0 {
		s.add(p, p.nominated)
		return "not eligible due to a terminating pod on the nominated node."
	}
	p.nominated, p.victims = "", nil
	if ptr.Deref(p.pod.Spec.PreemptionPolicy, "") == corev1.PreemptNever {
		return "not eligible due to preemptionPolicy=Never."
	}
	candidates, obstacles := s.candidates(p, nodes)
	if len(candidates) == 0 {
		return unavailable(nodes, obstacles.String())
	}
	chosen := slices.MinFunc(candidates, leastHarmFirst)
	p.nominated = chosen.node.name
	for _, victim := range chosen.victims {
		p.victims = append(p.victims, victim.pod)
	}
	s.add(p, p.nominated)
	return ""
}

func (s *scheduler) candidates(p *podInfo, nodes []*nodeInfo) (found []candidate, _ diagnosis) {
	obstacles, fixed := diagnosis{}, fixedChecks(p.pod)
	for _, n := range nodes {
		switch {
		case len(found) == maxCandidates:
		case len(objectionsTo(n, fixed)) > 0 || len(room(p)(&nodeInfo{node: n.node})) > 0:
			obstacles.add("Preemption is not helpful for scheduling")
		case !n.hasPodBelow(p.priority):
			obstacles.add("No preemption victims found for incoming pod")
		default:
			if c, objections := s.selectVictims(p, n); len(objections) > 0 {
				obstacles.add(objections...)
			} else if len(c.victims) > 0 {
				found = append(found, c)
			}
		}
	}
	return found, obstacles
}

func (n *nodeInfo) hasPodBelow(priority int32) bool {
	for other := range n.priorities {
		if other < priority {
			return true
		}
	}
	return false
}

// selectVictims takes all Pods of lower priority off the node, and then puts back as many as it can, starting
// with those whose budgets cannot spare them. It leaves the cache as it found it.
func (s *scheduler) selectVictims(p *podInfo, n *nodeInfo) (c candidate, objections []string) {
	lower := objects.Where(n.pods.UnsortedList(), func(other *podInfo) bool { return other.priority < p.priority })
	slices.SortFunc(lower, moreImportantFirst)
	for _, other := range lower {
		s.remove(other)
	}
	c.node = n
	if objections = objectionsTo(n, s.contendedChecks(p)); len(objections) > 0 {
		c.victims = lower
	} else {
		protected, others := s.splitByBudgets(lower)
		c.victims = s.reprieve(p, protected)
		c.violations = len(c.victims)
		c.victims = append(c.victims, s.reprieve(p, others)...)
	}
	for _, victim := range c.victims {
		s.restore(victim)
	}
	slices.SortFunc(c.victims, moreImportantFirst)
	return c, objections
}

// reprieve puts back each Pod that leaves room for p, and returns the rest.
func (s *scheduler) reprieve(p *podInfo, removed []*podInfo) (victims []*podInfo) {
	for _, other := range removed {
		if s.restore(other); len(objectionsTo(other.on, s.contendedChecks(p))) > 0 {
			s.remove(other)
			victims = append(victims, other)
		}
	}
	return victims
}

// splitByBudgets finds the Pods that would overdraw a PodDisruptionBudget, were all to go in order.
func (s *scheduler) splitByBudgets(pods []*podInfo) (protected, others []*podInfo) {
	spent := map[types.UID]int32{}
	for _, p := range pods {
		overdrawn := false
		for _, budget := range s.budgets.In(p.pod.Namespace) {
			if _, gone := budget.Status.DisruptedPods[p.pod.Name]; !gone && selectLabels(budget.Spec.Selector).matches(p.pod) {
				spent[budget.UID]++
				overdrawn = overdrawn || spent[budget.UID] > budget.Status.DisruptionsAllowed
			}
		}
		if overdrawn {
			protected = append(protected, p)
		} else {
			others = append(others, p)
		}
	}
	return protected, others
}

// moreImportantFirst goes by priority, and then by how long a Pod has run.
func moreImportantFirst(a, b *podInfo) int {
	return cmp.Or(cmp.Compare(b.priority, a.priority), started(a.pod).Compare(started(b.pod)), objects.OldestFirst(a.pod, b.pod))
}

// started is after all real times for a Pod that has not.
func started(pod *corev1.Pod) time.Time {
	return ptr.Deref(pod.Status.StartTime, metav1.Unix(1<<40, 0)).Time
}

func leastHarmFirst(a, b candidate) int {
	priorities := func(c candidate) (sum int64) {
		for _, victim := range c.victims {
			sum += int64(victim.priority)
		}
		return sum
	}
	return cmp.Or(
		cmp.Compare(a.violations, b.violations),
		cmp.Compare(a.victims[0].priority, b.victims[0].priority),
		cmp.Compare(len(a.victims), len(b.victims)),
		cmp.Compare(priorities(a), priorities(b)),
		started(b.victims[0].pod).Compare(started(a.victims[0].pod)),
		cmp.Compare(a.node.name, b.node.name),
	)
}

// evict deletes a Pod's victims, having told each why. Budgets have had their say, and are not asked again.
func (s *scheduler) evict(ctx context.Context, p *podInfo) error {
	return objects.InBatches(p.victims, func(chosen *corev1.Pod) error {
		victim, ok := s.pods.Get(loop.KeyOf(chosen))
		if !ok || victim.UID != chosen.UID || objects.Deleting(victim) {
			return nil
		}
		const why = corev1.DefaultSchedulerName + ": preempting to accommodate a higher priority pod"
		if err := objects.Disrupt(ctx, s.Controller, s.pods, victim, corev1.PodReasonPreemptionByScheduler, why); err != nil {
			return err
		}
		s.Event(ctx, victim, "Preempted", "Preempted by pod %s on node %s", p.pod.UID, p.nominated)
		return nil
	})
}
