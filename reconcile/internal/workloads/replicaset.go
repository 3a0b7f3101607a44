package workloads

import (
	"context"
	"errors"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// ReplicaSets keeps each ReplicaSet at its number of Pods.
func ReplicaSets(c *loop.Controller) loop.Reconciler {
	selector := func(set *appsv1.ReplicaSet) *metav1.LabelSelector { return set.Spec.Selector }
	return replicaSets{watchReplicas(c, selector)}.reconcile
}

// watchReplicas is for owners to whom a Pod that has finished is nothing.
func watchReplicas[Owner loop.Object](c *loop.Controller, selector func(Owner) *metav1.LabelSelector) *family[Owner, *corev1.Pod] {
	f := watchFamily[Owner, *corev1.Pod](c, selector)
	f.spent = func(pod *corev1.Pod) bool { return !podstate.Active(pod) }
	return f
}

type replicaSets struct {
	*family[*appsv1.ReplicaSet, *corev1.Pod]
}

func (r replicaSets) reconcile(ctx context.Context, key loop.Key) error {
	set, ok := r.owners.Get(key)
	if !ok {
		return nil // Its Pods are the garbage collector's business.
	}
	status, err := replicate(ctx, r.family, set, set.Spec, set.Status)
	if equality.Semantic.DeepEqual(status, set.Status) {
		return err
	}
	set = set.DeepCopy()
	set.Status = status
	return errors.Join(err, objects.UpdateStatus(ctx, r.owners, r.Client().AppsV1().ReplicaSets(set.Namespace).UpdateStatus, set))
}

// replicate counts the owner's Pods, makes up the difference, and returns its new status.
func replicate[Owner loop.Object](ctx context.Context, f *family[Owner, *corev1.Pod], owner Owner,
	spec appsv1.ReplicaSetSpec, before appsv1.ReplicaSetStatus,
) (appsv1.ReplicaSetStatus, error) {
	pods, err := f.claim(ctx, owner)
	if err != nil {
		return before, err
	}
	counted := len(pods)
	pods = objects.Where(pods, podstate.Active)

	// Each step costs a count of all the Pods, so a large set takes large steps.
	failure, stride := "", max(objects.Burst, len(pods)/4)
	switch missing := int(*spec.Replicas) - len(pods); {
	case objects.Deleting(owner):
	case missing > 0:
		failure = "FailedCreate"
		err = createPods(ctx, f.Controller, f.children, owner, copies(newPod(owner, &spec.Template), min(missing, stride)))
	case missing < 0:
		failure = "FailedDelete"
		err = deletePods(ctx, f.Controller, f.children, owner, surplus(pods, related(f, owner), min(-missing, stride)))
	}
	if failure != "" {
		pods = objects.Where(f.of(owner), podstate.Active)
	} else {
		f.Rest(loop.KeyOf(owner), counted)
	}

	fullyLabeled := labels.ValidatedSetSelector(spec.Template.Labels)
	return appsv1.ReplicaSetStatus{
		ObservedGeneration:   owner.GetGeneration(),
		Replicas:             int32(len(pods)),
		FullyLabeledReplicas: objects.Count(pods, func(pod *corev1.Pod) bool { return fullyLabeled.Matches(labels.Set(pod.Labels)) }),
		ReadyReplicas:        objects.Count(pods, podstate.Ready),
		AvailableReplicas:    objects.Count(pods, availability(f.Controller, owner, spec.MinReadySeconds)),
		Conditions:           withFailure(before.Conditions, failure, err, f.Clock().Stamp()),
	}, err
}

// related returns the Pods of all versions of the Deployment that a ReplicaSet belongs to, if it belongs to any.
func related[Owner loop.Object](f *family[Owner, *corev1.Pod], owner Owner) (pods []*corev1.Pod) {
	if above := metav1.GetControllerOfNoCopy(owner); above != nil {
		for _, sibling := range f.owners.OwnedBy(above.UID) {
			pods = append(pods, f.of(sibling)...)
		}
	}
	return pods
}

// copies share all but the struct itself, which a client changes while it encodes.
func copies(pod *corev1.Pod, n int) []*corev1.Pod {
	pods := make([]*corev1.Pod, n)
	for i := range pods {
		pods[i] = new(*pod)
	}
	return pods
}

// withFailure keeps the first failure's message. Each names a new Pod, and a new status would wake us at once.
func withFailure(conditions []appsv1.ReplicaSetCondition, reason string, err error, now metav1.Time) []appsv1.ReplicaSetCondition {
	others := objects.Where(conditions, func(c appsv1.ReplicaSetCondition) bool { return c.Type != appsv1.ReplicaSetReplicaFailure })
	if err == nil {
		return others
	}
	if len(others) < len(conditions) {
		return conditions
	}
	message, _, _ := strings.Cut(err.Error(), "\n")
	return append(others, appsv1.ReplicaSetCondition{
		Type: appsv1.ReplicaSetReplicaFailure, Status: corev1.ConditionTrue,
		LastTransitionTime: now, Reason: reason, Message: message,
	})
}
