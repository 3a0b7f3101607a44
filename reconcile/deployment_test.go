package reconcile_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

const (
	web      = deployments + "/web"
	revision = `{.metadata.annotations.deployment\.kubernetes\.io/revision}`
	// history prints each ReplicaSet as revision:image:replicas.
	history = `{range .items[*]}` + revision + `:{.spec.template.spec.containers[0].image}:{.spec.replicas} {end}`
)

func rolloutLab(t *testing.T, spec string) lab {
	l := smallLab(t, "deployment", "replicaset", "scheduler")
	l.apply(workload("Deployment", "web", spec))
	l.await(web, condition("Progressing"), "True:NewReplicaSetAvailable")
	return l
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
			l := rolloutLab(t, fmt.Sprintf("replicas: %d, strategy: {rollingUpdate: {maxSurge: %s, maxUnavailable: %s}}", test.replicas, test.surge, test.unavailable))
			replay := l.record()
			l.patch(web, version("v2", ""))
			l.patch(web, version("v3", "")) // It overtakes the first.
			l.await(pods, images, strings.Repeat("v3 ", test.replicas))
			l.await(web, condition("Progressing"), "True:NewReplicaSetAvailable")

			states := replay()
			fewest, _ := span(states, serving)
			_, most := span(states, alive)
			if fewest < test.floor || most > test.ceiling {
				t.Errorf("as few as %d Pods served and as many as %d existed, want %d and %d", fewest, most, test.floor, test.ceiling)
			}
		})
	}
}

func TestAVersionOvertakenWhileCreatingPodsStillCountsAgainstTheSurge(t *testing.T) {
	l := rolloutLab(t, "replicas: 1, strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}")
	held := l.inject(sim.Fault{Match: podCreates, Delay: time.Hour, Times: 1})
	l.patch(web, version("v2", ""))
	simtest.WaitFor(t, 1, func(context.Context) (int, error) { return held.Fired(), nil })
	l.patch(web, version("v3", ""))
	l.await(replicaSets, history, "1:v1:1 2:v2:0 3:v3:0")
	l.patch(web, "spec: {progressDeadlineSeconds: 601}") // Once this is observed, the controller has had its chance.
	l.await(web, "{.status.observedGeneration}", "4")
	l.expect(replicaSets, history, "1:v1:1 2:v2:0 3:v3:0")
	held.Remove()
	l.await(pods, images, "v3")
}

func TestRecreateNeverRunsTwoVersions(t *testing.T) {
	l := rolloutLab(t, "replicas: 3, strategy: {type: Recreate}")
	l.patch(pods+"/"+l.get(pods, "{.items[0].metadata.name}"), "metadata: {annotations: {minikube-api/stop-delay: 300ms}}")
	replay := l.record()
	l.patch(web, version("v2", ""))
	l.await(pods, images, "v2 v2 v2")
	for _, state := range replay() {
		state = slices.DeleteFunc(state, func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodSucceeded })
		if slices.ContainsFunc(state, func(pod *corev1.Pod) bool { return pod.Spec.Containers[0].Image != state[0].Spec.Containers[0].Image }) {
			t.Fatal("a new Pod was created before the old ones had stopped")
		}
	}
}

func TestBadVersionStallsUntilUndone(t *testing.T) {
	l := rolloutLab(t, "replicas: 3")
	l.patch(web, version("v2", "pull"))
	l.patch(web, "spec: {progressDeadlineSeconds: 1}")
	l.await(web, condition("Progressing")+" "+condition("Available"), "False:ProgressDeadlineExceeded True:MinimumReplicasAvailable")
	l.expect(replicaSets, history, "1:v1:3 2:v2:1")

	l.patch(web, "spec: {template: {metadata: {annotations: null}, spec: {containers: [{name: main, image: v1}]}}}")
	l.await(web, condition("Progressing")+" "+revision, "True:NewReplicaSetAvailable 3")
	l.expect(replicaSets, history, "2:v2:0 3:v1:3")
	l.expect(replicaSets, `{.items[*].metadata.annotations.deployment\.kubernetes\.io/revision-history}`, "1")
}

func TestScalingMidRolloutKeepsProportions(t *testing.T) {
	l := rolloutLab(t, "replicas: 10, strategy: {rollingUpdate: {maxSurge: 3, maxUnavailable: 2}}")
	l.patch(web, version("v2", "readiness"))
	l.await(replicaSets, history, "1:v1:8 2:v2:5")
	l.settle()
	// The second of the two writes fails once.
	newer := l.get(replicaSets, `{.items[?(@.spec.template.spec.containers[0].image=="v2")].metadata.name}`)
	l.inject(sim.Fault{Match: sim.Match{Verb: "update", Resource: "replicasets", Name: newer}, Status: 409, Times: 1})
	l.patch(web, "spec: {replicas: 15}")
	l.settle()
	l.expect(replicaSets, history, "1:v1:11 2:v2:7")
	l.patch(web, "spec: {replicas: 0}")
	l.await(pods, names, "")
}

func TestPausedDeploymentScalesButDoesNotRoll(t *testing.T) {
	l := rolloutLab(t, "replicas: 1")
	l.patch(web, "spec: {paused: true}")
	l.patch(web, version("v2", ""))
	l.patch(web, version("v3", ""))
	l.patch(web, "spec: {replicas: 2}")
	l.settle()
	l.expect(replicaSets, history, "1:v1:2")
	l.expect(web, condition("Progressing"), "Unknown:DeploymentPaused")
	l.patch(web, "spec: {paused: false}")
	l.await(replicaSets, history, "1:v1:0 2:v3:2")
}

func TestHistoryIsLimited(t *testing.T) {
	l := rolloutLab(t, "replicas: 1, revisionHistoryLimit: 1")
	for _, image := range []string{"v2", "v3", "v4"} {
		l.patch(web, version(image, ""))
		l.await(pods, images, image)
	}
	l.await(replicaSets, history, "3:v3:0 4:v4:1")
}

func TestMinReadySecondsDelaysAvailability(t *testing.T) {
	l := smallLab(t, "deployment", "replicaset", "scheduler")
	l.apply(workload("Deployment", "web", "minReadySeconds: 500"))
	l.await(web, "{.status.readyReplicas}/{.status.availableReplicas}", "1/")
	l.patch(web, "spec: {minReadySeconds: 2}")
	l.await(web, "{.status.readyReplicas}/{.status.availableReplicas}", "1/1")
}

func TestTakenNameRaisesTheCollisionCount(t *testing.T) {
	l := smallLab(t, "deployment")
	l.apply(workload("Deployment", "web", ""))
	l.settle()
	name := l.get(replicaSets, names)
	l.patch(replicaSets+"/"+name, "metadata: {labels: {app: other}}")
	l.await(web, "{.status.collisionCount}", "1")
	l.await(replicaSets, "{.items[*].metadata.ownerReferences[*].name}", "web")
	l.expect(replicaSets+"/"+name, "{.metadata.ownerReferences}", "")
}

func TestRefusalIsReportedAndOutlived(t *testing.T) {
	l := smallLab(t, "deployment", "replicaset", "scheduler")
	creates := sim.Match{Verb: "create", Resource: "pods"}
	refusal := l.inject(sim.Fault{Match: creates, Status: 403})
	l.apply(workload("Deployment", "web", "replicas: 50"))
	l.await(web, condition("ReplicaFailure"), "True:FailedCreate")
	l.await(events+"?fieldSelector=reason=FailedCreate", "{.items[0].type}", "Warning")
	if n := refusal.Fired(); n >= 50 {
		t.Errorf("%d creates were sent, though the first of each attempt was refused", n)
	}
	l.patch(web, "spec: {replicas: 2}")
	l.settle()
	refusal.Remove()
	l.await(web, condition("ReplicaFailure")+"{.status.availableReplicas}", "2")
}

func TestReplicaSetAdoptsAndReleases(t *testing.T) {
	l := smallLab(t, "replicaset")
	l.apply(`{apiVersion: v1, kind: Pod, metadata: {name: stray, labels: {app: web}}, spec: {containers: [{name: main, image: v0}]}}`)
	l.settle()
	l.apply(workload("ReplicaSet", "web", "replicas: 2"))
	l.settle()
	l.expect(pods, images+" {.items[*].metadata.ownerReferences[*].name}", "v0 v1 web web")
	l.patch(pods+"/stray", "metadata: {labels: {app: other}}")
	l.settle()
	l.expect(pods, images+" {.items[*].metadata.ownerReferences[*].name}", "v0 v1 v1 web web")
}

func TestScaleDownTakesThePodThatIsMissedLeast(t *testing.T) {
	l := rolloutLab(t, "replicas: 3")
	all := strings.Fields(l.get(pods, names))
	l.patch(pods+"/"+all[1], `metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: "-1"}}`)
	l.settle()
	l.patch(web, "spec: {replicas: 2}")
	l.await(pods, names, all[0]+" "+all[2])
}

func TestReplicationController(t *testing.T) {
	l := smallLab(t, "replicationcontroller", "scheduler")
	l.apply(`{apiVersion: v1, kind: ReplicationController, metadata: {name: old}, spec: {replicas: 2,
		template: {metadata: {labels: {app: old}}, spec: {containers: [{name: main, image: v1}]}}}}`)
	l.await("/api/v1/namespaces/default/replicationcontrollers/old", "{.status.readyReplicas}", "2")
	l.delete(pods, metav1.DeletePropagationBackground)
	l.settle()
	l.expect(pods, "{.items[*].status.phase}", "Running Running")
}
