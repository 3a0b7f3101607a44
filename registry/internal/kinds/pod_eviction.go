package kinds

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/internal/podstate"
)

// podGracePeriod gives a Pod's containers time to stop. Its node then deletes it again, with no grace period.
func podGracePeriod(obj Object, asked *int64) int64 {
	pod := obj.(*corev1.Pod)
	if pod.Spec.NodeName == "" || podstate.Finished(pod) {
		return 0
	}
	return ptr.Deref(cmp.Or(asked, pod.Spec.TerminationGracePeriodSeconds), 0)
}

func checkEviction(command Object) error {
	eviction, at := command.(*policyv1.Eviction), newPlace().child("deleteOptions", "ignoreStoreReadErrorWithClusterBreakingPotential")
	options := orEmpty(eviction.DeleteOptions)
	if ptr.Deref(options.IgnoreStoreReadErrorWithClusterBreakingPotential, false) {
		at.invalid(true, "cannot be set for an eviction")
		return apierrors.NewInvalid(eviction.GroupVersionKind().GroupKind(), eviction.Name, at.report.errors)
	}
	if faults := metavalidation.ValidateDeleteOptions(options); len(faults) > 0 {
		return apierrors.NewInvalid(schema.GroupKind{Group: metav1.GroupName, Kind: "DeleteOptions"}, "", faults)
	}
	return nil
}

// evictPod is a delete that a PodDisruptionBudget may refuse. The budget is spent in the transaction that gives
// the Pod its condition, so two evictions cannot both have the last disruption.
func evictPod(ctx context.Context, cluster Cluster, command, subject Object) (Effect, error) {
	pod := subject.(*corev1.Pod)
	effect := Effect{Delete: cmp.Or(command.(*policyv1.Eviction).DeleteOptions, &metav1.DeleteOptions{})}
	setPodCondition(ctx, pod, corev1.PodCondition{Type: corev1.DisruptionTarget, Reason: "EvictionByEvictionAPI", Message: "Eviction API: evicting"})
	if !podstate.Active(pod) || pod.Status.Phase == corev1.PodPending {
		return effect, nil
	}
	budget, err := budgetOf(ctx, cluster, pod)
	if budget == nil || !podstate.Ready(pod) && mayEvictUnready(budget) {
		return effect, err
	}
	effect.Updates = []Object{budget}
	return effect, spendBudget(ctx, budget, pod)
}

// budgetOf returns the budget that covers a Pod, or nil.
func budgetOf(ctx context.Context, cluster Cluster, pod *corev1.Pod) (*policyv1.PodDisruptionBudget, error) {
	budgets, err := cluster.List(ctx, policyv1.SchemeGroupVersion.WithResource("poddisruptionbudgets"), pod.Namespace)
	budgets = slices.DeleteFunc(budgets, func(budget Object) bool {
		selector, err := metav1.LabelSelectorAsSelector(budget.(*policyv1.PodDisruptionBudget).Spec.Selector)
		return err != nil || !selector.Matches(labels.Set(pod.Labels))
	})
	switch len(budgets) {
	case 0:
		return nil, err
	case 1:
		return budgets[0].(*policyv1.PodDisruptionBudget), nil
	}
	return nil, &apierrors.StatusError{ErrStatus: metav1.Status{
		Code:    http.StatusInternalServerError,
		Message: "This pod has more than one PodDisruptionBudget, which the eviction subresource does not support.",
	}}
}

// spendBudget takes one disruption from a budget.
func spendBudget(ctx context.Context, budget *policyv1.PodDisruptionBudget, pod *corev1.Pod) error {
	status := &budget.Status
	switch {
	case status.ObservedGeneration < budget.Generation:
		return overBudget(10, "The disruption budget %s is still being processed by the server.", budget.Name)
	case status.DisruptionsAllowed <= 0:
		return overBudget(0, "The disruption budget %s needs %d healthy pods and has %d currently",
			budget.Name, status.DesiredHealthy, status.CurrentHealthy)
	}
	status.DisruptionsAllowed--
	if status.DisruptedPods == nil {
		status.DisruptedPods = map[string]metav1.Time{}
	}
	status.DisruptedPods[pod.Name] = clock.From(ctx).Stamp() // Or a controller that has yet to see the Pod go would count it again.
	return nil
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
