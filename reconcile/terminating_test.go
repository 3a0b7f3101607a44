package reconcile_test

import (
	"testing"
	"time"
)

func TestAStatusCountsPodsThatAreStillTerminating(t *testing.T) {
	t.Parallel()
	const lingers = "metadata: {annotations: {minikube-api/stop-delay: forever}}"
	t.Run("DaemonSet", func(t *testing.T) {
		c := running(t, "daemonset", "scheduler")
		c.Create(workload("DaemonSet", "agent", "updateStrategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 3}}"))
		c.Patch(agent, "spec: {template: {"+lingers+"}}")
		c.Expect(agent, "{.status.updatedNumberScheduled}", "3")
		c.Must(c.AdvanceClock(t.Context(), time.Minute)) // so that the old Pods are the older
		c.Patch(agent, version("v2", ""))
		c.Expect(agent, "{.status.observedGeneration}: {.status.currentNumberScheduled}/{.status.updatedNumberScheduled}", "3: 3/")
	})
	t.Run("a DaemonSet that surges", func(t *testing.T) {
		c := withDaemonSet(t, "updateStrategy: {rollingUpdate: {maxUnavailable: 0, maxSurge: 3}}")
		c.Patch(agent, "spec: {template: {"+lingers+"}}")
		c.AwaitSettled()
		c.Delete("pods?fieldSelector=spec.nodeName=node-1")
		c.Expect("pods", placed, "node-1 node-1 node-2 node-3")
	})
	t.Run("Job", func(t *testing.T) {
		c := running(t, "job", "scheduler", "garbage-collector")
		job(c, "", endless+", minikube-api/stop-delay: forever")
		c.Await(work, "{.status.ready}", "1")
		c.Delete(work, foreground)
		c.Expect(work, "{.status.active}/{.status.terminating}", "/1")
	})
}
