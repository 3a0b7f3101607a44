package dashboard

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/chaos"
	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/internal/parts"
	"github.com/minikubeapi/minikube-api/raftlab"
	"github.com/minikubeapi/minikube-api/sim"
)

// The page gets only as much as it can show, however large the cluster.
const (
	shownEntries   = 5
	shownWorkloads = 30
	shownServices  = 8
)

// A focus is the part of the cluster that the page wants in detail.
type focus struct {
	Match string // in the NAMESPACE/NAME of workloads, Services and Pods, or in the name of a Pod's node
	Node  string // whose Pods to list, even if the cluster has too many to list all
}

func (f focus) matches(o object, node string) bool {
	match := strings.ToLower(strings.TrimSpace(f.Match))
	return match == "" || strings.Contains(o.Namespace+"/"+o.Name, match) || strings.Contains(node, match)
}

type overview struct {
	Time       time.Time       `json:"time"`
	Lesson     *Lesson         `json:"lesson"`
	Lab        *raftlab.State  `json:"lab"`
	Run        *chaos.Progress `json:"run"`
	HasCluster bool            `json:"hasCluster"`
	*state
}

// state is that of the cluster.
type state struct {
	Etcd       *etcd.Status    `json:"etcd"`     // nil if it is somebody else's
	Revision   int64           `json:"revision"` // of the desired state, or 0 while it loads
	APIServers []sim.APIServer `json:"apiServers"`
	Managers   []sim.Manager   `json:"managers"`
	Leases     []lease         `json:"leases"`

	Workloads     []workload         `json:"workloads"`
	MoreWorkloads int                `json:"moreWorkloads"`
	Scalings      map[string]scaling `json:"scalings"` // by key
	Services      []object           `json:"services"`
	MoreServices  int                `json:"moreServices"`
	Traffic       *traffic           `json:"traffic"`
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

// connect returns the state of etcd, and the client of the member that knows the most.
func (d *Dashboard) connect(ctx context.Context) (*etcd.Status, *clientv3.Client, error) {
	members := parts.Of(d.cluster).Members
	if members == nil {
		client, err := d.mirror.follow(d.cluster.EtcdEndpoints())
		return nil, client, err
	}
	status := members.Status(ctx, shownEntries)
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

func (d *Dashboard) overview(ctx context.Context, f focus) overview {
	o := overview{Lesson: d.lesson.Load(), Lab: d.lab.Load(), HasCluster: d.cluster != nil}
	if o.HasCluster {
		o.state = d.state(ctx, f)
	}
	if stage := d.stage.Load(); stage != nil {
		o.Run = stage.Progress()
	}
	o.Time = time.Now()
	return o
}

func (d *Dashboard) state(ctx context.Context, f focus) *state {
	o := &state{Leases: []lease{}, Services: []object{}}
	o.Etcd, _, _ = d.connect(ctx) // With no member to follow, the mirror still has what it last saw.
	o.APIServers, o.Managers, o.Scalings = d.cluster.APIServers(), d.cluster.Managers(), d.scalings()
	all, revision := d.mirror.all()
	o.Revision = revision
	stored := byFolder(all)

	for _, s := range stored["leases"] {
		if s.Metadata.Namespace == "kube-system" && (s.Metadata.Name == "kube-controller-manager" || s.Metadata.Name == "kube-scheduler") {
			left := float64(s.Spec.LeaseDurationSeconds) - time.Since(s.Spec.RenewTime).Seconds()
			o.Leases = append(o.Leases, lease{s.object(), s.Spec.HolderIdentity, s.Spec.LeaseDurationSeconds, max(left, 0)})
		}
	}
	for _, s := range stored["services"] {
		if len(s.Spec.Selector) > 0 && f.matches(s.object(), "") {
			o.Services = append(o.Services, s.object())
		}
	}
	o.Services, o.MoreServices = first(o.Services, shownServices)
	var pods map[string]pod
	o.placement, pods = place(stored, d.cluster.Nodes(), f)
	o.Workloads, o.MoreWorkloads = first(workloads(stored, pods, f), shownWorkloads)
	if flow := d.traffic.Load(); flow != nil {
		flow.show(o)
	}
	return o
}

// byFolder sorts out the objects that the overview can show. A mirror Pod is only a picture of a member, a server
// or a manager, which are shown themselves.
func byFolder(all []*summary) map[string][]*summary {
	stored := map[string][]*summary{}
	for _, s := range all {
		if s.fields != nil && s.folder != "events" && (s.folder != "pods" || s.Metadata.Annotations.Mirror == nil) {
			stored[s.folder] = append(stored[s.folder], s)
		}
	}
	for _, list := range stored {
		slices.SortFunc(list, byKey)
	}
	return stored
}

func byKey(a, b *summary) int { return cmp.Compare(a.key, b.key) }

func first[T any](all []T, most int) (shown []T, more int) {
	return all[:min(len(all), most)], max(len(all)-most, 0)
}
