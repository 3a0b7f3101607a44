package workloads

import (
	"context"
	"errors"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// Deployments gives each version of a Deployment's template a ReplicaSet, and moves the replicas to the latest.
// It never touches a Pod.
func Deployments(c *loop.Controller) loop.Reconciler {
	r := &deployments{family: watchFamily[*appsv1.Deployment, *appsv1.ReplicaSet](c,
		func(d *appsv1.Deployment) *metav1.LabelSelector { return d.Spec.Selector })}
	// Recreate waits for the old Pods to have stopped, which no ReplicaSet's status tells.
	r.pods = loop.WatchChanges(c, func(old, now *corev1.Pod) (keys []loop.Key) {
		if old == nil || now != nil && !podstate.Finished(now) {
			return nil
		}
		for _, key := range loop.Owner[*corev1.Pod]("ReplicaSet")(old) {
			if set, ok := r.children.Get(key); ok {
				keys = loop.Owner[*appsv1.ReplicaSet]("Deployment")(set)
			}
		}
		return keys
	})
	return r.reconcile
}

type deployments struct {
	*family[*appsv1.Deployment, *appsv1.ReplicaSet]
	pods loop.Informer[*corev1.Pod]
}

func (r *deployments) reconcile(ctx context.Context, key loop.Key) error {
	d, ok := r.owners.Get(key)
	if !ok {
		return nil
	}
	sets, err := r.claim(ctx, d)
	if err != nil {
		return err
	}
	updated := d.DeepCopy()
	if !objects.Deleting(d) {
		err = r.advance(ctx, newRollout(updated, sets, r.Clock().Now()))
	}
	if err != nil && !loop.Refused(err) && equality.Semantic.DeepEqual(updated.Status, d.Status) {
		return err // The step was not taken, so this generation has not been observed.
	}

	if left := newRollout(updated, r.of(d), r.Clock().Now()).report(d); left > 0 {
		r.WakeAfter(key, left)
	}
	if equality.Semantic.DeepEqual(updated.Status, d.Status) && revisionNumber(updated) == revisionNumber(d) {
		return err
	}
	// The revision annotation goes through /status too: by the main path it would raise the generation.
	return errors.Join(err, objects.UpdateStatus(ctx, r.owners, r.Client().AppsV1().Deployments(d.Namespace).UpdateStatus, updated))
}

// advance takes one step. The ReplicaSets' answer, in their status, wakes the next.
func (r *deployments) advance(ctx context.Context, o rollout) error {
	var step sizes
	switch {
	case o.Spec.Paused || o.rolling() && o.resized():
		step = o.resize()
	case !o.rolling() && slices.ContainsFunc(o.old, r.occupied):
		step = o.retire()
	case o.current == nil:
		return r.createSet(ctx, o)
	default:
		step = o.roll()
	}
	for _, set := range o.all() {
		if err := r.updateSet(ctx, o, set, step); err != nil {
			return err
		}
	}
	for _, set := range o.expired() {
		if err := objects.Delete(ctx, r.children, r.Client().AppsV1().ReplicaSets(set.Namespace).Delete, set); err != nil {
			return err
		}
	}
	return nil
}

// occupied is true while a ReplicaSet has a Pod, even a terminating one, or might yet create one.
func (r *deployments) occupied(set *appsv1.ReplicaSet) bool {
	return !drained(set) || slices.ContainsFunc(r.pods.OwnedBy(set.UID), func(pod *corev1.Pod) bool { return !podstate.Finished(pod) })
}

func (r *deployments) createSet(ctx context.Context, o rollout) error {
	client := r.Client().AppsV1().ReplicaSets(o.Namespace)
	set, err := objects.Create(ctx, r.children, client.Create, o.newSet())
	switch {
	case err == nil:
		o.progressing(corev1.ConditionTrue, "NewReplicaSetCreated", "Created new replica set %q", set.Name)
		r.announce(ctx, o, set, 0)
	case apierrors.IsAlreadyExists(err):
		// The name is a hash of the template, so a second attempt cannot make a second ReplicaSet.
		holder, getErr := client.Get(ctx, set.Name, metav1.GetOptions{})
		if getErr != nil {
			return getErr
		}
		if metav1.IsControlledBy(holder, o.Deployment) && o.runs(holder) {
			return errors.Join(err, r.children.Await(ctx, holder))
		}
		o.Status.CollisionCount = new(ptr.Deref(o.Status.CollisionCount, 0) + 1)
	case loop.Refused(err) && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause):
		o.progressing(corev1.ConditionFalse, createError, "Failed to create new replica set %q: %v", set.Name, err)
		r.Warn(ctx, o.Deployment, createError, "Failed to create new replica set %q: %v", set.Name, err)
	}
	return err
}

func (r *deployments) updateSet(ctx context.Context, o rollout, set *appsv1.ReplicaSet, step sizes) error {
	size, scaled := step[set]
	if !scaled && set != o.current {
		return nil
	}
	updated := set.DeepCopy()
	if scaled {
		o.setSize(updated, size)
	}
	if set == o.current {
		o.makeLatest(updated)
	}
	if replicas(updated) == replicas(set) && updated.Spec.MinReadySeconds == set.Spec.MinReadySeconds &&
		maps.Equal(updated.Annotations, set.Annotations) {
		return nil
	}
	_, err := objects.Update(ctx, r.children, r.Client().AppsV1().ReplicaSets(set.Namespace).Update, updated)
	if err == nil {
		r.announce(ctx, o, updated, replicas(set))
	}
	return err
}

func (r *deployments) announce(ctx context.Context, o rollout, set *appsv1.ReplicaSet, before int32) {
	switch now := replicas(set); {
	case now > before:
		r.Event(ctx, o.Deployment, "ScalingReplicaSet", "Scaled up replica set %s from %d to %d", set.Name, before, now)
	case now < before:
		r.Event(ctx, o.Deployment, "ScalingReplicaSet", "Scaled down replica set %s from %d to %d", set.Name, before, now)
	}
}
