package reconcile_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/internal/podstate"
	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

const (
	web      = "deployments/web"
	revision = `{.metadata.annotations.deployment\.kubernetes\.io/revision}`
	// history prints each ReplicaSet as revision:image:replicas.
	history = clustertest.AnyOrder + `{range .items[*]}` + revision + `:{.spec.template.spec.containers[0].image}:{.spec.replicas} {end}`
)

func withDeployment(t *testing.T, spec string) *clustertest.Cluster {
	c := running(t, "deployment", "replicaset", "scheduler")
	c.Create(workload("Deployment", "web", spec))
	c.Await(web, condition("Progressing"), "True:NewReplicaSetAvailable")
	return c
}

func TestRollingUpdateStaysWithinItsBounds(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		surge, unavailable       string
		replicas, floor, ceiling int
	}{
		{"1", "0", 3, 3, 4},
		{"0", "1", 3, 2, 3},
		{"25%", "25%", 10, 8, 13},
		{"0", "10%", 3, 2, 3},
		{"100%", "0", 4, 4, 8},
	} {
		t.Run(test.surge+" up, "+test.unavailable+" down", func(t *testing.T) {
			c := withDeployment(t, fmt.Sprintf("replicas: %d, strategy: {rollingUpdate: {maxSurge: %s, maxUnavailable: %s}}", test.replicas, test.surge, test.unavailable))
			replay := record(c)
			c.Patch(web, version("v2", ""))
			c.Patch(web, version("v3", "")) // It overtakes the first.
			c.Await("pods", images, strings.Repeat("v3 ", test.replicas))
			c.Await(web, condition("Progressing"), "True:NewReplicaSetAvailable")

			states := replay()
			fewest, _ := span(states, serving)
			_, most := span(states, podstate.Active)
			if fewest < test.floor || most > test.ceiling {
				t.Errorf("as few as %d Pods served and as many as %d existed, want %d and %d", fewest, most, test.floor, test.ceiling)
			}
		})
	}
}

func TestAVersionOvertakenWhileCreatingPodsStillCountsAgainstTheSurge(t *testing.T) {
	c := withDeployment(t, "replicas: 1, strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}")
	held := simtest.Inject(t, c.Cluster, sim.Fault{Match: podCreates, Delay: time.Hour, Times: 1})
	c.Patch(web, version("v2", ""))
	simtest.WaitFor(t, 1, func(context.Context) (int, error) { return held.Fired(), nil })
	c.Patch(web, version("v3", ""))
	c.Await("replicasets", history, "1:v1:1 2:v2:0 3:v3:0")
	c.Patch(web, "spec: {progressDeadlineSeconds: 601}") // Once this is observed, the controller has had its chance.
	c.Await(web, "{.status.observedGeneration}", "4")
	c.Await("replicasets", history, "1:v1:1 2:v2:0 3:v3:0")
	held.Remove()
	c.Await("pods", images, "v3")
}

func TestRecreateNeverRunsTwoVersions(t *testing.T) {
	c := withDeployment(t, "replicas: 3, strategy: {type: Recreate}")
	c.Patch("pods/"+c.Get("pods", "{.items[0].metadata.name}"), "metadata: {annotations: {minikube-api/stop-delay: 300ms}}")
	replay := record(c)
	c.Patch(web, version("v2", ""))
	c.Await("pods", images, "v2 v2 v2")
	for _, state := range replay() {
		state = slices.DeleteFunc(state, func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodSucceeded })
		if slices.ContainsFunc(state, func(pod *corev1.Pod) bool { return pod.Spec.Containers[0].Image != state[0].Spec.Containers[0].Image }) {
			t.Fatal("a new Pod was created before the old ones had stopped")
		}
	}
}

func TestBadVersionStallsUntilUndone(t *testing.T) {
	c := withDeployment(t, "replicas: 3")
	c.Patch(web, version("v2", "pull"))
	c.Patch(web, "spec: {progressDeadlineSeconds: 1}")
	c.Await(web, condition("Progressing")+" "+condition("Available"), "False:ProgressDeadlineExceeded True:MinimumReplicasAvailable")
	c.Expect("replicasets", history, "1:v1:3 2:v2:1")

	c.Patch(web, "spec: {template: {metadata: {annotations: null}, spec: {containers: [{name: main, image: v1}]}}}")
	c.Await(web, condition("Progressing")+" "+revision, "True:NewReplicaSetAvailable 3")
	c.Expect("replicasets", history, "2:v2:0 3:v1:3")
	c.Expect("replicasets", `{.items[*].metadata.annotations.deployment\.kubernetes\.io/revision-history}`, "1")
}

func TestScalingMidRolloutKeepsProportions(t *testing.T) {
	c := withDeployment(t, "replicas: 10, strategy: {rollingUpdate: {maxSurge: 3, maxUnavailable: 2}}")
	c.Patch(web, version("v2", "readiness"))
	c.Await("replicasets", history, "1:v1:8 2:v2:5")
	c.AwaitSettled()
	// The second of the two writes fails once.
	newer := c.Get("replicasets", `{.items[?(@.spec.template.spec.containers[0].image=="v2")].metadata.name}`)
	simtest.Inject(t, c.Cluster, sim.Fault{Match: sim.Match{Verb: "update", Resource: "replicasets", Name: newer}, Status: 409, Times: 1})
	c.Patch(web, "spec: {replicas: 15}")
	c.Expect("replicasets", history, "1:v1:11 2:v2:7")
	c.Patch(web, "spec: {replicas: 0}")
	c.Await("pods", names, "")
}

func TestPausedDeploymentScalesButDoesNotRoll(t *testing.T) {
	c := withDeployment(t, "replicas: 1")
	c.Patch(web, "spec: {paused: true}")
	c.Patch(web, version("v2", ""))
	c.Patch(web, version("v3", ""))
	c.Patch(web, "spec: {replicas: 2}")
	c.Expect("replicasets", history, "1:v1:2")
	c.Expect(web, condition("Progressing"), "Unknown:DeploymentPaused")
	c.Patch(web, "spec: {paused: false}")
	c.Await("replicasets", history, "1:v1:0 2:v3:2")
}

func TestHistoryIsLimited(t *testing.T) {
	c := withDeployment(t, "replicas: 1, revisionHistoryLimit: 1")
	for _, image := range []string{"v2", "v3", "v4"} {
		c.Patch(web, version(image, ""))
		c.Await("pods", images, image)
	}
	c.Await("replicasets", history, "3:v3:0 4:v4:1")
}

func TestMinReadySecondsDelaysAvailability(t *testing.T) {
	c := running(t, "deployment", "replicaset", "scheduler")
	c.Create(workload("Deployment", "web", "minReadySeconds: 500"))
	c.Await(web, "{.status.readyReplicas}/{.status.availableReplicas}", "1/")
	c.Patch(web, "spec: {minReadySeconds: 2}")
	c.Await(web, "{.status.readyReplicas}/{.status.availableReplicas}", "1/1")
}

func TestTakenNameRaisesTheCollisionCount(t *testing.T) {
	c := running(t, "deployment")
	c.Create(workload("Deployment", "web", ""))
	c.AwaitSettled()
	name := c.Get("replicasets", names)
	c.Patch("replicasets/"+name, "metadata: {labels: {app: other}}")
	c.Await(web, "{.status.collisionCount}", "1")
	c.Await("replicasets", "{.items[*].metadata.ownerReferences[*].name}", "web")
	c.Expect("replicasets/"+name, "{.metadata.ownerReferences}", "")
}

func TestRefusalIsReportedAndOutlived(t *testing.T) {
	c := running(t, "deployment", "replicaset", "scheduler")
	creates := sim.Match{Verb: "create", Resource: "pods"}
	refusal := simtest.Inject(t, c.Cluster, sim.Fault{Match: creates, Status: 403})
	c.Create(workload("Deployment", "web", "replicas: 50"))
	c.Await(web, condition("ReplicaFailure"), "True:FailedCreate")
	c.Await("events?fieldSelector=reason=FailedCreate", "{.items[0].type}", "Warning")
	if n := refusal.Fired(); n >= 50 {
		t.Errorf("%d creates were sent, though the first of each attempt was refused", n)
	}
	c.Patch(web, "spec: {replicas: 2}")
	c.AwaitSettled()
	refusal.Remove()
	c.Await(web, condition("ReplicaFailure")+"{.status.availableReplicas}", "2")
}

func TestReplicaSetAdoptsAndReleases(t *testing.T) {
	c := running(t, "replicaset")
	c.Create(`{apiVersion: v1, kind: Pod, metadata: {name: stray, labels: {app: web}}, spec: {containers: [{name: main, image: v0}]}}`)
	c.Create(clustertest.Pod("finished", "labels: {app: web}", "", ""))
	c.Patch("pods/finished/status", "status: {phase: Failed}")
	c.AwaitSettled()
	c.Create(workload("ReplicaSet", "web", "replicas: 2"))
	c.Expect("pods", images+" {.items[*].metadata.ownerReferences[*].name}", "app:1 v0 v1 web web")
	c.Patch("pods/stray", "metadata: {labels: {app: other}}")
	c.Expect("pods", images+" {.items[*].metadata.ownerReferences[*].name}", "app:1 v0 v1 v1 web web")
}

func TestScaleDownTakesThePodThatIsMissedLeast(t *testing.T) {
	c := withDeployment(t, "replicas: 3")
	all := strings.Fields(c.Get("pods", names))
	c.Patch("pods/"+all[1], `metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: "-1"}}`)
	c.AwaitSettled()
	c.Patch(web, "spec: {replicas: 2}")
	c.Await("pods", names, all[0]+" "+all[2])
}

func TestReplicationController(t *testing.T) {
	c := running(t, "replicationcontroller", "scheduler")
	c.Create(`{apiVersion: v1, kind: ReplicationController, metadata: {name: old}, spec: {replicas: 2,
		template: {metadata: {labels: {app: old}}, spec: {containers: [{name: main, image: v1}]}}}}`)
	c.Await("replicationcontrollers/old", "{.status.readyReplicas}", "2")
	c.Delete("pods")
	c.Expect("pods", "{.items[*].status.phase}", "Running Running")
}

func TestScaleDownTakesThePodThatRestartedMost(t *testing.T) {
	c := running(t, "replicaset")
	c.Create(workload("ReplicaSet", "web", "replicas: 3"))
	c.AwaitSettled()
	for n, name := range strings.Fields(c.Get("pods", names)) {
		c.Patch("pods/"+name+"/status", fmt.Sprintf("status: {containerStatuses: [{name: main, restartCount: %d}]}", 9-n))
	}
	c.AwaitSettled()
	c.Patch("replicasets/web", "spec: {replicas: 1}")
	c.Expect("pods", "{.items[*].status.containerStatuses[0].restartCount}", "7")
}

func TestAnEmptyReplicaSetKeepsItsSurge(t *testing.T) {
	c := running(t, "deployment", "replicaset")
	c.Create(workload("Deployment", "web", "replicas: 0, strategy: {rollingUpdate: {maxSurge: 2}}"))
	c.Expect("replicasets", `{.items[*].metadata.annotations.deployment\.kubernetes\.io/max-replicas}`, "2")
}
