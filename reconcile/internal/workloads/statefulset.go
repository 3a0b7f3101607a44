package workloads

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// StatefulSets keeps a row of numbered Pods, db-0, db-1 and so on, each with claims of its own. A Pod's name
// is its identity, so the API server itself ensures that there are never two of one.
func StatefulSets(c *loop.Controller) loop.Reconciler {
	pods := watchFamily[*appsv1.StatefulSet, *corev1.Pod](c, func(set *appsv1.StatefulSet) *metav1.LabelSelector { return set.Spec.Selector })
	pods.member = func(set *appsv1.StatefulSet, pod *corev1.Pod) bool { _, ok := ordinalOf(set, pod); return ok }
	claims := loop.WatchChanges(c, func(old, now *corev1.PersistentVolumeClaim) []loop.Key {
		if now != nil {
			return nil
		}
		return objects.Keys(objects.Where(pods.owners.In(old.Namespace), func(set *appsv1.StatefulSet) bool {
			return strings.Contains(old.Name, "-"+set.Name+"-")
		}))
	})
	return statefulSets{pods, watchHistory(pods, "controller.kubernetes.io/hash"), claims}.reconcile
}

type statefulSets struct {
	*family[*appsv1.StatefulSet, *corev1.Pod]
	history history[*appsv1.StatefulSet]
	claims  loop.Informer[*corev1.PersistentVolumeClaim]
}

// row is a StatefulSet beside its Pods.
type row struct {
	*appsv1.StatefulSet
	pods            map[int]*corev1.Pod // by ordinal
	current, update *appsv1.ControllerRevision
	available       func(*corev1.Pod) bool
}

func (r statefulSets) reconcile(ctx context.Context, key loop.Key) error {
	set, ok := r.owners.Get(key)
	if !ok || objects.Deleting(set) {
		return nil
	}
	pods, err := r.claim(ctx, set)
	if err != nil {
		return err
	}
	w := row{StatefulSet: set.DeepCopy(), pods: byOrdinal(set, pods), available: availability(r.Controller, set, set.Spec.MinReadySeconds)}
	w.update, w.Status.CollisionCount, err = r.history.record(ctx, set, &set.Spec.Template, new(ptr.Deref(set.Status.CollisionCount, 0)))
	if err != nil {
		return err
	}
	if w.current, ok = r.history.children.Get(loop.Key{Namespace: set.Namespace, Name: set.Status.CurrentRevision}); !ok {
		w.current = w.update
	}

	err = r.advance(ctx, w)
	w.pods = byOrdinal(set, r.of(set))
	w.report()
	if !equality.Semantic.DeepEqual(w.Status, set.Status) {
		err = errors.Join(err, objects.UpdateStatus(ctx, r.owners, r.Client().AppsV1().StatefulSets(set.Namespace).UpdateStatus, w.StatefulSet))
	}
	return errors.Join(err, r.history.prune(ctx, set, set.Spec.RevisionHistoryLimit, pods, w.current.Name, w.update.Name))
}

func (r statefulSets) advance(ctx context.Context, w row) error {
	reached := w.reached()
	for ordinal := range w.pods {
		if err := r.tendClaims(ctx, w, ordinal, reached(ordinal)); err != nil {
			return err
		}
	}
	create, remove := w.step()
	return errors.Join(
		objects.InBatches(create, func(ordinal int) error { return r.createPod(ctx, w, ordinal) }),
		objects.InBatches(remove, func(pod *corev1.Pod) error {
			err := objects.Delete(ctx, r.children, r.Client().CoreV1().Pods(pod.Namespace).Delete, pod)
			r.announce(ctx, w, "Delete", pod.Name, err)
			return err
		}),
	)
}

// step fills the row from the bottom, trims it from the top, and then replaces old Pods from the top. Unless
// the policy is Parallel, each move waits for the one before.
func (w row) step() (create []int, remove []*corev1.Pod) {
	inOrder := w.Spec.PodManagementPolicy != appsv1.ParallelPodManagement
	first, end := w.ordinals()
	for ordinal := first; ordinal < end && len(create) < objects.Burst; ordinal++ {
		switch pod := w.pods[ordinal]; {
		case pod == nil:
			create = append(create, ordinal)
		case podstate.Finished(pod) && !objects.Deleting(pod):
			remove = append(remove, pod)
		case w.healthy(pod):
			continue
		}
		if inOrder {
			return create, remove
		}
	}

	condemned := objects.Where(slices.Sorted(maps.Keys(w.pods)), w.condemned)
	for i, ordinal := range slices.Backward(condemned) {
		// In order, a Pod that is down goes only when all below it are up: two that are down may both be needed.
		down := func(ordinal int) bool { return !w.healthy(w.pods[ordinal]) }
		if pod := w.pods[ordinal]; !objects.Deleting(pod) && (!inOrder || !down(ordinal) || !slices.ContainsFunc(condemned[:i], down)) {
			remove = append(remove, pod)
		}
		if inOrder {
			return create, remove
		}
	}

	if !w.rolling() || len(create)+len(remove) > 0 {
		return create, remove
	}
	for ordinal := end - 1; ordinal >= first+w.partition(); ordinal-- {
		switch pod := w.pods[ordinal]; {
		case revisionOf(pod) != w.update.Name && !objects.Deleting(pod):
			return nil, []*corev1.Pod{pod}
		case !w.healthy(pod):
			return nil, nil
		}
	}
	return nil, nil
}

// reached returns a test of whether a Pod's turn has come. A set that goes in order stops at the first that is down.
func (w row) reached() func(ordinal int) bool {
	first, end := w.ordinals()
	down := first
	for down < end && w.pods[down] != nil && w.healthy(w.pods[down]) {
		down++
	}
	return func(ordinal int) bool {
		return w.Spec.PodManagementPolicy == appsv1.ParallelPodManagement || down == end || first <= ordinal && ordinal < down
	}
}

func (w row) healthy(pod *corev1.Pod) bool { return w.available(pod) && !objects.Deleting(pod) }

// ordinals returns the lowest that is wanted, and one past the highest.
func (w row) ordinals() (first, end int) {
	if w.Spec.Ordinals != nil {
		first = int(w.Spec.Ordinals.Start)
	}
	return first, first + int(*w.Spec.Replicas)
}

func (w row) condemned(ordinal int) bool {
	first, end := w.ordinals()
	return ordinal < first || ordinal >= end
}

func (w row) rolling() bool {
	return w.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType
}

// revisionFor returns the revision that a new Pod of this ordinal gets. A rolling update that states no partition
// brings a Pod back as it was, if the update has yet to reach it.
func (w row) revisionFor(ordinal int) *appsv1.ControllerRevision {
	kept := w.partition()
	if w.rolling() && w.Spec.UpdateStrategy.RollingUpdate == nil {
		kept = int(w.Status.CurrentReplicas)
	}
	if first, _ := w.ordinals(); ordinal < first+kept {
		return w.current
	}
	return w.update
}

// partition is how many Pods, from the bottom, stay on the current revision.
func (w row) partition() int {
	if rolling := w.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		return int(ptr.Deref(rolling.Partition, 0))
	}
	return 0
}

func (w row) report() {
	pods, status := slices.Collect(maps.Values(w.pods)), &w.Status
	on := func(revision *appsv1.ControllerRevision) int32 {
		return objects.Count(pods, func(pod *corev1.Pod) bool { return !objects.Deleting(pod) && revisionOf(pod) == revision.Name })
	}
	status.ObservedGeneration = w.Generation
	status.Replicas, status.ReadyReplicas, status.AvailableReplicas = int32(len(pods)), objects.Count(pods, podstate.Ready), objects.Count(pods, w.available)
	status.UpdateRevision, status.UpdatedReplicas = w.update.Name, on(w.update)
	status.CurrentRevision, status.CurrentReplicas = w.current.Name, on(w.current)
	if wanted := *w.Spec.Replicas; w.rolling() && status.Replicas == wanted && status.UpdatedReplicas == wanted && status.ReadyReplicas == wanted {
		status.CurrentRevision, status.CurrentReplicas = status.UpdateRevision, status.UpdatedReplicas
	}
}
