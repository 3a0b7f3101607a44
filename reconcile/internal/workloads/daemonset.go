package workloads

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// DaemonSets keeps one Pod on every node that suits it.
func DaemonSets(c *loop.Controller) loop.Reconciler {
	pods := watchFamily[*appsv1.DaemonSet, *corev1.Pod](c, func(set *appsv1.DaemonSet) *metav1.LabelSelector { return set.Spec.Selector })
	nodes := loop.WatchChanges(c, func(old, now *corev1.Node) (keys []loop.Key) {
		if old != nil && now != nil && maps.Equal(old.Labels, now.Labels) && equality.Semantic.DeepEqual(old.Spec.Taints, now.Spec.Taints) {
			return nil
		}
		for _, set := range pods.owners.All() {
			keys = append(keys, loop.KeyOf(set))
		}
		return keys
	})
	return daemonSets{pods, watchHistory(pods, appsv1.DefaultDaemonSetUniqueLabelKey), nodes}.reconcile
}

type daemonSets struct {
	*family[*appsv1.DaemonSet, *corev1.Pod]
	history history[*appsv1.DaemonSet]
	nodes   loop.Informer[*corev1.Node]
}

// daemons is a DaemonSet beside its Pods, node by node.
type daemons struct {
	*appsv1.DaemonSet
	hash      string // of the template
	posts     []post
	available func(*corev1.Pod) bool
}

// post is one node, as a DaemonSet sees it.
type post struct {
	node            string
	wanted, allowed bool          // a Pod should start here; one that is here may stay
	pods            []*corev1.Pod // those most worth keeping first
}

func (r daemonSets) reconcile(ctx context.Context, key loop.Key) error {
	set, ok := r.owners.Get(key)
	if !ok || objects.Deleting(set) {
		return nil
	}
	pods, err := r.claim(ctx, set)
	if err != nil {
		return err
	}
	revision, collisions, err := r.history.record(ctx, set, &set.Spec.Template, set.Status.CollisionCount)
	if err != nil {
		return err
	}
	d := daemons{set.DeepCopy(), revision.Labels[r.history.hashLabel], r.survey(set, pods), availability(r.Controller, set, set.Spec.MinReadySeconds)}

	create, remove := d.step()
	// What is removed makes room within maxSurge, so it goes first.
	err = errors.Join(deletePods(ctx, r.Controller, r.children, set, remove), createPods(ctx, r.Controller, r.children, set, create))

	d.posts, d.Status.CollisionCount = r.survey(set, r.of(set)), collisions
	d.report()
	if !equality.Semantic.DeepEqual(d.Status, set.Status) {
		err = errors.Join(err, objects.UpdateStatus(ctx, r.owners, r.Client().AppsV1().DaemonSets(set.Namespace).UpdateStatus, d.DaemonSet))
	}
	return errors.Join(err, r.history.prune(ctx, set, set.Spec.RevisionHistoryLimit, pods, revision.Name))
}

func (r daemonSets) survey(set *appsv1.DaemonSet, pods []*corev1.Pod) (posts []post) {
	byNode := map[string][]*corev1.Pod{}
	worthiest := func(a, b *corev1.Pod) int { return cmp.Or(progress(b)-progress(a), objects.OldestFirst(a, b)) }
	for _, pod := range slices.SortedFunc(slices.Values(pods), worthiest) {
		byNode[pinnedTo(pod)] = append(byNode[pinnedTo(pod)], pod)
	}
	suits := suitability(daemonPod(set))
	for _, node := range r.nodes.All() {
		wanted, allowed := suits(node)
		posts = append(posts, post{node.Name, wanted, allowed, byNode[node.Name]})
		delete(byNode, node.Name)
	}
	for gone, pods := range byNode {
		posts = append(posts, post{node: gone, pods: pods})
	}
	slices.SortFunc(posts, func(a, b post) int { return strings.Compare(a.node, b.node) })
	return posts
}

// report judges each node by its oldest Pod, even one that is terminating.
func (d daemons) report() {
	having := func(wanted bool, test func(*corev1.Pod) bool) int32 {
		return objects.Count(d.posts, func(p post) bool {
			pods := objects.Where(p.pods, func(pod *corev1.Pod) bool { return !objects.Deleting(pod) || !podstate.Finished(pod) })
			return p.wanted == wanted && len(pods) > 0 && test(slices.MinFunc(pods, objects.OldestFirst))
		})
	}
	exists := func(*corev1.Pod) bool { return true }
	status := &d.Status
	status.ObservedGeneration = d.Generation
	status.DesiredNumberScheduled = objects.Count(d.posts, func(p post) bool { return p.wanted })
	status.CurrentNumberScheduled, status.NumberMisscheduled = having(true, exists), having(false, exists)
	status.NumberReady, status.NumberAvailable = having(true, podstate.Ready), having(true, d.available)
	status.NumberUnavailable = status.DesiredNumberScheduled - status.NumberAvailable
	status.UpdatedNumberScheduled = having(true, func(pod *corev1.Pod) bool { return revisionOf(pod) == d.hash })
}
