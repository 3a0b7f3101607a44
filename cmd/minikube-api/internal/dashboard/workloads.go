package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

const (
	shownOwned   = 6
	shownOwnPods = 12
	shownDepth   = 6
)

// A workload is an object that makes Pods, or owns one that does, or is a custom resource and so might.
type workload struct {
	object
	Kind     string `json:"kind"`
	Wanted   *int   `json:"wanted"`  // nil for a kind that keeps no number of Pods
	Ready    int    `json:"ready"`   // as its status has it
	Running  int    `json:"running"` // ready as the nodes have it, of all the Pods under it
	Scalable bool   `json:"scalable"`
	Revision int    `json:"revision"` // of a Deployment's ReplicaSet
	Note     string `json:"note"`

	Owned     []workload `json:"owned"`
	MoreOwned int        `json:"moreOwned"`
	Pods      []pod      `json:"pods"`
	MorePods  int        `json:"morePods"`

	matches bool // it, or anything under it
}

// A forest joins objects by their owner references. Those with no owner are under nil.
type forest struct {
	byUID  map[types.UID]*summary
	owners map[*summary]*summary
	owned  map[*summary][]*summary
	pods   map[string]pod
	focus  focus
}

// workloads is given how each Pod really is, by key. The last may have no kind, and holds the Pods that have no owner.
func workloads(stored map[string][]*summary, pods map[string]pod, f focus) []workload {
	w := forest{map[types.UID]*summary{}, map[*summary]*summary{}, map[*summary][]*summary{}, pods, f}
	custom := map[string]bool{}
	for _, definition := range stored["apiextensions.k8s.io"] {
		plural, group, _ := strings.Cut(definition.Metadata.Name, ".")
		custom[group+"/"+plural] = true
	}
	var seeds []*summary
	for folder, list := range stored {
		for _, s := range list {
			plural, _, _ := strings.Cut(strings.TrimPrefix(s.key, registryPrefix+folder+"/"), "/")
			if w.byUID[s.Metadata.UID] = s; folder == "pods" || s.isWorkload() || custom[folder+"/"+plural] {
				seeds = append(seeds, s)
			}
		}
	}
	delete(w.byUID, "")
	slices.SortFunc(seeds, byKey)
	for _, s := range seeds {
		w.plant(s)
	}

	top := workload{}
	w.gather(&top, nil, 0)
	all := slices.DeleteFunc(top.Owned, func(root workload) bool { return !root.matches })
	bare := slices.DeleteFunc(top.Pods, func(p pod) bool { return !f.matches(p.object, p.node) })
	if len(bare) > 0 {
		top = workload{Owned: []workload{}}
		top.Pods, top.MorePods = first(bare, shownOwnPods)
		all = append(all, top)
	}
	return all
}

// plant adds an object and its owners. The reference that would close a loop is left out.
func (w forest) plant(s *summary) {
	if _, planted := w.owners[s]; s == nil || planted {
		return
	}
	owner := w.byUID[s.owner()]
	for above := owner; above != nil; above = w.owners[above] {
		if above == s {
			owner = nil
		}
	}
	w.owners[s], w.owned[owner] = owner, append(w.owned[owner], s)
	w.plant(owner)
}

// gather adds to a workload all that its object owns.
func (w forest) gather(into *workload, s *summary, depth int) {
	into.Owned, into.Pods = []workload{}, []pod{}
	for _, below := range w.owned[s] {
		if p := w.pods[below.key]; below.folder == "pods" {
			into.Pods, into.matches = append(into.Pods, p), into.matches || w.focus.matches(p.object, p.node)
			if p.State == ready {
				into.Running++
			}
		}
		if below.folder != "pods" || len(w.owned[below]) > 0 {
			owned := w.describe(below, depth+1)
			into.Owned, into.Running, into.matches = append(into.Owned, owned), into.Running+owned.Running, into.matches || owned.matches
		}
	}
	slices.SortStableFunc(into.Owned, func(a, b workload) int {
		return cmp.Or(cmp.Compare(a.idle(), b.idle()), cmp.Compare(b.Revision, a.Revision))
	})
}

// idle puts last what has nothing under it and wants nothing, such as an old ReplicaSet.
func (w workload) idle() int {
	if len(w.Owned)+len(w.Pods) > 0 || w.Wanted != nil && *w.Wanted > 0 || w.Scalable {
		return 0
	}
	return 1
}

func (w forest) describe(s *summary, depth int) workload {
	d := workload{object: s.object(), Kind: s.Kind, matches: w.focus.matches(s.object(), "")}
	switch s.folder {
	case "deployments", "statefulsets", "controllers":
		d.Wanted, d.Ready, d.Scalable = new(s.Spec.Replicas), s.Status.ReadyReplicas, true
	case "replicasets":
		if d.Wanted, d.Ready, d.Scalable = new(s.Spec.Replicas), s.Status.ReadyReplicas, w.owners[s] == nil; !d.Scalable {
			d.Revision = s.rollout()
		}
	case "daemonsets":
		d.Wanted, d.Ready = new(s.Status.DesiredNumberScheduled), s.Status.NumberReady
	case "jobs":
		d.Note = s.progress()
	case "cronjobs":
		d.Note = s.Spec.Schedule
	}
	if containers := s.Spec.Template.Spec.Containers; d.Note == "" && s.folder != "deployments" && len(containers) > 0 {
		d.Note = containers[0].Image
	}
	if s.Spec.Suspend {
		d.Note += "; suspended"
	}
	if s.Metadata.DeletionTimestamp != nil {
		d.Note = "being deleted"
	}
	w.gather(&d, s, depth)
	if d.Owned, d.MoreOwned = first(d.Owned, shownOwned); depth >= shownDepth {
		d.Owned, d.MoreOwned = []workload{}, len(d.Owned)+d.MoreOwned
	}
	d.Pods, d.MorePods = first(d.Pods, shownOwnPods)
	return d
}

// progress is that of a Job.
func (f *fields) progress() string {
	text := fmt.Sprint(f.Status.Succeeded, " succeeded")
	if f.Spec.Completions != nil {
		text = fmt.Sprint(f.Status.Succeeded, " of ", *f.Spec.Completions, " succeeded")
	}
	if f.Status.Failed > 0 {
		text += fmt.Sprint(", ", f.Status.Failed, " failed")
	}
	if status, _ := f.condition("Failed"); status == "True" {
		text += "; it has given up"
	}
	return text
}
