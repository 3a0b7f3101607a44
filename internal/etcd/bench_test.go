package etcd_test

import (
	"fmt"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/minikubeapi/minikube-api/internal/etcd"
)

func BenchmarkStartToFirstWrite(b *testing.B) {
	for _, n := range []int{1, 3, 5} {
		b.Run(fmt.Sprint(n, " members"), func(b *testing.B) {
			var starting, stopping time.Duration
			for b.Loop() {
				began := time.Now()
				cluster, err := etcd.Start(b.Context(), etcd.Config{Members: n})
				if err != nil {
					b.Fatal(err)
				}
				if _, err := cluster.Client().Txn(b.Context()).Then(clientv3.OpPut("key", "value")).Commit(); err != nil {
					b.Fatal(err)
				}
				written := time.Now()
				if err := cluster.Close(); err != nil {
					b.Fatal(err)
				}
				starting, stopping = starting+written.Sub(began), stopping+time.Since(written)
			}
			b.ReportMetric(starting.Seconds()*1000/float64(b.N), "ms/start")
			b.ReportMetric(stopping.Seconds()*1000/float64(b.N), "ms/stop")
		})
	}
}
