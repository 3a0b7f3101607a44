package sim_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/parts"
	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

func TestAClusterThatDozedKeepsItsLeadersAndNoticesAFault(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Members: 3})
	// A look at etcd wakes nobody. Two long gaps outlast both a Lease and a node's grace.
	renewals, last := parts.Of(c.Cluster).Etcd.Watch(t.Context(), "/registry/leases/kube-node-lease/node-1"), time.Now()
	for gaps, patience := 0, time.After(time.Minute); gaps < 2; last = time.Now() {
		select {
		case <-renewals:
		case <-patience:
			t.Fatal("the cluster never dozed")
		}
		if time.Since(last) > 4*time.Second {
			gaps++
		}
	}
	c.Must(c.StopNode("node-3"))
	c.Await("nodes", `{.items[*].status.conditions[?(@.type=="Ready")].status}`, "True True Unknown")
	c.Expect("events", `{.items[?(@.reason=="NodeNotReady")].involvedObject.name}`, "node-3")
	for _, name := range []string{"kube-controller-manager", "kube-scheduler"} {
		lease, err := c.Client.CoordinationV1().Leases("kube-system").Get(t.Context(), name, metav1.GetOptions{})
		if c.Must(err); *lease.Spec.LeaseTransitions != 0 {
			t.Errorf("%s changed hands", name)
		}
	}
}
