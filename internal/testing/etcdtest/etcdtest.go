// Package etcdtest gives a test a real etcd cluster of its own.
package etcdtest

import (
	"testing"

	"github.com/minikubeapi/minikube-api/internal/etcd"
)

// New starts a cluster of n members, which is closed when the test ends.
func New(t testing.TB, n int) *etcd.Cluster {
	t.Helper()
	return Start(t, etcd.Config{Members: n})
}

// Start is New for any configuration.
func Start(t testing.TB, config etcd.Config) *etcd.Cluster {
	t.Helper()
	cluster, err := etcd.Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cluster.Close(); err != nil {
			t.Error(err)
		}
	})
	return cluster
}
