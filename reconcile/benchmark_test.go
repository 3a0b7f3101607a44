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

	"github.com/minikubeapi/minikube-api/sim"
)

// deploy creates Deployments, and returns when all their Pods are available.
func (l lab) deploy(prefix string, count, replicas int) {
	client := l.client.AppsV1().Deployments("default")
	changes, err := client.Watch(l.t.Context(), metav1.ListOptions{})
	l.check(err)
	defer changes.Stop()
	waiting := map[string]bool{}
	for n := range count {
		var d appsv1.Deployment
		l.check(yaml.Unmarshal([]byte(workload("Deployment", fmt.Sprint(prefix, n), fmt.Sprint("replicas: ", replicas))), &d))
		l.must(client.Create(l.t.Context(), &d, metav1.CreateOptions{}))
		waiting[d.Name] = true
	}
	for len(waiting) > 0 {
		change, open := <-changes.ResultChan()
		if !open || change.Type == watch.Error {
			l.t.Fatalf("the watch ended: %v", change.Object)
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
		l := newLab(b, sim.Config{})
		start := time.Now()
		l.deploy("web-", 1, 3)
		times = append(times, time.Since(start))
		l.check(l.Close())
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
					l := newLab(b, sim.Config{Nodes: 100})
					l.settle()
					grown -= liveHeap()
					b.StartTimer()
					l.deploy("web-", count, total/count)
					b.StopTimer()
					grown += liveHeap()
					l.check(l.Close())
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
