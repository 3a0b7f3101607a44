// Package memberstest gives a test a real etcd cluster of its own.
package memberstest

import (
	"testing"

	"github.com/minikubeapi/minikube-api/internal/members"
)

// New starts a cluster of n members, which is closed when the test ends.
func New(t testing.TB, n int) *members.Cluster {
	t.Helper()
	return Start(t, members.Config{Members: n})
}

// Start is New for any configuration.
func Start(t testing.TB, config members.Config) *members.Cluster {
	t.Helper()
	cluster, err := members.Start(t.Context(), config)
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
