package reconcile_test

import (
	"flag"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

// deployIn creates the Deployments web-0, web-1… in the namespace "large", and returns when all their Pods are available.
func deployIn(c *clustertest.Cluster, count, replicas int, podSpec string) {
	client := c.Client.AppsV1().Deployments("large")
	changes, err := client.Watch(c.T.Context(), metav1.ListOptions{})
	c.Must(err)
	defer changes.Stop()
	var creating sync.WaitGroup
	defer creating.Wait()
	creating.Go(func() {
		for n := range count {
			createIn(c, fmt.Sprint("web-", n), replicas, podSpec)
		}
	})
	for available := sets.New[string](); len(available) < count; {
		change, open := <-changes.ResultChan()
		if !open || change.Type == watch.Error {
			c.T.Fatalf("the watch ended: %v", change.Object)
		}
		if d := change.Object.(*appsv1.Deployment); int(d.Status.AvailableReplicas) == replicas {
			available.Insert(d.Name)
		}
	}
}

const largeNamespace = `{apiVersion: v1, kind: Namespace, metadata: {name: large}}`

// BenchmarkDeploymentAvailable times a Deployment of 3, from its create, in a default cluster that has just started.
func BenchmarkDeploymentAvailable(b *testing.B) {
	var times []time.Duration
	for b.Loop() {
		c := clustertest.New(b, sim.Config{Members: 3})
		c.Create(largeNamespace)
		start := time.Now()
		deployIn(c, 1, 3, "")
		times = append(times, time.Since(start))
		c.Must(c.Close())
	}
	slices.Sort(times)
	b.ReportMetric(float64(times[len(times)/2]), "ns/op")
	b.ReportMetric(float64(slices.Max(times).Milliseconds()), "worst-ms")
}

var huge = flag.Bool("huge", false, "give BenchmarkManyPods 100,000 Pods on 1,000 nodes")

// BenchmarkManyPods fills 100 nodes, with one large Deployment and with many small ones. The figures for each
// Pod should not rise with the number of Pods.
func BenchmarkManyPods(b *testing.B) {
	nodes, totals, small := 100, []int{1000, 5000}, 10
	if *huge {
		nodes, totals, small = 1000, []int{100_000}, 100
	}
	for _, members := range []int{3, 1} {
		for _, total := range totals {
			for _, count := range []int{1, total / small} {
				b.Run(fmt.Sprintf("members=%d/pods=%d/deployments=%d", members, total, count), func(b *testing.B) {
					fill(b, sim.Config{Members: members, Nodes: nodes}, count, total)
				})
			}
		}
	}
}

func fill(b *testing.B, config sim.Config, deployments, pods int) {
	var grown int64
	for range b.N {
		b.StopTimer()
		c := clustertest.New(b, config)
		c.Create(largeNamespace)
		c.AwaitSettled()
		nodes, err := c.Client.CoreV1().Nodes().List(b.Context(), metav1.ListOptions{})
		c.Must(err)
		grown -= liveHeap()
		b.StartTimer()
		deployIn(c, deployments, pods/deployments, "")
		b.StopTimer()
		grown += liveHeap()
		after, err := c.Client.CoreV1().Nodes().List(b.Context(), metav1.ListOptions{})
		if c.Must(err); !reflect.DeepEqual(nodes.Items, after.Items) {
			b.Error("a Node has been rewritten, as it is when it is taken for dead")
		}
		c.Must(c.Close())
	}
	b.ReportMetric(float64(b.N*pods)/b.Elapsed().Seconds(), "pods/s")
	b.ReportMetric(float64(grown)/1024/float64(b.N*pods), "KiB/pod")
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
