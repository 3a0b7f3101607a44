package policy

import (
	"cmp"
	"context"
	"errors"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// evictionTimeout is how long an eviction that was allowed counts against a budget while its Pod lives on.
const evictionTimeout = 2 * time.Minute

type disruption struct {
	*loop.Controller
	budgets      loop.Informer[*policyv1.PodDisruptionBudget]
	pods         loop.Informer[*corev1.Pod]
	deployments  loop.Informer[*appsv1.Deployment]
	replicaSets  loop.Informer[*appsv1.ReplicaSet]
	statefulSets loop.Informer[*appsv1.StatefulSet]
	covering     func(pod metav1.Object) []*policyv1.PodDisruptionBudget
	selected     func(namespace string, selector labels.Selector) []*corev1.Pod
}

// Disruption works out how many Pods each PodDisruptionBudget can spare. It forbids nothing: the API server
// spends that number, one eviction at a time, and lists the Pods in status.disruptedPods until we see them go.
func Disruption(c *loop.Controller) loop.Reconciler {
	d := &disruption{Controller: c, budgets: loop.Watch(c, loop.Self[*policyv1.PodDisruptionBudget])}
	d.covering = objects.Selecting(d.budgets, selectorOf)
	d.pods = loop.Watch(c, func(pod *corev1.Pod) []loop.Key { return objects.Keys(d.covering(pod)) })
	d.selected = objects.SelectedPods(d.pods)
	d.replicaSets = loop.WatchChanges(c, resized[*appsv1.ReplicaSet](d))
	d.deployments = loop.WatchChanges(c, resized[*appsv1.Deployment](d))
	d.statefulSets = loop.WatchChanges(c, resized[*appsv1.StatefulSet](d))
	return d.reconcile
}

func selectorOf(budget *policyv1.PodDisruptionBudget) labels.Selector {
	return objects.Selector(budget.Spec.Selector)
}

// resized is the rule by which a workload wakes its Pods' budgets, unless only its status has changed.
func resized[T interface {
	comparable
	loop.Object
}](d *disruption) func(old, now T) []loop.Key {
	return func(old, now T) (keys []loop.Key) {
		var none T
		if old != none && now != none && old.GetGeneration() == now.GetGeneration() &&
			equality.Semantic.DeepEqual(old.GetOwnerReferences(), now.GetOwnerReferences()) {
			return nil
		}
		uid := cmp.Or(now, old).GetUID()
		pods := d.pods.OwnedBy(uid)
		for _, set := range d.replicaSets.OwnedBy(uid) {
			pods = append(pods, d.pods.OwnedBy(set.UID)...)
		}
		for _, pod := range pods {
			keys = append(keys, objects.Keys(d.covering(pod))...)
		}
		return keys
	}
}

func (d *disruption) reconcile(ctx context.Context, key loop.Key) error {
	old, ok := d.budgets.Get(key)
	if !ok {
		return nil
	}
	budget := old.DeepCopy()
	status := &budget.Status
	condition := metav1.Condition{
		Type: policyv1.DisruptionAllowedCondition, Status: metav1.ConditionFalse,
		Reason: policyv1.InsufficientPodsReason, ObservedGeneration: budget.Generation,
	}
	status.ObservedGeneration, status.DisruptionsAllowed = budget.Generation, 0
	err := d.count(ctx, budget)
	if err != nil {
		// A budget that cannot be worked out allows nothing.
		d.Warn(ctx, budget, "CalculateExpectedPodCountFailed", "Failed to calculate the number of expected pods: %v", err)
		*status = *old.Status.DeepCopy()
		status.DisruptionsAllowed = 0
		condition.Reason, condition.Message, condition.ObservedGeneration = policyv1.SyncFailedReason, err.Error(), status.ObservedGeneration
	} else if status.ExpectedPods > 0 && status.CurrentHealthy > status.DesiredHealthy {
		status.DisruptionsAllowed = status.CurrentHealthy - status.DesiredHealthy
		condition.Status, condition.Reason = metav1.ConditionTrue, policyv1.SufficientPodsReason
	}
	meta.SetStatusCondition(&status.Conditions, condition)
	if errors.Is(err, errNoScale) {
		err = nil // To ask again would not help.
	}
	if equality.Semantic.DeepEqual(budget.Status, old.Status) {
		return err
	}
	return errors.Join(err, objects.UpdateStatus(ctx, d.budgets, d.Client().PolicyV1().PodDisruptionBudgets(key.Namespace).UpdateStatus, budget))
}

// count fills in how many Pods the budget expects, needs and has.
func (d *disruption) count(ctx context.Context, budget *policyv1.PodDisruptionBudget) (err error) {
	pods := d.selected(budget.Namespace, selectorOf(budget))
	d.Rest(loop.KeyOf(budget), len(pods))
	if len(pods) == 0 {
		d.Event(ctx, budget, "NoPods", "No matching pods found")
	}

	status, evicted := &budget.Status, budget.Status.DisruptedPods
	status.CurrentHealthy, status.DisruptedPods = 0, map[string]metav1.Time{}
	for _, pod := range pods {
		switch left := evictionTimeout - d.Clock().Since(evicted[pod.Name].Time); {
		case objects.Deleting(pod):
		case !evicted[pod.Name].Time.IsZero() && left > 0 && !pod.CreationTimestamp.After(evicted[pod.Name].Time):
			status.DisruptedPods[pod.Name] = evicted[pod.Name]
			d.WakeAfter(loop.KeyOf(budget), left)
		case podstate.Ready(pod):
			status.CurrentHealthy++
		}
	}

	least, most := budget.Spec.MinAvailable, budget.Spec.MaxUnavailable
	expected := len(pods)
	if most != nil || least != nil && least.Type == intstr.String {
		// A share of the Pods that exist would shrink with each eviction, so it is a share of those that should.
		if expected, err = d.declared(ctx, budget, pods); err != nil {
			return err
		}
	}
	var desired int
	if most != nil {
		desired, err = intstr.GetScaledValueFromIntOrPercent(most, expected, true)
		desired = max(expected-desired, 0)
	} else if least != nil {
		desired, err = intstr.GetScaledValueFromIntOrPercent(least, expected, true)
	}
	status.ExpectedPods, status.DesiredHealthy = int32(expected), int32(desired)
	return err
}
