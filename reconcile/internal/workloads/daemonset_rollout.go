package workloads

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// step fills the empty posts, clears the wrong ones, and replaces old Pods as fast as the strategy allows.
func (d daemons) step() (create, remove []*corev1.Pod) {
	for _, p := range d.posts {
		old, fresh, extra := d.sort(p)
		vacant := len(p.pods) == 0 || d.surges() && old == nil && fresh == nil // With surge, two may share a node.
		if remove = append(remove, extra...); p.wanted && vacant {
			create = append(create, d.podFor(p.node))
		}
	}
	rolling := ptr.Deref(d.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{})
	nodes := objects.Count(d.posts, func(p post) bool { return p.wanted })
	switch {
	case d.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType:
		return create, remove
	case d.surges():
		beside, replaced := d.surge(int(max(portion(rolling.MaxSurge, nodes, true), 1)))
		return append(create, beside...), append(remove, replaced...)
	}
	return create, append(remove, d.vacate(int(max(portion(rolling.MaxUnavailable, nodes, true), 1)))...)
}

func (d daemons) surges() bool {
	rolling := d.Spec.UpdateStrategy.RollingUpdate
	return d.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType && rolling != nil && portion(rolling.MaxSurge, 1, true) > 0
}

// vacate deletes old Pods, so that at most limit nodes are without an available one.
func (d daemons) vacate(limit int) (remove []*corev1.Pod) {
	var outdated []*corev1.Pod
	for _, p := range d.posts {
		switch old, fresh, _ := d.sort(p); {
		case old == nil && fresh == nil && !p.wanted:
		case old == nil && fresh != nil && d.available(fresh):
		case old == nil:
			limit--
		case fresh != nil || !d.available(old):
			remove = append(remove, old) // It serves nobody, so it need not wait its turn.
			limit--
		case !p.wanted: // It will not be replaced, so its going first holds nothing up.
			outdated = slices.Insert(outdated, 0, old)
		default:
			outdated = append(outdated, old)
		}
	}
	return append(remove, outdated[:max(min(limit, len(outdated)), 0)]...)
}

// surge starts a new Pod beside the old on at most limit nodes, and deletes the old when it is no longer needed.
func (d daemons) surge(limit int) (create, remove []*corev1.Pod) {
	var outdated []post
	for _, p := range d.posts {
		switch old, fresh, _ := d.sort(p); {
		case old == nil:
		case fresh == nil && !p.wanted, fresh != nil && (d.available(fresh) || !podstate.Ready(old)):
			remove = append(remove, old)
		case fresh != nil:
			limit--
		case !d.available(old):
			create = append(create, d.podFor(p.node))
		default:
			outdated = append(outdated, p)
		}
	}
	for _, p := range outdated[:max(min(limit, len(outdated)), 0)] {
		create = append(create, d.podFor(p.node))
	}
	return create, remove
}

// sort returns a post's Pod of an earlier template, its Pod of this one, and any that must go.
func (d daemons) sort(p post) (old, fresh *corev1.Pod, extra []*corev1.Pod) {
	for _, pod := range p.pods {
		switch {
		case objects.Deleting(pod):
		case !p.allowed || podstate.Finished(pod):
			extra = append(extra, pod)
		case revisionOf(pod) == d.hash && fresh == nil:
			fresh = pod
		case revisionOf(pod) != d.hash && old == nil:
			old = pod
		default:
			extra = append(extra, pod)
		}
	}
	return old, fresh, extra
}
