package verbs

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/respond"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// evict is a delete that a PodDisruptionBudget may refuse. The budget is spent in the transaction that marks
// the Pod, so two evictions cannot both have the last disruption.
func (v *Verbs) evict(ctx context.Context, t Target, eviction *policyv1.Eviction, dryRun bool) (Result, error) {
	options := cmp.Or(eviction.DeleteOptions, &metav1.DeleteOptions{})
	if dryRun {
		options.DryRun = []string{metav1.DryRunAll}
	}
	if err := v.Store.Sync(ctx); err != nil { // A budget that the cache has yet to see must count too.
		return Result{}, err
	}
	return v.delete(ctx, t, func(old kinds.Object) (*change, error) {
		pod := old.(*corev1.Pod)
		spent, err := v.spendBudget(ctx, pod)
		if err != nil {
			return nil, err
		}
		if pod.DeletionTimestamp == nil {
			setCondition(pod, corev1.PodCondition{Type: corev1.DisruptionTarget, Reason: "EvictionByEvictionAPI", Message: "Eviction API: evicting"})
		}
		c, err := v.planDelete(t, pod, options)
		if err == nil {
			c.with = spent
		}
		return c, err
	})
}

// spendBudget returns the write that takes one disruption from the Pod's budget, if it has one and the Pod counts.
func (v *Verbs) spendBudget(ctx context.Context, pod *corev1.Pod) ([]store.Op, error) {
	if finished(pod) || pod.Status.Phase == corev1.PodPending || pod.DeletionTimestamp != nil {
		return nil, nil
	}
	budgets := slices.DeleteFunc(decoded.NewSet[*policyv1.PodDisruptionBudget](v.Store).List(pod.Namespace), func(b *policyv1.PodDisruptionBudget) bool {
		selector, err := metav1.LabelSelectorAsSelector(b.Spec.Selector)
		return err != nil || !selector.Matches(labels.Set(pod.Labels))
	})
	if len(budgets) == 0 {
		return nil, nil
	}
	if len(budgets) > 1 {
		return nil, respond.Failure(http.StatusInternalServerError, metav1.StatusReasonUnknown,
			"This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.")
	}
	budget := budgets[0].DeepCopy()
	switch status := budget.Status; {
	case !ready(pod) && mayEvictUnready(budget):
		return nil, nil
	case status.ObservedGeneration < budget.Generation:
		return nil, overBudget(10, "The disruption budget %s is still being processed by the server.", budget.Name)
	case status.DisruptionsAllowed <= 0:
		return nil, overBudget(0, "The disruption budget %s needs %d healthy pods and has %d currently",
			budget.Name, status.DesiredHealthy, status.CurrentHealthy)
	}
	budget.Status.DisruptionsAllowed--
	if budget.Status.DisruptedPods == nil {
		budget.Status.DisruptedPods = map[string]metav1.Time{}
	}
	budget.Status.DisruptedPods[pod.Name] = now() // Or a controller that has yet to see the Pod go would count it again.

	kind := kinds.For[*policyv1.PodDisruptionBudget]()
	revision, _ := strconv.ParseInt(budget.ResourceVersion, 10, 64)
	value, err := encode(ctx, kind, budget)
	return []store.Op{{Key: kind.Key(budget.Namespace, budget.Name), Revision: revision, Value: value}}, err
}

func ready(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func mayEvictUnready(budget *policyv1.PodDisruptionBudget) bool {
	return ptr.Deref(budget.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow ||
		budget.Status.DesiredHealthy > 0 && budget.Status.CurrentHealthy >= budget.Status.DesiredHealthy
}

func overBudget(retryAfter int, cause string, args ...any) error {
	err := apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", retryAfter)
	err.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause, Message: fmt.Sprintf(cause, args...)}}
	return err
}
