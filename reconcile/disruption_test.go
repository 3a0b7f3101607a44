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
