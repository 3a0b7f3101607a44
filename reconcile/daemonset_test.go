package reconcile_test

import (
	"testing"

	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
)

const (
	agent  = "daemonsets/agent"
	placed = clustertest.AnyOrder + "{.items[*].spec.nodeName}"
)

func withDaemonSet(t *testing.T, spec string) *clustertest.Cluster {
	c := running(t, "daemonset", "scheduler")
	c.Create(workload("DaemonSet", "agent", spec))
	c.Await(agent, "{.status.numberAvailable}", "3")
	return c
}

func TestDaemonSetFollowsTheNodes(t *testing.T) {
	c := withDaemonSet(t, "")
	c.Expect("pods", placed, "node-1 node-2 node-3")

	c.Patch("nodes/node-1", "spec: {taints: [{key: keep-off, effect: NoSchedule}]}")
	c.Patch("nodes/node-2", "spec: {taints: [{key: get-out, effect: NoExecute}]}")
	c.Patch("nodes/node-3", "spec: {unschedulable: true}")
	c.Await(agent, "{.status.desiredNumberScheduled}/{.status.numberMisscheduled}", "1/1")
	c.Await("pods", placed, "node-1 node-3")
	c.Delete("pods")
	c.Expect("pods", placed, "node-3")

	c.Patch(agent, "spec: {template: {spec: {tolerations: [{operator: Exists}], nodeSelector: {disk: fast}}}}")
	c.Await("pods", placed, "")
	c.Patch("nodes/node-2", "metadata: {labels: {disk: fast}}")
	c.Await("pods", placed, "node-2")
}

func TestDaemonSetRollsWithinItsBounds(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		strategy, stuck string
		floor, ceiling  int
	}{
		{"maxUnavailable: 1", "v1 v1 v2", 2, 3},
		{"maxUnavailable: 50%", "v1 v2 v2", 1, 3},
		{"maxUnavailable: 0, maxSurge: 1", "v1 v1 v1 v2", 3, 4},
	} {
		t.Run(test.strategy, func(t *testing.T) {
			c := withDaemonSet(t, "updateStrategy: {rollingUpdate: {"+test.strategy+"}}")
			replay := record(c)
			c.Patch(agent, version("v2", "readiness"))
			c.Expect("pods", images, test.stuck)
			c.Patch(agent, version("v3", ""))
			c.Await("pods", images, "v3 v3 v3")

			states := replay()
			fewest, _ := span(states, serving)
			if _, most := span(states, podstate.Active); fewest != test.floor || most != test.ceiling {
				t.Errorf("as few as %d Pods served and as many as %d existed, want %d and %d", fewest, most, test.floor, test.ceiling)
			}
		})
	}
}

func TestDaemonSetOnDeleteWaitsToBeAsked(t *testing.T) {
	c := withDaemonSet(t, "updateStrategy: {type: OnDelete}")
	c.Patch(agent, version("v2", ""))
	c.AwaitSettled()
	c.Delete("pods?fieldSelector=spec.nodeName=node-1")
	c.Expect("pods", images, "v1 v1 v2")
}

func TestAnUpdateRemovesAPodThatWouldNotBePlacedAgain(t *testing.T) {
	t.Parallel()
	for _, strategy := range []string{"maxUnavailable: 1", "maxUnavailable: 0, maxSurge: 1"} {
		t.Run(strategy, func(t *testing.T) {
			c := withDaemonSet(t, "updateStrategy: {rollingUpdate: {"+strategy+"}}")
			c.Patch("nodes/node-1", "spec: {taints: [{key: keep-off, effect: NoSchedule}]}")
			c.Expect(agent, "{.status.numberMisscheduled}", "1")
			c.Patch(agent, version("v2", ""))
			c.Await("pods", images, "v2 v2")
		})
	}
}
