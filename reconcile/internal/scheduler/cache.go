package scheduler

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// The cache says which Pods are on which node, or are about to be.
type cache struct {
	nodes     map[string]*nodeInfo
	existing  []*nodeInfo                     // those that have a Node, by name
	replicas  map[types.UID]map[*nodeInfo]int // by controller
	placed    map[types.UID]*podInfo
	byLabel   map[string]sets.Set[*podInfo]
	selected  counters // of the Pods that a selector matches
	selectors int      // how many of those there are
	carriers  counters // of the Pods that have a term of affinity

	claimUsers map[loop.Key]int
	promised   map[string]*corev1.PersistentVolume // to a Pod's claim, by name
}

// nodeInfo is what one node has been promised.
type nodeInfo struct {
	name        string
	node        *corev1.Node // nil if Pods name a node that does not exist
	pods        sets.Set[*podInfo]
	requested   corev1.ResourceList
	load        load
	allocatable load
	exact       load // what is requested, with nothing assumed of Pods that ask for nothing
	priorities  map[int32]int
}

// podInfo is one Pod's call on a node.
type podInfo struct {
	pod      *corev1.Pod
	priority int32
	requests corev1.ResourceList
	load     load
	terms    []term
	claims   []*corev1.PersistentVolumeClaim
	// labelsMatter once a check has objected that might not have, had the Pod other labels.
	labelsMatter bool

	on        *nodeInfo
	line      *line         // where it waits
	bindings  []binding     // of volumes, which must come before the Pod's own
	held      *nodeInfo     // where an earlier decision kept room for it
	nominated string        // the node that it hopes for
	victims   []*corev1.Pod // those that must leave that node first
	writing   bool          // a worker is binding it, so it must not be decided again
	bound     bool          // the API has its place too
}

func newCache() cache {
	return cache{
		nodes: map[string]*nodeInfo{}, placed: map[types.UID]*podInfo{}, byLabel: map[string]sets.Set[*podInfo]{},
		replicas: map[types.UID]map[*nodeInfo]int{}, selected: counters{}, carriers: counters{},
		claimUsers: map[loop.Key]int{}, promised: map[string]*corev1.PersistentVolume{},
	}
}

func (s *scheduler) newPodInfo(pod *corev1.Pod) *podInfo {
	requests := podstate.Requests(pod)
	return &podInfo{pod: pod, priority: schedulinghelper.PodPriority(pod), requests: requests, load: loadOf(requests), terms: s.termsOf(pod)}
}

func (c *cache) nodeInfo(name string) *nodeInfo {
	if c.nodes[name] == nil {
		c.nodes[name] = &nodeInfo{
			name: name, pods: sets.New[*podInfo](), requested: corev1.ResourceList{},
			priorities: map[int32]int{},
		}
	}
	return c.nodes[name]
}

func (c *cache) setNode(name string, node *corev1.Node) {
	n := c.nodeInfo(name)
	at, existed := slices.BinarySearchFunc(c.existing, name, func(other *nodeInfo, name string) int { return cmp.Compare(other.name, name) })
	switch n.node = node; {
	case node == nil && existed:
		c.existing = slices.Delete(c.existing, at, at+1)
	case node != nil && !existed:
		c.existing = slices.Insert(c.existing, at, n)
	}
	if node != nil {
		n.allocatable = exactLoadOf(node.Status.Allocatable)
	}
	c.forgetIfUnused(n)
}

func (c *cache) forgetIfUnused(n *nodeInfo) {
	if n.node == nil && len(n.pods) == 0 {
		delete(c.nodes, n.name)
	}
}

func (c *cache) add(p *podInfo, node string) {
	p.on = c.nodeInfo(node)
	c.restore(p)
}

// restore puts a Pod back on the node that it was removed from.
func (c *cache) restore(p *podInfo) {
	c.placed[p.pod.UID] = p
	p.on.pods.Insert(p)
	for _, label := range labelsOf(p.pod) {
		if c.byLabel[label] == nil {
			c.byLabel[label] = sets.New[*podInfo]()
		}
		c.byLabel[label].Insert(p)
	}
	for _, b := range p.bindings {
		if b.volume != nil {
			c.promised[b.volume.Name] = b.volume
		}
	}
	c.account(p, +1)
}

func (c *cache) remove(p *podInfo) {
	delete(c.placed, p.pod.UID)
	p.on.pods.Delete(p)
	for _, label := range labelsOf(p.pod) {
		if len(c.byLabel[label].Delete(p)) == 0 {
			delete(c.byLabel, label)
		}
	}
	for _, b := range p.bindings {
		if b.volume != nil {
			delete(c.promised, b.volume.Name)
		}
	}
	c.account(p, -1)
	c.forgetIfUnused(p.on)
}

// account adds a Pod to every sum, or with a sign of -1 takes it out.
func (c *cache) account(p *podInfo, sign int) {
	n := p.on
	for name, amount := range p.requests {
		sum := n.requested[name]
		if sign > 0 {
			sum.Add(amount)
		} else {
			sum.Sub(amount)
		}
		n.requested[name] = sum
	}
	n.load = n.load.plus(p.load, sign)
	n.exact = n.exact.plus(exactLoadOf(p.requests), sign)
	if controller := controllerOf(p.pod); controller != "" {
		if c.replicas[controller] == nil {
			c.replicas[controller] = map[*nodeInfo]int{}
		}
		if adjust(c.replicas[controller], n, sign); len(c.replicas[controller]) == 0 {
			delete(c.replicas, controller)
		}
	}
	adjust(n.priorities, p.priority, sign)
	for _, claim := range objects.ClaimsOf(p.pod) {
		adjust(c.claimUsers, claim, sign)
	}
	for counter := range c.selected.matching(p.pod) {
		adjust(counter.perNode, n, sign)
	}
	for _, t := range p.terms {
		c.carriers.adjust(t, n, sign)
	}
}

// adjust changes a count, and keeps no zeros.
func adjust[K comparable](counts map[K]int, key K, by int) {
	if counts[key] += by; counts[key] == 0 {
		delete(counts, key)
	}
}

// controllerOf is empty for a Pod that is not one of a set of replicas.
func controllerOf(pod *corev1.Pod) types.UID {
	owner := metav1.GetControllerOfNoCopy(pod)
	if owner == nil || !slices.Contains([]string{"ReplicaSet", "StatefulSet", "ReplicationController"}, owner.Kind) {
		return ""
	}
	return owner.UID
}
