package reconcile_test

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
)

// record notes the present, and returns a function that gives every state that the Pods have been in since.
func record(c *clustertest.Cluster) func() [][]*corev1.Pod {
	c.T.Helper()
	client := c.Client.CoreV1().Pods("default")
	list, err := client.List(c.T.Context(), metav1.ListOptions{})
	c.Must(err)
	return func() (states [][]*corev1.Pod) {
		c.T.Helper()
		c.Create(`{apiVersion: v1, kind: Pod, metadata: {name: the-end}, spec: {schedulerName: nobody, containers: [{name: main, image: v0}]}}`)
		defer c.Delete("pods/the-end")
		changes, err := client.Watch(c.T.Context(), metav1.ListOptions{ResourceVersion: list.ResourceVersion})
		c.Must(err)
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
		c.T.Fatal("the watch ended early")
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

func serving(pod *corev1.Pod) bool { return podstate.Active(pod) && podstate.Ready(pod) }
