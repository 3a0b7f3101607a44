package sim_test

import (
	"bytes"
	"context"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/minikubeapi/minikube-api/internal/parts"
	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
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

func TestADozingClusterTakesOverFromTheDead(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{})
	c.AwaitSettled()
	c.Create(`{apiVersion: v1, kind: Node, metadata: {name: ghost}}`,
		`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: ghost, namespace: kube-node-lease}, spec: {renewTime: "2020-01-01T00:00:00.000000Z"}}`)
	// By the time that this Lease has lapsed, and the ghost's silence can be counted, the cluster dozes.
	_, err := c.Client.CoordinationV1().Leases("kube-system").Patch(t.Context(), "kube-controller-manager", types.MergePatchType,
		[]byte(`{"spec":{"holderIdentity":"somebody"}}`), metav1.PatchOptions{})
	c.Must(err)
	simtest.WaitFor(simtest.Within(t, time.Minute), true, func(ctx context.Context) (bool, error) {
		stored, err := parts.Of(c.Cluster).Etcd.Get(ctx, "/registry/minions/ghost")
		return err == nil && bytes.Contains(stored.Kvs[0].Value, []byte("NodeStatusUnknown")), err
	})
}
