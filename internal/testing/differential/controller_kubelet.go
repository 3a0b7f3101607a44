package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
)

// longAgo is when containers are said to have ended, so that no back-off delays what follows.
var longAgo = metav1.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// syncPod starts and stops a Pod. One whose image is called bad never becomes ready.
func (t *testbed) syncPod(ctx context.Context, key loop.Key) (err error) {
	pod, ok := t.pods.Get(key)
	if !ok {
		return nil
	}
	client := t.kubelet.Client().CoreV1().Pods(key.Namespace)
	_, held := t.held.Load(key.Namespace)
	switch pod = pod.DeepCopy(); {
	case pod.DeletionTimestamp != nil && (held || pod.Spec.NodeName == ""):
	case pod.DeletionTimestamp != nil && !podstate.Finished(pod):
		pod.Status.Phase = corev1.PodFailed
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", State: corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{ExitCode: 143, FinishedAt: longAgo},
		}}}
		setReady(pod, false)
		_, err = client.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	case pod.DeletionTimestamp != nil && ptr.Deref(pod.DeletionGracePeriodSeconds, 0) > 0:
		err = client.Delete(ctx, pod.Name, metav1.DeleteOptions{GracePeriodSeconds: new(int64(0)), Preconditions: &metav1.Preconditions{UID: &pod.UID}})
	case pod.Spec.NodeName == "" && pod.Spec.SchedulerName == "differential":
		// These have claims that nothing provides for.
		binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID}, Target: corev1.ObjectReference{Name: "shared-0"}}
		err = client.Bind(ctx, binding, metav1.CreateOptions{})
	case pod.Spec.NodeName != "" && pod.Status.Phase == corev1.PodPending:
		n := t.addresses.Add(1)
		pod.Status.Phase, pod.Status.StartTime, pod.Status.PodIP = corev1.PodRunning, new(metav1.Now()), fmt.Sprintf("10.244.%d.%d", n/250%250, 1+n%250)
		setReady(pod, !strings.HasPrefix(pod.Spec.Containers[0].Image, "bad"))
		_, err = client.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	}
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// setReady puts the condition first, where workloads.yaml expects it.
func setReady(pod *corev1.Pod, ready bool) {
	condition := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()}
	if ready {
		condition.Status = corev1.ConditionTrue
	}
	others := slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.PodReady })
	pod.Status.Conditions = slices.Insert(others, 0, condition)
}

// hold says whether a namespace's deleted Pods stay Terminating.
func (t *testbed) hold(namespace string, held bool) {
	if held {
		t.held.Store(namespace, nil)
		return
	}
	t.held.Delete(namespace)
	for _, pod := range t.pods.In(namespace) {
		t.kubelet.WakeAfter(loop.KeyOf(pod), 0)
	}
}
