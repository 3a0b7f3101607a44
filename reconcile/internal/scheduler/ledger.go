package scheduler

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	resourcehelper "k8s.io/component-helpers/resource"
)

// A ledger says which Pods are on which node, or are about to be.
type ledger struct {
	accounts map[string]*account
	placed   map[types.UID]*placement
	// unsociable are the placed Pods with an anti-affinity, which every newcomer must respect.
	unsociable map[types.UID]*placement
}

// An account is what one node has been promised.
type account struct {
	name      string
	node      *corev1.Node // nil if Pods name a node that does not exist
	pods      map[types.UID]*placement
	requested corev1.ResourceList
	replicas  map[types.UID]int // by controller
}

// A placement is one Pod's claim on a node.
type placement struct {
	pod      *corev1.Pod
	requests corev1.ResourceList
	on       *account
	bound    bool // the API has it too
}

func newLedger() ledger {
	return ledger{map[string]*account{}, map[types.UID]*placement{}, map[types.UID]*placement{}}
}

func newPlacement(pod *corev1.Pod) *placement {
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	requests[corev1.ResourcePods] = *resource.NewQuantity(1, resource.DecimalSI)
	return &placement{pod: pod, requests: requests}
}

func (l *ledger) account(name string) *account {
	if l.accounts[name] == nil {
		l.accounts[name] = &account{
			name: name, pods: map[types.UID]*placement{}, requested: corev1.ResourceList{}, replicas: map[types.UID]int{},
		}
	}
	return l.accounts[name]
}

func (l *ledger) closeIfUnused(a *account) {
	if a.node == nil && len(a.pods) == 0 {
		delete(l.accounts, a.name)
	}
}

func (l *ledger) setNode(name string, node *corev1.Node) {
	a := l.account(name)
	a.node = node
	l.closeIfUnused(a)
}

// nodes returns the accounts of the nodes that exist.
func (l *ledger) nodes() []*account {
	return slices.DeleteFunc(slices.Collect(maps.Values(l.accounts)), func(a *account) bool { return a.node == nil })
}

func (l *ledger) reserve(p *placement, node string) {
	a := l.account(node)
	p.on, a.pods[p.pod.UID], l.placed[p.pod.UID] = a, p, p
	if len(antiAffinity(p.pod)) > 0 {
		l.unsociable[p.pod.UID] = p
	}
	a.replicas[controllerOf(p.pod)]++
	for name, amount := range p.requests {
		sum := a.requested[name]
		sum.Add(amount)
		a.requested[name] = sum
	}
}

// release reports whether the Pod held anything.
func (l *ledger) release(pod types.UID) bool {
	p := l.placed[pod]
	if p == nil {
		return false
	}
	a, controller := p.on, controllerOf(p.pod)
	delete(a.pods, pod)
	delete(l.placed, pod)
	delete(l.unsociable, pod)
	if a.replicas[controller]--; a.replicas[controller] == 0 {
		delete(a.replicas, controller)
	}
	for name, amount := range p.requests {
		sum := a.requested[name]
		sum.Sub(amount)
		a.requested[name] = sum
	}
	l.closeIfUnused(a)
	return true
}

// controllerOf is empty for a Pod that has no controller.
func controllerOf(pod *corev1.Pod) types.UID {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil {
		return owner.UID
	}
	return ""
}
