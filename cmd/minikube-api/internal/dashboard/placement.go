package dashboard

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/internal/podstate"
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
)

// A placement is the Pods that etcd has, laid over those that the nodes run.
type placement struct {
	Nodes       []*node `json:"nodes"`
	Running     int     `json:"running"` // ready or not, and whatever the focus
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
}

// place also returns how many ready Pods the nodes run for each ReplicaSet.
func place(stored map[string][]*summary, machines []sim.Node, f focus) (placement, map[id]int) {
	p := placement{Nodes: []*node{}, Waiting: []pod{}}
	nodes, unclaimed, revisions, running := map[string]*node{}, map[id]*summary{}, map[id]int{}, map[id]int{}
	nodeCalled := func(name string) *node {
		if nodes[name] == nil {
			nodes[name] = &node{Name: name, Counts: map[string]int{}, Pods: []pod{}}
			p.Nodes = append(p.Nodes, nodes[name])
		}
		return nodes[name]
	}
	placed := 0
	put := func(n *node, shown pod) {
		if f.matches(id{shown.Namespace, shown.Name}) {
			n.Pods, placed = append(n.Pods, shown), placed+1
			n.Counts[shown.State]++
		}
	}
	for _, s := range stored["replicasets"] {
		revisions[s.id()], _ = strconv.Atoi(s.Metadata.Annotations.Revision)
	}
	for _, s := range stored["pods"] {
		unclaimed[s.id()] = s
	}

	for _, machine := range machines {
		n := nodeCalled(machine.Name)
		n.Simulated, n.On = true, machine.On
		p.Running += len(machine.Pods)
		for _, actual := range machine.Pods {
			shown, key := runningPod(actual), id{actual.Namespace, actual.Name}
			if s := unclaimed[key]; s != nil && s.Spec.NodeName == machine.Name {
				delete(unclaimed, key)
				if shown.Revision = revisions[s.owner("ReplicaSet")]; shown.State == ready {
					running[s.owner("ReplicaSet")]++
				}
			}
			put(n, shown)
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
		if unclaimed[s.id()] == nil || podstate.Terminal(corev1.PodPhase(s.Status.Phase)) {
			continue
		}
		shown := pod{object: s.object(), State: missing, Detail: s.Status.Phase, Revision: revisions[s.owner("ReplicaSet")]}
		// A running node is only a moment away from taking a new Pod on, or from reporting that an old one has gone.
		switch on := nodes[s.Spec.NodeName] != nil && nodes[s.Spec.NodeName].On; {
		case s.Metadata.DeletionTimestamp != nil:
			if shown.Detail = "Terminating"; on {
				shown.State = ending
			}
		case on && s.Status.Phase == "Pending":
			shown.State = starting
		}
		if s.Spec.NodeName != "" {
			put(nodeCalled(s.Spec.NodeName), shown)
		} else if f.matches(s.id()) {
			_, why := s.condition("PodScheduled")
			shown.Detail = cmp.Or(why, "not yet scheduled")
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
	return p, running
}

func runningPod(actual sim.Pod) pod {
	shown := pod{
		object: object{registryPrefix + "pods/" + actual.Namespace + "/" + actual.Name, actual.Namespace, actual.Name},
		State:  failing, Detail: actual.Status, Restarts: actual.Restarts,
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
