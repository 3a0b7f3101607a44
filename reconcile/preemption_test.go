package reconcile_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

// withPriorities has nodes of 8 processors, and the PriorityClasses p1 to p3.
func withPriorities(t *testing.T, nodes int) *clustertest.Cluster {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Nodes: nodes, Controllers: []string{"scheduler", "disruption"}})
	for n := 1; n <= 3; n++ {
		c.Create(clustertest.Object("scheduling.k8s.io/v1", "PriorityClass", fmt.Sprint("p", n), fmt.Sprint("value: ", n)))
	}
	c.Create(clustertest.Object("scheduling.k8s.io/v1", "PriorityClass", "polite", "value: 3\npreemptionPolicy: Never"))
	return c
}

func rankedPod(name, class string, cpu int, spec string) string {
	return clustertest.Pod(name, "labels: {app: "+name+"}", "priorityClassName: "+class+", "+spec, fmt.Sprintf("resources: {requests: {cpu: %d}}", cpu))
}

func TestPreemptionDoesTheLeastHarm(t *testing.T) {
	t.Parallel()
	const first, second = "nodeName: node-1", "nodeName: node-2"
	for name, test := range map[string]struct {
		present []string
		want    string
	}{
		"the lowest priority": {[]string{rankedPod("a", "p2", 8, first), rankedPod("b", "p1", 8, second)}, "a urgent"},
		"no more than needed": {[]string{rankedPod("a", "p2", 4, first), rankedPod("b", "p1", 4, first), rankedPod("c", "p3", 8, second)}, "a c urgent"},
		"the fewest Pods":     {[]string{rankedPod("a", "p1", 3, first), rankedPod("b", "p1", 3, first), rankedPod("c", "p2", 2, first), rankedPod("d", "p1", 8, second)}, "a b c urgent"},
		"not past a budget": {[]string{
			rankedPod("a", "p1", 8, first), rankedPod("b", "p2", 8, second),
			clustertest.Object("policy/v1", "PodDisruptionBudget", "a", "spec: {minAvailable: 1, selector: {matchLabels: {app: a}}}"),
		}, "a urgent"},
	} {
		t.Run(name, func(t *testing.T) {
			c := withPriorities(t, 2)
			c.Create(test.present...)
			c.AwaitSettled()
			c.Create(rankedPod("urgent", "p3", 4, ""))
			c.Await("pods/urgent", "{.status.phase}", "Running")
			c.Expect("pods", names, test.want)
		})
	}
}

func TestPreemptionSparesThePodThatHasRunLongest(t *testing.T) {
	c := withPriorities(t, 2)
	c.Create(rankedPod("old", "p1", 8, "nodeName: node-1"))
	c.Await("pods/old", "{.status.phase}", "Running")
	c.Must(c.AdvanceClock(t.Context(), time.Minute))
	c.Create(rankedPod("young", "p1", 8, "nodeName: node-2"))
	c.AwaitSettled()
	c.Create(rankedPod("urgent", "p3", 4, ""))
	c.Await("pods", names, "old urgent")
}

func TestANominationHoldsRoomWhileTheVictimStops(t *testing.T) {
	c := withPriorities(t, 1)
	c.Create(rankedPod("victim", "p1", 4, ""))
	c.Patch("pods/victim", "metadata: {annotations: {minikube-api/stop-delay: forever}}")
	c.AwaitSettled()
	c.Create(rankedPod("urgent", "p2", 8, ""))
	c.Expect("pods/urgent", "{.spec.nodeName}/{.status.nominatedNodeName}", "/node-1")
	c.Expect("pods/victim", condition("DisruptionTarget"), "True:PreemptionByScheduler")

	c.Create(rankedPod("equal", "p2", 4, ""))
	c.Expect("pods/equal", "{.spec.nodeName}", "")
	c.Create(rankedPod("higher", "polite", 4, ""))
	c.Expect("pods/higher", "{.spec.nodeName}", "node-1")
}

func TestRoomGoesToTheHighestPriority(t *testing.T) {
	c := withPriorities(t, 1)
	c.Create(rankedPod("present", "p2", 8, ""))
	c.AwaitSettled()
	for n := range 10 {
		c.Create(rankedPod(fmt.Sprint("early-", n), "p2", 8, ""))
	}
	c.Create(rankedPod("polite", "polite", 8, ""))
	const running = "pods?fieldSelector=spec.nodeName=node-1"
	c.Expect(running, names, "present")
	c.Delete("pods/present")
	c.Await(running, names, "polite")
	c.Expect("events?fieldSelector=reason=Preempted", names, "")
}
