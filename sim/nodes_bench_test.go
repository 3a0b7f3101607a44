package sim_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

// BenchmarkPodsRunning times a Deployment from its create until all its Pods are available, on 100 nodes.
func BenchmarkPodsRunning(b *testing.B) {
	for _, pods := range []int{1250, 2500, 5000} {
		b.Run(fmt.Sprint(pods), func(b *testing.B) {
			for range b.N {
				b.StopTimer()
				c := clustertest.New(b, sim.Config{Members: 3, Nodes: 100})
				c.Must(c.Settle(b.Context()))
				before := liveHeap()
				changes, err := c.Client.AppsV1().Deployments("default").Watch(b.Context(), metav1.ListOptions{})
				c.Must(err)

				b.StartTimer()
				c.Create(clustertest.Deployment("web", pods, ""))
				for available := 0; available < pods; {
					select {
					case change := <-changes.ResultChan():
						available = int(change.Object.(*appsv1.Deployment).Status.AvailableReplicas)
					case <-time.After(time.Minute):
						b.Fatalf("stuck at %d Pods", available)
					}
				}
				b.StopTimer()
				changes.Stop()
				b.ReportMetric((liveHeap()-before)/1024/float64(pods), "KiB/Pod")
				c.Must(c.Close())
			}
		})
	}
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
