package scheduler

import (
	"context"
	"maps"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
)

type scheduler struct {
	*loop.Controller
	pods       loop.Informer[*corev1.Pod]
	namespaces loop.Informer[*corev1.Namespace]
	claims     loop.Informer[*corev1.PersistentVolumeClaim]
	volumes    loop.Informer[*corev1.PersistentVolume]
	classes    loop.Informer[*storagev1.StorageClass]

	// Choices are made one at a time. Only the bindings overlap.
	mu sync.Mutex
	ledger
	// parked are the Pods that fit nowhere, each with whether the arrival of another Pod could change that.
	parked map[loop.Key]bool
}

// Setup returns the reconciler that places Pods.
func Setup(c *loop.Controller) loop.Reconciler {
	c.Component, c.Workers = corev1.DefaultSchedulerName, 16
	s := &scheduler{Controller: c, ledger: newLedger(), parked: map[loop.Key]bool{}}
	s.pods = loop.WatchChanges(c, s.podChanged)
	loop.WatchChanges(c, s.nodeChanged)
	s.namespaces = loop.Watch(c, retryAll[*corev1.Namespace](s))
	s.claims = loop.Watch(c, retryAll[*corev1.PersistentVolumeClaim](s))
	s.volumes = loop.Watch(c, retryAll[*corev1.PersistentVolume](s))
	s.classes = loop.Watch(c, retryAll[*storagev1.StorageClass](s))
	return s.reconcile
}

func (s *scheduler) reconcile(ctx context.Context, key loop.Key) error {
	pod, place, why := s.decide(key)
	var err error
	switch {
	case place != nil:
		err = s.bind(ctx, place)
	case pod != nil:
		err = s.explain(ctx, pod, why)
	}
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil // The change that we missed is on its way.
	}
	return err
}

// decide reserves a place for the Pod, or says why there is none. It returns no Pod if there is nothing to do.
func (s *scheduler) decide(key loop.Key) (pod *corev1.Pod, place *placement, why string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pod, ok := s.pods.Get(key)
	if !ok || !ours(pod) {
		return nil, nil, ""
	}
	if earlier := s.placed[pod.UID]; earlier != nil && earlier.bound {
		return nil, nil, ""
	}
	s.release(pod.UID) // An earlier binding failed, or may have.

	place = newPlacement(pod)
	fitting, why := s.filter(place)
	if len(fitting) == 0 {
		s.parked[key] = needsCompany(pod)
		return pod, nil, why
	}
	s.reserve(place, best(pod, fitting).node.Name)
	return pod, place, ""
}

// ours reports whether the Pod is waiting for this scheduler.
func ours(pod *corev1.Pod) bool {
	return pod.Spec.NodeName == "" && pod.Spec.SchedulerName == corev1.DefaultSchedulerName &&
		len(pod.Spec.SchedulingGates) == 0 && pod.DeletionTimestamp == nil && !podstate.Finished(pod)
}

func (s *scheduler) bind(ctx context.Context, place *placement) error {
	pod := place.pod
	err := s.Client().CoreV1().Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: place.on.name},
	}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	s.Event(ctx, pod, "Scheduled", "Successfully assigned %s to %s", loop.KeyOf(pod), place.on.name)
	s.mu.Lock()
	defer s.mu.Unlock()
	place.bound = true
	return nil
}

// explain says why the Pod is Pending, in its status and in an Event, unless that has been said already.
func (s *scheduler) explain(ctx context.Context, pod *corev1.Pod, why string) error {
	pod = pod.DeepCopy()
	i := slices.IndexFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodScheduled })
	if i < 0 {
		i = len(pod.Status.Conditions)
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: corev1.PodScheduled, LastTransitionTime: metav1.Now()})
	}
	condition := &pod.Status.Conditions[i]
	if condition.Message == why {
		return nil
	}
	condition.Status, condition.Reason, condition.Message = corev1.ConditionFalse, corev1.PodReasonUnschedulable, why
	if _, err := s.Client().CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{}); err != nil {
		return err
	}
	s.Warn(ctx, pod, "FailedScheduling", "%s", why)
	return nil
}

// podChanged keeps the ledger true to the API, whoever it was that bound the Pod.
func (s *scheduler) podChanged(old, now *corev1.Pod) []loop.Key {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case now == nil || podstate.Finished(now):
		if old == nil {
			return nil
		}
		delete(s.parked, loop.KeyOf(old))
		if s.release(old.UID) {
			return s.unpark(true)
		}
		return nil
	case now.Spec.NodeName == "":
		return loop.Self(now)
	case old != nil && old.Spec.NodeName != "" && old.Generation == now.Generation &&
		maps.Equal(old.Labels, now.Labels) && old.DeletionTimestamp.Equal(now.DeletionTimestamp):
		return nil // Nothing that placement goes by has changed.
	}
	place := newPlacement(now)
	place.bound = true
	s.release(now.UID)
	s.reserve(place, now.Spec.NodeName)
	return s.unpark(old != nil && old.Spec.NodeName != "")
}

func (s *scheduler) nodeChanged(old, now *corev1.Node) []loop.Key {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now == nil {
		s.setNode(old.Name, nil)
	} else {
		s.setNode(now.Name, now)
	}
	return s.unpark(true)
}

func retryAll[T loop.Object](s *scheduler) func(T) []loop.Key {
	return func(T) []loop.Key {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.unpark(true)
	}
}

// unpark returns the Pods to try again: all of them, or only those that wait for other Pods.
func (s *scheduler) unpark(all bool) (keys []loop.Key) {
	for key, needsCompany := range s.parked {
		if all || needsCompany {
			keys = append(keys, key)
			delete(s.parked, key)
		}
	}
	return keys
}
