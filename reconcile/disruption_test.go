package reconcile_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

func TestBudgets(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Controllers: []string{"disruption", "deployment", "replicaset", "scheduler"}})
	c.Create(clustertest.Deployment("web", 5, ""))
	const status = "{.status.expectedPods} {.status.desiredHealthy} {.status.currentHealthy} {.status.disruptionsAllowed} {.status.conditions[0].reason}"
	for _, test := range []struct{ spec, want string }{
		{"minAvailable: 5", "5 5 5 0 InsufficientPods"},
		{"minAvailable: 50%", "5 3 5 2 SufficientPods"},
		{"maxUnavailable: 50%", "5 2 5 3 SufficientPods"},
		{"maxUnavailable: 2", "5 3 5 2 SufficientPods"},
	} {
		c.Create(clustertest.Object("policy/v1", "PodDisruptionBudget", "web", "spec: {selector: {matchLabels: {app: web}}, "+test.spec+"}"))
		c.Expect("poddisruptionbudgets/web", status, test.want)
	}

	// With nowhere for replacements to go, a rush of evictions gets exactly what the budget allows.
	for _, node := range c.Nodes() {
		c.Patch("nodes/"+node.Name, "spec: {unschedulable: true}")
	}
	c.Expect("poddisruptionbudgets/web", status, "5 3 5 2 SufficientPods")
	var evicted atomic.Int32
	var rush sync.WaitGroup
	for name := range strings.FieldsSeq(c.Get("pods", "{.items[*].metadata.name}")) {
		rush.Go(func() {
			eviction := &policyv1.Eviction{}
			eviction.Name = name
			request := c.Client.CoreV1().RESTClient().Post().Namespace("default").Resource("pods").Name(name).SubResource("eviction")
			if err := request.Body(eviction).MaxRetries(0).Do(t.Context()).Error(); err == nil {
				evicted.Add(1)
			} else if !apierrors.IsTooManyRequests(err) {
				t.Error(err)
			}
		})
	}
	if rush.Wait(); evicted.Load() != 2 {
		t.Errorf("%d Pods were evicted, want 2", evicted.Load())
	}
	c.Expect("poddisruptionbudgets/web", status+"{.status.disruptedPods}", "5 3 3 0 InsufficientPods")
}

func TestABudgetAsksAnyOwnerForItsScale(t *testing.T) {
	c := running(t, "disruption")
	c.Create(clustertest.Object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "herds.example.com", `spec:
  group: example.com
  scope: Namespaced
  names: {kind: Herd, plural: herds}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}},
     subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}}`),
		clustertest.Object("example.com/v1", "Herd", "web", "spec: {size: 5}"),
		clustertest.Object("policy/v1", "PodDisruptionBudget", "web", "spec: {selector: {}, maxUnavailable: 1}"))
	const status = "{.status.expectedPods} {.status.desiredHealthy} {.status.conditions[0].reason}"
	c.Await("events?fieldSelector=involvedObject.name=web", "{.items[0].reason}", "NoPods")
	c.Create(clustertest.Pod("a", controlledBy(c, "herds/web"), "", ""), clustertest.Pod("bare", "", "", ""))
	c.Expect("poddisruptionbudgets/web", status, "5 4 InsufficientPods")
	c.Await("events?fieldSelector=reason=UnmanagedPods", "{.items[0].type}", "Warning")
	c.Create(clustertest.Pod("b", controlledBy(c, note(c, "unscalable")), "", ""))
	c.Expect("poddisruptionbudgets/web", status, "5 4 SyncFailed")
}
