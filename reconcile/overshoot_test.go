package reconcile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

var (
	podCreates = sim.Match{Verb: "create", Resource: "pods", User: account + "replicaset-controller"}
	// A controller lists only to learn whether its cache has caught up.
	podLists = sim.Match{Verb: "list", Resource: "pods", User: manager}
)

// expectNoOvershoot waits for the ReplicaSet web to have its Pods, and checks that it never had more.
func expectNoOvershoot(c *clustertest.Cluster, replay func() [][]*corev1.Pod, replicas int) {
	c.T.Helper()
	c.Await("pods", images, strings.Repeat("v1 ", replicas))
	c.AwaitSettled()
	if _, most := span(replay(), podstate.Active); most != replicas {
		c.T.Errorf("there were %d Pods at most, want %d", most, replicas)
	}
}

func TestNoOvershootWithAStaleCache(t *testing.T) {
	c := running(t, "replicaset")
	c.AwaitSettled()
	replay, stale := record(c), freezeCache(c, "pods")
	c.Create(workload("ReplicaSet", "web", "replicas: 1"))
	c.AwaitRequests(podCreates, 1)
	// Each edit wakes the controller, whose cache still says that there is no Pod.
	for n := range 20 {
		c.Patch("replicasets/web", fmt.Sprintf("spec: {minReadySeconds: %d}", n))
	}
	stale.Remove()
	expectNoOvershoot(c, replay, 1)
}

func TestNoOvershootAfterACreateThatTimedOutButHappened(t *testing.T) {
	c := running(t, "replicaset")
	c.AwaitSettled()
	replay, stale, lists := record(c), freezeCache(c, "pods"), len(c.Requests(podLists))
	simtest.Inject(t, c.Cluster, sim.Fault{Match: podCreates, AfterCommit: true, Times: 1})
	c.Create(workload("ReplicaSet", "web", "replicas: 3"))
	c.AwaitRequests(podLists, lists+1)
	stale.Remove()
	expectNoOvershoot(c, replay, 3)
}

func TestNoOvershootWhenTheLeaderChanges(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Members: 1, Nodes: sim.None, Controllers: []string{"replicaset"}, LeaseDuration: 2 * time.Second})
	c.AwaitSettled()
	// The leader dies with one Pod made that it has not seen. The standby's watch is held back too.
	replay, stale := record(c), freezeCache(c, "pods")
	c.Create(workload("ReplicaSet", "web", "replicas: 5"))
	c.AwaitRequests(podCreates, 1)
	c.Must(failure(c.KillManager(t.Context(), "leader")))
	c.AwaitRequests(sim.Match{Verb: "watch", Resource: "replicasets", User: manager}, 2)
	c.Await("pods", images, "v1")
	stale.Remove()
	expectNoOvershoot(c, replay, 5)
}
