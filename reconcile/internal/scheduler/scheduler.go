package scheduler

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

type scheduler struct {
	*loop.Controller
	informers

	// Choices are made one at a time, under mu. Only the writes that follow from them overlap.
	mu sync.Mutex
	cache
	queue
	nextNode int // where the next search begins
}

type informers struct {
	pods       loop.Informer[*corev1.Pod]
	namespaces loop.Informer[*corev1.Namespace]
	budgets    loop.Informer[*policyv1.PodDisruptionBudget]
	claims     loop.Informer[*corev1.PersistentVolumeClaim]
	volumes    loop.Informer[*corev1.PersistentVolume]
	classes    loop.Informer[*storagev1.StorageClass]

	pendingOn  func(claim string) []*corev1.Pod
	volumesFor func(claimOrClass string) []*corev1.PersistentVolume
}

// A decision is what is to be written about one Pod.
type decision struct {
	*podInfo
	why string // it fits nowhere; empty if it does
}

// Setup returns the reconciler that places Pods.
func Setup(c *loop.Controller) loop.Reconciler {
	c.Component, c.Workers = corev1.DefaultSchedulerName, 16
	s := &scheduler{Controller: c, cache: newCache(), queue: newQueue()}
	s.pods = loop.WatchChanges(c, locked(s, s.podChanged))
	loop.WatchChanges(c, locked(s, s.nodeChanged))
	s.namespaces = loop.WatchChanges(c, locked(s, s.namespaceChanged))
	s.budgets = loop.Watch[*policyv1.PodDisruptionBudget](c, nil)
	s.watchStorage()
	return s.reconcile
}

func (s *scheduler) reconcile(ctx context.Context, key loop.Key) (err error) {
	switch d, ok := s.takeDecision(ctx, key); {
	case !ok:
	case d.why != "":
		err = errors.Join(s.evict(ctx, d.podInfo), s.explain(ctx, d))
	case len(d.bindings) > 0:
		// The Pod waits until its claims are bound, and is then decided again.
		err = s.bindVolumes(ctx, d.podInfo)
		s.written(d.podInfo, false)
	default:
		err = s.bind(ctx, d.podInfo)
		s.written(d.podInfo, err == nil)
	}
	return err
}

// decide reserves a place for the Pod if it fits, or will once others have been preempted.
func (s *scheduler) decide(p *podInfo) decision {
	nodes := s.existing
	if len(nodes) == 0 {
		return decision{p, "no nodes available to schedule pods"}
	}
	if err := s.prepare(p); err != nil {
		return decision{p, unavailable(nodes, err.Error())}
	}
	fitting, objections := s.filter(p)
	if len(fitting) == 0 {
		why := unavailable(nodes, objections.String())
		if obstacle := s.preempt(p, nodes); obstacle != "" {
			why += " preemption: " + obstacle
		}
		return decision{p, why}
	}
	node := s.nodes[p.nominated]
	if !slices.Contains(fitting, node) {
		node = s.best(p, fitting)
	}
	p.nominated, p.victims = "", nil
	p.bindings, _ = s.planVolumes(p, node.node)
	s.add(p, node.name)
	return decision{podInfo: p}
}

// prepare finds what would keep the Pod off every node.
func (s *scheduler) prepare(p *podInfo) error {
	if len(p.pod.Spec.ResourceClaims) > 0 {
		return errors.New("minikube-api does not simulate the allocation of ResourceClaims")
	}
	return s.findClaims(p)
}

func unavailable(nodes []*nodeInfo, why string) string {
	return fmt.Sprintf("0/%d nodes are available: %s.", len(nodes), why)
}

func (s *scheduler) bind(ctx context.Context, p *podInfo) error {
	err := s.Client().CoreV1().Pods(p.pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: p.pod.Name, UID: p.pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: p.on.name},
	}, metav1.CreateOptions{})
	if err == nil {
		s.Event(ctx, p.pod, "Scheduled", "Successfully assigned %s to %s", loop.KeyOf(p.pod), p.on.name)
	}
	return objects.IgnoreGone(err)
}

// explain says why the Pod is Pending, in its status and in an Event, unless that has been said already.
func (s *scheduler) explain(ctx context.Context, d decision) error {
	pod := d.pod.DeepCopy()
	pod.Status.NominatedNodeName = d.nominated
	objects.SetPodCondition(s.Controller, pod, corev1.PodScheduled, corev1.ConditionFalse, corev1.PodReasonUnschedulable, d.why)
	if equality.Semantic.DeepEqual(pod.Status, d.pod.Status) {
		return nil
	}
	if _, err := s.Client().CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{}); err != nil {
		return objects.IgnoreGone(err)
	}
	s.Warn(ctx, pod, "FailedScheduling", "%s", d.why)
	return nil
}
