package autoscaler

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// syncPeriod is how often the metrics are read, since they cannot be watched.
const syncPeriod = 5 * time.Second

type hpa = autoscalingv2.HorizontalPodAutoscaler

type controller struct {
	*loop.Controller
	autoscalers loop.Informer[*hpa]
	selected    func(namespace string, selector labels.Selector) []*corev1.Pod

	mu sync.Mutex
	// histories are lost with the Lease, as in Kubernetes. Only the worker that holds a key touches its value.
	histories map[loop.Key]*history
}

// Setup makes the controller of HorizontalPodAutoscalers.
func Setup(c *loop.Controller) loop.Reconciler {
	c.Component = "horizontal-pod-autoscaler"
	a := &controller{Controller: c, selected: objects.SelectedPods(loop.Watch[*corev1.Pod](c, nil)), histories: map[loop.Key]*history{}}
	a.autoscalers = loop.WatchChanges(c, func(old, now *hpa) []loop.Key {
		switch {
		case now == nil:
			return loop.Self(old)
		case old != nil && old.UID == now.UID && equality.Semantic.DeepEqual(old.Spec, now.Spec):
			return nil // Its own status would wake it without end, since the metrics never stand still.
		}
		return loop.Self(now)
	})
	return a.reconcile
}

func (a *controller) reconcile(ctx context.Context, key loop.Key) error {
	old, exists := a.autoscalers.Get(key)
	if !exists {
		a.forget(key)
		return nil
	}
	a.WakeAfter(key, syncPeriod)
	h := old.DeepCopy()
	if err := a.autoscale(ctx, h); err != nil || equality.Semantic.DeepEqual(h.Status, old.Status) {
		return err
	}
	for i, c := range h.Status.Conditions {
		h.Status.Conditions[i].LastTransitionTime = cmp.Or(c.LastTransitionTime, a.Clock().Stamp())
	}
	return objects.UpdateStatus(ctx, a.autoscalers, a.Client().AutoscalingV2().HorizontalPodAutoscalers(key.Namespace).UpdateStatus, h)
}

// autoscale takes one step, and says in the status what it found. It returns only an error that is worth a quick retry.
func (a *controller) autoscale(ctx context.Context, h *hpa) error {
	target := h.Spec.ScaleTargetRef
	scale, err := objects.GetScale(ctx, a.Controller, target.APIVersion, target.Kind, loop.Key{Namespace: h.Namespace, Name: target.Name})
	if err != nil {
		a.fail(ctx, h, autoscalingv2.AbleToScale, failure{"FailedGetScale", err})
		return nil
	}
	setCondition(h, autoscalingv2.AbleToScale, true, "SucceededGetScale", "the target's scale was read")
	current, past := scale.Spec.Replicas, a.historyOf(h, scale.Spec.Replicas)
	h.Status.CurrentReplicas = current

	desired, why, failed := a.decide(ctx, h, &scale.Scale, past)
	if failed != nil {
		a.fail(ctx, h, autoscalingv2.ScalingActive, *failed)
		return nil
	}
	if desired != current {
		if err := scale.Set(ctx, desired); apierrors.IsConflict(err) {
			return err
		} else if err != nil {
			a.fail(ctx, h, autoscalingv2.AbleToScale, failure{"FailedUpdateScale", err})
			return nil
		}
		past.scaled(a.Clock().Now(), desired-current)
		h.Status.LastScaleTime = new(a.Clock().Stamp())
		setCondition(h, autoscalingv2.AbleToScale, true, "SucceededRescale", fmt.Sprintf("the target's scale was set to %d", desired))
		a.Event(ctx, h, "SuccessfulRescale", "New size: %d; reason: %s", desired, why)
	}
	h.Status.DesiredReplicas = desired
	return nil
}

// decide returns how many replicas there should be, and why.
func (a *controller) decide(ctx context.Context, h *hpa, scale *autoscalingv1.Scale, past *history) (int32, string, *failure) {
	switch current := scale.Spec.Replicas; {
	case current == 0:
		h.Status.CurrentMetrics = nil
		setCondition(h, autoscalingv2.ScalingActive, false, "ScalingDisabled", "a target that has been scaled to zero is left there")
		return 0, "", nil
	case current > h.Spec.MaxReplicas:
		return h.Spec.MaxReplicas, "there are more replicas than maxReplicas", nil
	case current < *h.Spec.MinReplicas:
		return *h.Spec.MinReplicas, "there are fewer replicas than minReplicas", nil
	}
	selector, err := labels.Parse(scale.Status.Selector)
	if err != nil || selector.Empty() {
		return 0, "", &failure{"InvalidSelector", fmt.Errorf("the target's scale has no usable selector: %q", scale.Status.Selector)}
	}
	if rival := a.rivalOf(h); rival != nil {
		return 0, "", &failure{"AmbiguousSelector", fmt.Errorf("the autoscaler %s has the same target", rival.Name)}
	}
	recommended, why, failed := a.recommend(ctx, h, selector, scale.Spec.Replicas)
	if failed != nil {
		return 0, "", failed
	}
	setCondition(h, autoscalingv2.ScalingActive, true, "ValidMetricFound", "a number of replicas was worked out from the metrics")
	return past.dampen(h, a.Clock().Now(), scale.Spec.Replicas, recommended), why, nil
}

// rivalOf returns another autoscaler of the same target. Neither acts, since each would undo the other.
func (a *controller) rivalOf(h *hpa) *hpa {
	for _, other := range a.autoscalers.In(h.Namespace) {
		if ours, theirs := h.Spec.ScaleTargetRef, other.Spec.ScaleTargetRef; other.UID != h.UID && ours.Kind == theirs.Kind && ours.Name == theirs.Name {
			return other
		}
	}
	return nil
}

func (a *controller) historyOf(h *hpa, replicas int32) *history {
	a.mu.Lock()
	defer a.mu.Unlock()
	key := loop.KeyOf(h)
	if a.histories[key] == nil || a.histories[key].uid != h.UID {
		// What is running counts as recommended, so that a new autoscaler does not shrink a workload at first sight.
		a.histories[key] = &history{uid: h.UID, recommendations: []sample{{a.Clock().Now(), replicas}}}
	}
	return a.histories[key]
}

func (a *controller) forget(key loop.Key) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.histories, key)
}

// A failure is the reason of a condition and of an Event, and their message.
type failure struct {
	reason string
	err    error
}

func (a *controller) fail(ctx context.Context, h *hpa, condition autoscalingv2.HorizontalPodAutoscalerConditionType, f failure) {
	setCondition(h, condition, false, f.reason, f.err.Error())
	a.Warn(ctx, h, f.reason, "%v", f.err)
}

// setCondition leaves the time of a transition for reconcile to fill in.
func setCondition(h *hpa, kind autoscalingv2.HorizontalPodAutoscalerConditionType, holds bool, reason, message string) {
	now := autoscalingv2.HorizontalPodAutoscalerCondition{
		Type: kind, Status: corev1.ConditionFalse, Reason: reason, Message: message,
	}
	if holds {
		now.Status = corev1.ConditionTrue
	}
	conditions := h.Status.Conditions
	i := slices.IndexFunc(conditions, func(c autoscalingv2.HorizontalPodAutoscalerCondition) bool { return c.Type == kind })
	if i < 0 {
		h.Status.Conditions = append(h.Status.Conditions, now)
		return
	}
	if conditions[i].Status == now.Status {
		now.LastTransitionTime = conditions[i].LastTransitionTime
	}
	conditions[i] = now
}
