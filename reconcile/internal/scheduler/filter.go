package scheduler

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/minikubeapi/minikube-api/internal/podstate"
)

// A check returns a Pod's objections to one node. The words are Kubernetes' own, since people search for them.
type check func(*nodeInfo) (objections []string)

// fixedChecks are those that no other Pod has a bearing on.
func fixedChecks(pod *corev1.Pod) []check {
	return []check{cordon(pod), taints(pod), nodeAffinity(pod)}
}

// contendedChecks hold only until the cache next changes.
func (s *scheduler) contendedChecks(p *podInfo) []check {
	byLabels := slices.Concat(s.spreadChecks(p.pod), s.affinityChecks(p))
	return slices.Concat([]check{ports(p.pod), room(p)}, s.volumeChecks(p), []check{func(n *nodeInfo) []string {
		objections := objectionsTo(n, byLabels)
		p.labelsMatter = p.labelsMatter || len(objections) > 0
		return objections
	}})
}

// objectionsTo returns those of the first check that has any.
func objectionsTo(n *nodeInfo, checks []check) []string {
	for _, check := range checks {
		if objections := check(n); len(objections) > 0 {
			return objections
		}
	}
	return nil
}

// enoughNodes is how many nodes that fit are enough to choose among. As in Kubernetes, each search of a larger
// cluster goes on from where the last one stopped.
const enoughNodes = 100

// filter returns nodes that pass all checks. If there is none, the diagnosis says what stands in the way.
func (s *scheduler) filter(p *podInfo) (fitting []*nodeInfo, _ diagnosis) {
	checks, found := slices.Concat(fixedChecks(p.pod), s.contendedChecks(p)), diagnosis{}
	choosy := p.pod.Spec.Affinity != nil || p.nominated != ""
	fitting = make([]*nodeInfo, 0, min(len(s.existing), enoughNodes))
	for left := len(s.existing); left > 0 && (choosy || len(fitting) < enoughNodes); left-- {
		s.nextNode = (s.nextNode + 1) % len(s.existing)
		n := s.existing[s.nextNode]
		if objections := objectionsTo(n, checks); len(objections) > 0 {
			found.add(objections...)
		} else {
			fitting = append(fitting, n)
		}
	}
	return fitting, found
}

// A diagnosis counts the nodes that each objection was made to.
type diagnosis map[string]int

func (d diagnosis) add(objections ...string) {
	for _, objection := range objections {
		d[objection]++
	}
}

func (d diagnosis) String() string {
	var counted []string
	for objection, n := range d {
		counted = append(counted, fmt.Sprint(n, " ", objection))
	}
	slices.Sort(counted)
	return strings.Join(counted, ", ")
}

func objectIf(wrong bool, objection string) []string {
	if wrong {
		return []string{objection}
	}
	return nil
}

func tolerates(pod *corev1.Pod, taint corev1.Taint) bool {
	return schedulinghelper.TolerationsTolerateTaint(klog.Logger{}, pod.Spec.Tolerations, &taint, false)
}

func cordon(pod *corev1.Pod) check {
	exempt := tolerates(pod, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	return func(n *nodeInfo) []string {
		return objectIf(n.node.Spec.Unschedulable && !exempt, "node(s) were unschedulable")
	}
}

func taints(pod *corev1.Pod) check {
	return func(n *nodeInfo) []string {
		for _, taint := range n.node.Spec.Taints {
			if taint.Effect != corev1.TaintEffectPreferNoSchedule && !tolerates(pod, taint) {
				return []string{fmt.Sprintf("node(s) had untolerated taint {%s: %s}", taint.Key, taint.Value)}
			}
		}
		return nil
	}
}

func nodeAffinity(pod *corev1.Pod) check {
	required := nodeaffinity.GetRequiredNodeAffinity(pod)
	return func(n *nodeInfo) []string {
		matches, _ := required.Match(n.node) // A term that cannot be parsed matches nothing.
		return objectIf(!matches, "node(s) didn't match Pod's node affinity/selector")
	}
}

func ports(pod *corev1.Pod) check {
	wanted := podstate.HostPorts(pod)
	return func(n *nodeInfo) []string {
		takes := func(other *podInfo) bool { return podstate.TakesAny(other.pod, wanted) }
		return objectIf(len(wanted) > 0 && slices.ContainsFunc(n.pods.UnsortedList(), takes),
			"node(s) didn't have free ports for the requested pod ports")
	}
}

func room(p *podInfo) check {
	names := slices.Collect(maps.Keys(p.requests))
	return func(n *nodeInfo) (objections []string) {
		for _, name := range names {
			amount := p.requests[name]
			free := n.node.Status.Allocatable[name].DeepCopy()
			free.Sub(n.requested[name])
			switch {
			case amount.IsZero() || free.Cmp(amount) >= 0:
			case name == corev1.ResourcePods:
				objections = append(objections, "Too many pods")
			default:
				objections = append(objections, "Insufficient "+string(name))
			}
		}
		return objections
	}
}
