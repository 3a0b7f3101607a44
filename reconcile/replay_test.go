package reconcile_test

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
)

// record notes the present, and returns a function that gives every state that the Pods have been in since.
func (l lab) record() func() [][]*corev1.Pod {
	l.t.Helper()
	client := l.client.CoreV1().Pods("default")
	list, err := client.List(l.t.Context(), metav1.ListOptions{})
	l.check(err)
	return func() (states [][]*corev1.Pod) {
		l.t.Helper()
		l.apply(`{apiVersion: v1, kind: Pod, metadata: {name: the-end}, spec: {schedulerName: nobody, containers: [{name: main, image: v0}]}}`)
		defer l.delete(pods+"/the-end", metav1.DeletePropagationBackground)
		changes, err := client.Watch(l.t.Context(), metav1.ListOptions{ResourceVersion: list.ResourceVersion})
		l.check(err)
		defer changes.Stop()

		present := map[string]*corev1.Pod{}
		for _, pod := range list.Items {
			present[pod.Name] = &pod
		}
		for change := range changes.ResultChan() {
			pod := change.Object.(*corev1.Pod)
			if pod.Name == "the-end" {
				return states
			}
			if present[pod.Name] = pod; change.Type == watch.Deleted {
				delete(present, pod.Name)
			}
			states = append(states, slices.Collect(maps.Values(present)))
		}
		l.t.Fatal("the watch ended early")
		return nil
	}
}

// span returns the fewest and the most Pods that passed a test in any one state.
func span(states [][]*corev1.Pod, test func(*corev1.Pod) bool) (fewest, most int) {
	var counts []int
	for _, state := range states {
		counts = append(counts, len(state)-len(slices.DeleteFunc(slices.Clone(state), test)))
	}
	return slices.Min(counts), slices.Max(counts)
}

func alive(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed
}

func serving(pod *corev1.Pod) bool {
	return alive(pod) && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}
