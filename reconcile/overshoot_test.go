package reconcile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/sim"
)

var (
	podCreates = sim.Match{Verb: "create", Resource: "pods", User: account + "replicaset-controller"}
	// A controller lists only to learn whether its cache has caught up.
	podLists = sim.Match{Verb: "list", Resource: "pods", User: manager}
)

// expectNoOvershoot waits for the ReplicaSet web to have its Pods, and checks that it never had more.
func (l lab) expectNoOvershoot(replay func() [][]*corev1.Pod, replicas int) {
	l.t.Helper()
	l.await(pods, images, strings.Repeat("v1 ", replicas))
	l.settle()
	if _, most := span(replay(), alive); most != replicas {
		l.t.Errorf("there were %d Pods at most, want %d", most, replicas)
	}
}

func TestNoOvershootWithAStaleCache(t *testing.T) {
	l := smallLab(t, "replicaset")
	l.settle()
	replay, stale := l.record(), l.freezeCache("pods")
	l.apply(workload("ReplicaSet", "web", "replicas: 1"))
	l.awaitRequests(podCreates, 1)
	// Each edit wakes the controller, whose cache still says that there is no Pod.
	for n := range 20 {
		l.patch(replicaSets+"/web", fmt.Sprintf("spec: {minReadySeconds: %d}", n))
	}
	stale.Remove()
	l.expectNoOvershoot(replay, 1)
}

func TestNoOvershootAfterACreateThatTimedOutButHappened(t *testing.T) {
	l := smallLab(t, "replicaset")
	l.settle()
	replay, stale, lists := l.record(), l.freezeCache("pods"), len(l.Requests(podLists))
	l.inject(sim.Fault{Match: podCreates, AfterCommit: true, Times: 1})
	l.apply(workload("ReplicaSet", "web", "replicas: 3"))
	l.awaitRequests(podLists, lists+1)
	stale.Remove()
	l.expectNoOvershoot(replay, 3)
}

func TestNoOvershootWhenTheLeaderChanges(t *testing.T) {
	t.Parallel()
	l := newLab(t, sim.Config{Members: 1, Nodes: sim.None, Controllers: []string{"replicaset"}, LeaseDuration: 2 * time.Second})
	l.settle()
	// The leader dies with one Pod made that it has not seen. The standby's watch is held back too.
	replay, stale := l.record(), l.freezeCache("pods")
	l.apply(workload("ReplicaSet", "web", "replicas: 5"))
	l.awaitRequests(podCreates, 1)
	l.must(l.KillManager(t.Context(), "leader"))
	l.awaitRequests(sim.Match{Verb: "watch", Resource: "replicasets", User: manager}, 2)
	l.expect(pods, images, "v1")
	stale.Remove()
	l.expectNoOvershoot(replay, 5)
}
