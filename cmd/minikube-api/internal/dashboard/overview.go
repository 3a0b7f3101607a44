package dashboard

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/sim"
)

// The page gets only as much as it can show, however large the cluster.
const (
	shownEntries     = 5
	shownDeployments = 30
	shownReplicaSets = 4
	shownServices    = 8
)

// A focus is the part of the cluster that the page wants in detail.
type focus struct {
	Match string // in the NAMESPACE/NAME of Deployments, Services and Pods
	Node  string // whose Pods to list, even if the cluster has too many to list all
}

func (f focus) matches(object id) bool {
	return f.Match == "" || strings.Contains(object.namespace+"/"+object.name, strings.ToLower(f.Match))
}

type overview struct {
	Etcd       *etcd.Status    `json:"etcd"`     // nil if it is somebody else's
	Revision   int64           `json:"revision"` // of the desired state, or 0 while it loads
	APIServers []sim.APIServer `json:"apiServers"`
	Managers   []sim.Manager   `json:"managers"`
	Leases     []lease         `json:"leases"`

	Deployments     []deployment `json:"deployments"`
	MoreDeployments int          `json:"moreDeployments"`
	Services        []object     `json:"services"`
	MoreServices    int          `json:"moreServices"`
	placement
}

type object struct {
	Key       string `json:"key"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (s *summary) object() object { return object{s.key, s.Metadata.Namespace, s.Metadata.Name} }

type lease struct {
	object
	Holder  string  `json:"holder"`
	Seconds int     `json:"seconds"`
	Left    float64 `json:"left"`
}

type deployment struct {
	object
	Wanted      int          `json:"wanted"`
	Ready       int          `json:"ready"`   // as its status has it
	Running     int          `json:"running"` // as the nodes have it
	ReplicaSets []replicaSet `json:"replicaSets"`
}

type replicaSet struct {
	object
	Revision int    `json:"revision"`
	Image    string `json:"image"`
	Wanted   int    `json:"wanted"`
	Ready    int    `json:"ready"`
}

// connect returns the state of etcd, and the client of the member that knows the most.
func (d *Dashboard) connect(ctx context.Context) (*etcd.Status, *clientv3.Client, error) {
	status, err := control.Call[etcd.Status](ctx, d.control, "member/list", control.MemberQuery{Tail: shownEntries})
	if err != nil {
		client, err := d.mirror.follow(d.cluster.EtcdEndpoints())
		return nil, client, err
	}
	// The leader is preferred, since otherwise whoever happened to be asked last would be ahead.
	var best *etcd.Member
	for i, m := range status.Members {
		if m.State == etcd.Running && m.Role != "learner" &&
			(best == nil || m.Name == status.Leader || best.Name != status.Leader && m.Revision > best.Revision) {
			best = &status.Members[i]
		}
	}
	var endpoints []string
	if best != nil {
		endpoints = []string{best.Endpoint}
	}
	client, err := d.mirror.follow(endpoints)
	return &status, client, err
}

func (d *Dashboard) overview(ctx context.Context, f focus) (overview, error) {
	o := overview{APIServers: d.cluster.APIServers(), Managers: d.cluster.Managers(), Leases: []lease{}, Services: []object{}}
	o.Etcd, _, _ = d.connect(ctx) // With no member to follow, the mirror still has what it last saw.
	all, revision := d.mirror.all()
	o.Revision = revision
	stored := map[string][]*summary{}
	for _, s := range all {
		if s.fields != nil {
			stored[s.folder] = append(stored[s.folder], s)
		}
	}
	for _, list := range stored {
		slices.SortFunc(list, func(a, b *summary) int { return cmp.Compare(a.key, b.key) })
	}

	for _, s := range stored["leases"] {
		if s.Metadata.Namespace == "kube-system" && (s.Metadata.Name == "kube-controller-manager" || s.Metadata.Name == "kube-scheduler") {
			left := float64(s.Spec.LeaseDurationSeconds) - time.Since(s.Spec.RenewTime).Seconds()
			o.Leases = append(o.Leases, lease{s.object(), s.Spec.HolderIdentity, s.Spec.LeaseDurationSeconds, max(left, 0)})
		}
	}
	for _, s := range stored["services"] {
		if len(s.Spec.Selector) > 0 && f.matches(s.id()) {
			o.Services = append(o.Services, s.object())
		}
	}
	o.Services, o.MoreServices = first(o.Services, shownServices)
	var running map[id]int
	o.placement, running = place(stored, d.cluster.Nodes(), f)
	o.Deployments, o.MoreDeployments = first(deployments(stored, running, f), shownDeployments)
	return o, nil
}

func first[T any](all []T, most int) (shown []T, more int) {
	return all[:min(len(all), most)], max(len(all)-most, 0)
}

// deployments is given the number of ready Pods that the nodes run for each ReplicaSet.
func deployments(stored map[string][]*summary, running map[id]int, f focus) []deployment {
	owned := map[id][]*summary{}
	for _, s := range stored["replicasets"] {
		owned[s.owner("Deployment")] = append(owned[s.owner("Deployment")], s)
	}
	all := []deployment{}
	for _, s := range stored["deployments"] {
		if !f.matches(s.id()) {
			continue
		}
		d := deployment{object: s.object(), Wanted: s.Spec.Replicas, Ready: s.Status.ReadyReplicas, ReplicaSets: []replicaSet{}}
		for _, set := range owned[s.id()] {
			d.Running += running[set.id()]
			d.ReplicaSets = append(d.ReplicaSets, set.replicaSet())
		}
		slices.SortStableFunc(d.ReplicaSets, func(a, b replicaSet) int {
			return cmp.Or(cmp.Compare(min(b.Wanted, 1), min(a.Wanted, 1)), cmp.Compare(b.Revision, a.Revision))
		})
		d.ReplicaSets, _ = first(d.ReplicaSets, shownReplicaSets)
		all = append(all, d)
	}
	return all
}

func (s *summary) replicaSet() replicaSet {
	set := replicaSet{object: s.object(), Wanted: s.Spec.Replicas, Ready: s.Status.ReadyReplicas}
	set.Revision, _ = strconv.Atoi(s.Metadata.Annotations.Revision)
	if containers := s.Spec.Template.Spec.Containers; len(containers) > 0 {
		set.Image = containers[0].Image
	}
	return set
}
