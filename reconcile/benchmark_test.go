package reconcile_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/yaml"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

// deploy creates Deployments, and returns when all their Pods are available.
func deploy(c *clustertest.Cluster, prefix string, count, replicas int) {
	client := c.Client.AppsV1().Deployments("default")
	changes, err := client.Watch(c.T.Context(), metav1.ListOptions{})
	c.Must(err)
	defer changes.Stop()
	waiting := map[string]bool{}
	for n := range count {
		var d appsv1.Deployment
		c.Must(yaml.Unmarshal([]byte(workload("Deployment", fmt.Sprint(prefix, n), fmt.Sprint("replicas: ", replicas))), &d))
		c.Must(failure(client.Create(c.T.Context(), &d, metav1.CreateOptions{})))
		waiting[d.Name] = true
	}
	for len(waiting) > 0 {
		change, open := <-changes.ResultChan()
		if !open || change.Type == watch.Error {
			c.T.Fatalf("the watch ended: %v", change.Object)
		}
		if d := change.Object.(*appsv1.Deployment); int(d.Status.AvailableReplicas) == replicas {
			delete(waiting, d.Name)
		}
	}
}

// BenchmarkDeploymentAvailable times a Deployment of 3, from its create, in a default cluster that has just started.
func BenchmarkDeploymentAvailable(b *testing.B) {
	var times []time.Duration
	for b.Loop() {
		c := clustertest.New(b, sim.Config{Members: 3})
		start := time.Now()
		deploy(c, "web-", 1, 3)
		times = append(times, time.Since(start))
		c.Must(c.Close())
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2]), "ns/op")
	b.ReportMetric(float64(slices.Max(times).Milliseconds()), "worst-ms")
}

// BenchmarkManyPods fills 100 nodes, with one large Deployment and with many small ones. The figures for each
// Pod should not rise with the number of Pods.
func BenchmarkManyPods(b *testing.B) {
	for _, total := range []int{1000, 2500, 5000} {
		for _, count := range []int{1, total / 10} {
			b.Run(fmt.Sprintf("pods=%d/deployments=%d", total, count), func(b *testing.B) {
				var grown int64
				for range b.N {
					b.StopTimer()
					c := clustertest.New(b, sim.Config{Members: 3, Nodes: 100})
					c.AwaitSettled()
					grown -= liveHeap()
					b.StartTimer()
					deploy(c, "web-", count, total/count)
					b.StopTimer()
					grown += liveHeap()
					c.Must(c.Close())
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*total), "µs/pod")
				b.ReportMetric(float64(grown)/1024/float64(b.N*total), "KiB/pod")
			})
		}
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
