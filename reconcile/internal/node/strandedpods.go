package node

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// unknownNodeGrace is how long a Pod may name a node that has never run it and does not exist. It may yet join.
const unknownNodeGrace = 40 * time.Second

type strandedPods struct {
	*loop.Controller
	grace        time.Duration
	nodes        loop.Informer[*corev1.Node]
	podsOn       func(node string) []*corev1.Pod
	missingSince map[string]time.Time
}

// PodGarbageCollector removes the Pods that no node will ever remove: those of a Node that has been deleted, and
// the terminating ones of a Node that is down and tainted out-of-service. Either is a person's word that the
// machine is really off. Its keys are nodes, and the empty name stands for no node.
func PodGarbageCollector(grace time.Duration) func(*loop.Controller) loop.Reconciler {
	return func(c *loop.Controller) loop.Reconciler {
		c.Workers = 1
		s := &strandedPods{Controller: c, grace: grace, missingSince: map[string]time.Time{}}
		s.nodes = loop.Watch(c, loop.Self[*corev1.Node])
		s.podsOn = loop.Watch(c, func(pod *corev1.Pod) []loop.Key {
			key := loop.Key{Name: pod.Spec.NodeName}
			if node, ok := s.nodes.Get(key); key.Name == "" && !halfDeleted(pod) || ok && !outOfService(node) {
				return nil
			}
			return []loop.Key{key}
		}).SharedIndex("node", nodeOfPod)
		return s.reconcile
	}
}

func outOfService(node *corev1.Node) bool {
	return readiness(node).Status != corev1.ConditionTrue &&
		slices.ContainsFunc(node.Spec.Taints, func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeOutOfService })
}

// halfDeleted is true of an unscheduled Pod between the write that marks it and the one that removes it.
// If an outage comes between the two, it has no node to finish the job.
func halfDeleted(pod *corev1.Pod) bool {
	return pod.Spec.NodeName == "" && objects.Deleting(pod) && len(pod.Finalizers) == 0
}

func (s *strandedPods) reconcile(ctx context.Context, key loop.Key) error {
	if key.Name == "" {
		return objects.InBatches(objects.Where(s.podsOn(""), halfDeleted), func(pod *corev1.Pod) error { return objects.IgnoreGone(s.delete(ctx, pod)) })
	}
	pods := s.podsOn(key.Name)
	if node, exists := s.nodes.Get(key); exists || len(pods) == 0 {
		delete(s.missingSince, key.Name)
		if !exists || !outOfService(node) {
			return nil
		}
		return s.remove(ctx, objects.Where(pods, func(pod *corev1.Pod) bool { return objects.Deleting(pod) }))
	}

	if s.missingSince[key.Name].IsZero() {
		s.missingSince[key.Name] = s.Clock().Now()
	}
	grace := unknownNodeGrace
	if slices.ContainsFunc(pods, func(pod *corev1.Pod) bool { return pod.Status.HostIP != "" }) {
		grace = s.grace
	}
	if left := grace - s.Clock().Since(s.missingSince[key.Name]); left > 0 {
		s.WakeAfter(key, left)
		return nil
	}
	// A cache's word is not enough to delete on.
	if _, err := s.Client().CoreV1().Nodes().Get(ctx, key.Name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		return err
	}
	return s.remove(ctx, pods)
}

func (s *strandedPods) remove(ctx context.Context, pods []*corev1.Pod) error {
	var errs []error
	for _, pod := range pods {
		errs = append(errs, objects.IgnoreGone(s.failAndDelete(ctx, pod)))
	}
	return errors.Join(errs...)
}

// failAndDelete ends the Pod first, since whoever holds a finalizer on it may be waiting for that.
func (s *strandedPods) failAndDelete(ctx context.Context, pod *corev1.Pod) error {
	client := s.Client().CoreV1().Pods(pod.Namespace)
	if !podstate.Finished(pod) {
		failed := pod.DeepCopy()
		failed.Status.Phase = corev1.PodFailed
		if _, exists := s.nodes.Get(loop.Key{Name: pod.Spec.NodeName}); !exists {
			objects.SetPodCondition(s.Controller, failed, corev1.DisruptionTarget, corev1.ConditionTrue, "DeletionByPodGC", "PodGC: node no longer exists")
		}
		if _, err := client.UpdateStatus(ctx, failed, metav1.UpdateOptions{}); err != nil {
			return err
		}
	}
	return s.delete(ctx, pod)
}

func (s *strandedPods) delete(ctx context.Context, pod *corev1.Pod) error {
	return s.Client().CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &pod.UID},
	})
}
