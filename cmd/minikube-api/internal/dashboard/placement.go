package dashboard

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/minikubeapi/minikube-api/sim"
)

const (
	// shownPods is how many Pods the page lists one by one. Of more it shows each node's counts.
	shownPods    = 60
	shownWaiting = 5
)

// How a Pod really is.
const (
	ready    = "ready"
	starting = "starting"
	failing  = "failing"
	ending   = "ending"
	missing  = "missing" // etcd has it on a node that does not run it
	done     = "done"
)

// A placement is the Pods that etcd has, laid over those that the nodes run.
type placement struct {
	Nodes       []*node `json:"nodes"`
	Running     int     `json:"running"` // with all containers started, ready or not, and whatever the focus
	Crowded     bool    `json:"crowded"` // too many Pods to list
	Waiting     []pod   `json:"waiting"` // for a node
	MoreWaiting int     `json:"moreWaiting"`
}

type node struct {
	Name      string         `json:"name"`
	Simulated bool           `json:"simulated"` // or else only an object
	On        bool           `json:"on"`
	Stored    string         `json:"stored"` // Ready or NotReady, or empty if it has no Node
	Counts    map[string]int `json:"counts"`
	Pods      []pod          `json:"pods"`
}

type pod struct {
	object
	State    string `json:"state"`
	Detail   string `json:"detail"`   // of a missing Pod, what etcd says of it
	Revision int    `json:"revision"` // of its ReplicaSet, if that has a Deployment
	Restarts int    `json:"restarts"`
	Answered int    `json:"answered"` // of the dashboard's requests
	node     string
}

// place also returns how each Pod that etcd has really is, by key.
func place(stored map[string][]*summary, machines []sim.Node, f focus) (placement, map[string]pod) {
	p := placement{Nodes: []*node{}, Waiting: []pod{}}
	nodes, wanted, rollouts, pods := map[string]*node{}, map[string]*summary{}, map[types.UID]int{}, map[string]pod{}
	nodeCalled := func(name string) *node {
		if nodes[name] == nil {
			nodes[name] = &node{Name: name, Counts: map[string]int{}, Pods: []pod{}}
			p.Nodes = append(p.Nodes, nodes[name])
		}
		return nodes[name]
	}
	placed := 0
	put := func(shown pod) {
		if n := nodeCalled(shown.node); f.matches(shown.object, n.Name) {
			n.Pods, placed = append(n.Pods, shown), placed+1
			n.Counts[shown.State]++
		}
	}
	for _, s := range stored["replicasets"] {
		rollouts[s.Metadata.UID] = s.rollout()
	}
	for _, s := range stored["pods"] {
		wanted[s.key] = s
	}

	for _, machine := range machines {
		n := nodeCalled(machine.Name)
		n.Simulated, n.On = true, machine.On
		for _, actual := range machine.Pods {
			shown := runningPod(actual, machine.Name)
			if s := wanted[shown.Key]; s != nil && s.Spec.NodeName == machine.Name {
				shown.Revision = rollouts[s.owner()]
				pods[s.key] = shown
			}
			if put(shown); actual.Status == "Running" {
				p.Running++
			}
		}
	}
	for _, s := range stored["minions"] {
		n := nodeCalled(s.Metadata.Name)
		n.Stored = "NotReady"
		if status, _ := s.condition("Ready"); status == "True" {
			n.Stored = "Ready"
		}
	}
	for _, s := range stored["pods"] {
		if _, runs := pods[s.key]; runs {
			continue
		}
		shown := storedPod(s, nodes[s.Spec.NodeName] != nil && nodes[s.Spec.NodeName].On)
		shown.Revision = rollouts[s.owner()]
		switch pods[s.key] = shown; {
		case shown.State == done || shown.State == failing: // It has ended, and is rightly on no node.
		case shown.node != "":
			put(shown)
		case f.matches(shown.object, ""):
			p.Waiting = append(p.Waiting, shown)
		}
	}

	p.Waiting, p.MoreWaiting = first(p.Waiting, shownWaiting)
	p.Crowded = placed > shownPods
	for _, n := range p.Nodes {
		if p.Crowded && n.Name != f.Node {
			n.Pods = []pod{}
		}
		slices.SortFunc(n.Pods, func(a, b pod) int { return cmp.Compare(a.Key, b.Key) })
	}
	return p, pods
}

// storedPod describes one that no node runs. A node that is on is only a moment away from taking a new Pod on, or
// from reporting that an old one has gone.
func storedPod(s *summary, nodeIsOn bool) pod {
	shown := pod{object: s.object(), State: missing, Detail: s.Status.Phase, node: s.Spec.NodeName}
	switch phase := corev1.PodPhase(s.Status.Phase); {
	case phase == corev1.PodSucceeded:
		shown.State = done
	case phase == corev1.PodFailed:
		shown.State = failing
	case shown.node == "":
		_, why := s.condition("PodScheduled")
		shown.State, shown.Detail = starting, cmp.Or(why, "not yet scheduled")
	case s.Metadata.DeletionTimestamp != nil:
		if shown.Detail = "Terminating"; nodeIsOn {
			shown.State = ending
		}
	case nodeIsOn && phase == corev1.PodPending:
		shown.State = starting
	}
	return shown
}

func runningPod(actual sim.Pod, node string) pod {
	shown := pod{
		object: object{podKey(actual.Namespace, actual.Name), actual.Namespace, actual.Name},
		State:  failing, Detail: actual.Status, Restarts: actual.Restarts, node: node,
	}
	switch {
	case actual.Status == "Terminating":
		shown.State = ending
	case actual.Ready:
		shown.State = ready
	case actual.Status == "Running":
		shown.State, shown.Detail = starting, "not ready"
	case actual.Status == "ContainerCreating" || actual.Status == "PodInitializing":
		shown.State = starting
	}
	return shown
}
