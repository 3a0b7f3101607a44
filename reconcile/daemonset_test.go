package reconcile_test

import "testing"

const (
	agent  = daemonSets + "/agent"
	placed = "{.items[*].spec.nodeName}"
)

func daemonLab(t *testing.T, spec string) lab {
	l := smallLab(t, "daemonset", "scheduler")
	l.apply(workload("DaemonSet", "agent", spec))
	l.await(agent, "{.status.numberAvailable}", "3")
	return l
}

func TestDaemonSetFollowsTheNodes(t *testing.T) {
	l := daemonLab(t, "")
	l.expect(pods, placed, "node-1 node-2 node-3")

	l.patch("/api/v1/nodes/node-1", "spec: {taints: [{key: keep-off, effect: NoSchedule}]}")
	l.patch("/api/v1/nodes/node-2", "spec: {taints: [{key: get-out, effect: NoExecute}]}")
	l.patch("/api/v1/nodes/node-3", "spec: {unschedulable: true}")
	l.await(agent, "{.status.desiredNumberScheduled}/{.status.numberMisscheduled}", "1/1")
	l.await(pods, placed, "node-1 node-3")
	l.delete(pods, background)
	l.settle()
	l.expect(pods, placed, "node-3")

	l.patch(agent, "spec: {template: {spec: {tolerations: [{operator: Exists}], nodeSelector: {disk: fast}}}}")
	l.await(pods, placed, "")
	l.patch("/api/v1/nodes/node-2", "metadata: {labels: {disk: fast}}")
	l.await(pods, placed, "node-2")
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
			l := daemonLab(t, "updateStrategy: {rollingUpdate: {"+test.strategy+"}}")
			replay := l.record()
			l.patch(agent, version("v2", "readiness"))
			l.settle()
			l.expect(pods, images, test.stuck)
			l.patch(agent, version("v3", ""))
			l.await(pods, images, "v3 v3 v3")

			states := replay()
			fewest, _ := span(states, serving)
			if _, most := span(states, alive); fewest != test.floor || most != test.ceiling {
				t.Errorf("as few as %d Pods served and as many as %d existed, want %d and %d", fewest, most, test.floor, test.ceiling)
			}
		})
	}
}

func TestDaemonSetOnDeleteWaitsToBeAsked(t *testing.T) {
	l := daemonLab(t, "updateStrategy: {type: OnDelete}")
	l.patch(agent, version("v2", ""))
	l.settle()
	l.delete(pods+"?fieldSelector=spec.nodeName=node-1", background)
	l.settle()
	l.expect(pods, images, "v1 v1 v2")
}
