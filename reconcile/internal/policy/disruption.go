package policy

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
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
}

// Disruption works out how many Pods each PodDisruptionBudget can spare. It forbids nothing: the API server
// spends that number, one eviction at a time, and lists the Pods in status.disruptedPods until we see them go.
func Disruption(c *loop.Controller) loop.Reconciler {
	d := &disruption{Controller: c, budgets: loop.Watch(c, loop.Self[*policyv1.PodDisruptionBudget])}
	d.pods = loop.Watch(c, everyIn[*corev1.Pod](d.budgets))
	d.deployments = loop.Watch(c, everyIn[*appsv1.Deployment](d.budgets))
	d.replicaSets = loop.Watch(c, everyIn[*appsv1.ReplicaSet](d.budgets))
	d.statefulSets = loop.Watch(c, everyIn[*appsv1.StatefulSet](d.budgets))
	return d.reconcile
}

// everyIn is the rule by which an object wakes all that a cache has in its namespace.
func everyIn[T, U loop.Object](cache loop.Informer[U]) func(T) []loop.Key {
	return func(obj T) []loop.Key { return objects.Keys(cache.In(obj.GetNamespace())) }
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
	if err := d.count(budget); err != nil {
		condition.Reason, condition.Message = policyv1.SyncFailedReason, err.Error()
	} else if status.ExpectedPods > 0 && status.CurrentHealthy > status.DesiredHealthy {
		status.DisruptionsAllowed = status.CurrentHealthy - status.DesiredHealthy
		condition.Status, condition.Reason = metav1.ConditionTrue, policyv1.SufficientPodsReason
	}
	meta.SetStatusCondition(&status.Conditions, condition)
	if equality.Semantic.DeepEqual(budget.Status, old.Status) {
		return nil
	}
	return objects.UpdateStatus(ctx, d.budgets, d.Client().PolicyV1().PodDisruptionBudgets(key.Namespace).UpdateStatus, budget)
}

// count fills in how many Pods the budget expects, needs and has.
func (d *disruption) count(budget *policyv1.PodDisruptionBudget) error {
	selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
	if err != nil {
		return err
	}
	pods := slices.DeleteFunc(d.pods.In(budget.Namespace), func(pod *corev1.Pod) bool { return !selector.Matches(labels.Set(pod.Labels)) })

	status, evicted := &budget.Status, budget.Status.DisruptedPods
	status.CurrentHealthy, status.DisruptedPods = 0, map[string]metav1.Time{}
	for _, pod := range pods {
		switch left := evictionTimeout - time.Since(evicted[pod.Name].Time); {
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
		if expected, err = d.declared(pods); err != nil {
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

// declared adds up the replicas of the workloads that the Pods belong to.
func (d *disruption) declared(pods []*corev1.Pod) (total int, _ error) {
	counted := map[types.UID]bool{}
	for _, pod := range pods {
		owner := metav1.GetControllerOfNoCopy(pod)
		if owner == nil {
			continue
		}
		workload, replicas := d.workload(pod.Namespace, owner)
		if replicas == nil {
			return 0, fmt.Errorf("cannot tell how many replicas the %s %s should have", owner.Kind, owner.Name)
		}
		if !counted[workload] {
			counted[workload], total = true, total+int(*replicas)
		}
	}
	return total, nil
}

func (d *disruption) workload(namespace string, owner *metav1.OwnerReference) (_ types.UID, replicas *int32) {
	key := loop.Key{Namespace: namespace, Name: owner.Name}
	if set, ok := d.statefulSets.Get(key); ok && set.UID == owner.UID {
		return set.UID, set.Spec.Replicas
	}
	if deployment, ok := d.deployments.Get(key); ok && deployment.UID == owner.UID {
		return deployment.UID, deployment.Spec.Replicas
	}
	set, ok := d.replicaSets.Get(key)
	if !ok || set.UID != owner.UID {
		return "", nil
	}
	if above := metav1.GetControllerOfNoCopy(set); above != nil && above.Kind == "Deployment" {
		return d.workload(namespace, above)
	}
	return set.UID, set.Spec.Replicas
}
