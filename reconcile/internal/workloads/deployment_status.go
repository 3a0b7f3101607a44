package workloads

import (
	"fmt"
	"math"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// The reasons of the Progressing condition on which its next state depends.
const (
	rolledOut   = "NewReplicaSetAvailable"
	timedOut    = "ProgressDeadlineExceeded"
	paused      = "DeploymentPaused"
	createError = "ReplicaSetCreateError"
)

// report fills in the Deployment's revision and status, given how it was before this reconcile. It returns
// how long the rollout may go without progress, or 0 if no deadline is running.
func (o rollout) report(before *appsv1.Deployment) time.Duration {
	status, sets := &o.Status, o.all()
	status.ObservedGeneration = o.Generation
	status.Replicas = sum(sets, func(set *appsv1.ReplicaSet) int32 { return set.Status.Replicas })
	status.ReadyReplicas = sum(sets, func(set *appsv1.ReplicaSet) int32 { return set.Status.ReadyReplicas })
	status.AvailableReplicas = sum(sets, func(set *appsv1.ReplicaSet) int32 { return set.Status.AvailableReplicas })
	status.UnavailableReplicas = max(sum(sets, replicas)-status.AvailableReplicas, 0)
	status.UpdatedReplicas = 0
	if o.current != nil {
		status.UpdatedReplicas = o.current.Status.Replicas
		metav1.SetMetaDataAnnotation(&o.ObjectMeta, revisionAnnotation, o.current.Annotations[revisionAnnotation])
	}

	if floor, _ := o.bounds(); status.AvailableReplicas >= floor {
		o.setCondition(appsv1.DeploymentAvailable, corev1.ConditionTrue, "MinimumReplicasAvailable", "Deployment has minimum availability.")
	} else {
		o.setCondition(appsv1.DeploymentAvailable, corev1.ConditionFalse, "MinimumReplicasUnavailable", "Deployment does not have minimum availability.")
	}
	o.reportFailure()
	if ptr.Deref(o.Spec.ProgressDeadlineSeconds, math.MaxInt32) == math.MaxInt32 {
		o.removeCondition(appsv1.DeploymentProgressing)
		return 0
	}
	o.reportProgress(before)
	return o.checkDeadline()
}

// reportFailure passes on the newest ReplicaSet's complaint, if any has one.
func (o rollout) reportFailure() {
	for _, set := range slices.Backward(o.all()) {
		for _, c := range set.Status.Conditions {
			if c.Type == appsv1.ReplicaSetReplicaFailure {
				o.setCondition(appsv1.DeploymentReplicaFailure, c.Status, c.Reason, c.Message)
				return
			}
		}
	}
	o.removeCondition(appsv1.DeploymentReplicaFailure)
}

func (o rollout) reportProgress(before *appsv1.Deployment) {
	was, now := before.Status, o.Status
	newVersion := revisionNumber(before) != revisionNumber(o.Deployment)
	moved := now.UpdatedReplicas > was.UpdatedReplicas || now.Replicas-now.UpdatedReplicas < was.Replicas-was.UpdatedReplicas ||
		now.ReadyReplicas > was.ReadyReplicas || now.AvailableReplicas > was.AvailableReplicas

	switch reason := o.condition(appsv1.DeploymentProgressing).Reason; {
	case o.Spec.Paused:
		if reason != timedOut {
			o.progressing(corev1.ConditionUnknown, paused, "Deployment is paused")
		}
	case reason == rolledOut && now.Replicas == now.UpdatedReplicas && !newVersion:
		// Scaling, or a Pod that dies, does not reopen a finished rollout.
	case o.complete():
		o.progressing(corev1.ConditionTrue, rolledOut, "%s has successfully progressed.", o.subject())
	case o.current == nil && reason == createError:
	case o.current != nil && reason == "NewReplicaSetCreated" && o.current.Status.ObservedGeneration == 0:
	case moved:
		o.progressing(corev1.ConditionTrue, "ReplicaSetUpdated", "%s is progressing.", o.subject())
		o.restartDeadline()
	case reason == paused:
		o.progressing(corev1.ConditionUnknown, "DeploymentResumed", "Deployment is resumed")
	case o.current != nil && reason == "":
		o.progressing(corev1.ConditionTrue, "FoundNewReplicaSet", "Found new replica set %q", o.current.Name)
	}
}

// checkDeadline only reports. A rollout that has timed out is neither stopped nor undone.
func (o rollout) checkDeadline() time.Duration {
	c := o.condition(appsv1.DeploymentProgressing)
	if o.Spec.Paused || c.Reason == "" || c.Reason == rolledOut || c.Status == corev1.ConditionFalse {
		return 0
	}
	// The stored time has lost its fraction, so one more second makes sure that the whole deadline has passed.
	if left := c.LastUpdateTime.Add(objects.Seconds(*o.Spec.ProgressDeadlineSeconds) + time.Second).Sub(o.now); left > 0 {
		return left
	}
	o.progressing(corev1.ConditionFalse, timedOut, "%s has timed out progressing.", o.subject())
	return 0
}

// complete is true when all the wanted Pods, and no others, run the current template and are available.
func (o rollout) complete() bool {
	return o.current != nil && sum(o.old, occupancy) == 0 &&
		o.current.Status.Replicas == o.wanted() && o.current.Status.AvailableReplicas == o.wanted()
}

func (o rollout) subject() string {
	if o.current == nil {
		return fmt.Sprintf("Deployment %q", o.Name)
	}
	return fmt.Sprintf("ReplicaSet %q", o.current.Name)
}

func (o rollout) progressing(status corev1.ConditionStatus, reason, format string, args ...any) {
	o.setCondition(appsv1.DeploymentProgressing, status, reason, fmt.Sprintf(format, args...))
}

func (o rollout) restartDeadline() {
	o.condition(appsv1.DeploymentProgressing).LastUpdateTime = metav1.NewTime(o.now).Rfc3339Copy()
}

// condition returns an empty one if the Deployment has none of this type.
func (o rollout) condition(kind appsv1.DeploymentConditionType) *appsv1.DeploymentCondition {
	for i := range o.Status.Conditions {
		if c := &o.Status.Conditions[i]; c.Type == kind {
			return c
		}
	}
	return &appsv1.DeploymentCondition{}
}

// setCondition moves a changed condition to the end, which is the order that kubectl describe shows.
func (o rollout) setCondition(kind appsv1.DeploymentConditionType, status corev1.ConditionStatus, reason, message string) {
	c, now := *o.condition(kind), metav1.NewTime(o.now).Rfc3339Copy()
	if c.Status == status && c.Reason == reason && c.Message == message {
		return
	}
	if c.Status != status {
		c.LastTransitionTime = now
	}
	c.Type, c.Status, c.Reason, c.Message, c.LastUpdateTime = kind, status, reason, message, now
	o.removeCondition(kind)
	o.Status.Conditions = append(o.Status.Conditions, c)
}

func (o rollout) removeCondition(kind appsv1.DeploymentConditionType) {
	o.Status.Conditions = slices.DeleteFunc(o.Status.Conditions, func(c appsv1.DeploymentCondition) bool { return c.Type == kind })
}
