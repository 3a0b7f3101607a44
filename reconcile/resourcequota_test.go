package reconcile_test

import (
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

func TestQuotaUsageFollowsObjects(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Nodes: 1, Controllers: []string{"resourcequota"}})
	const used = `{.status.used.pods} {.status.used.cpu} {.status.used.count/gadgets\.example\.com}`
	c.Create(clustertest.Pod("a", "", "nodeName: node-1, restartPolicy: Never", "resources: {requests: {cpu: 500m}}"),
		clustertest.Object("v1", "ResourceQuota", "limit", "spec: {hard: {pods: 5, cpu: 2, count/gadgets.example.com: 5}}"))
	c.Expect("resourcequotas/limit", used, "1 500m 0")

	c.Create(clustertest.Object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "gadgets.example.com", `spec:
  group: example.com
  scope: Namespaced
  names: {kind: Gadget, plural: gadgets}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]`),
		clustertest.Object("example.com/v1", "Gadget", "one", ""), clustertest.Object("example.com/v1", "Gadget", "two", ""))
	c.Expect("resourcequotas/limit", used, "1 500m 2")

	c.Patch("pods/a", "metadata: {annotations: {minikube-api/exit-code: '0'}}")
	c.Delete("gadgets/one")
	c.Await("resourcequotas/limit", used, "0 0 1")
	c.Delete("customresourcedefinitions/gadgets.example.com")
	c.Await("resourcequotas/limit", used, "0 0 0")
}

func TestRecountingNeverLetsAQuotaBeExceeded(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Nodes: sim.None, Controllers: []string{"resourcequota"}})
	c.Create(clustertest.Object("v1", "ResourceQuota", "limit", "spec: {hard: {secrets: 40}}"))
	c.Expect("resourcequotas/limit", "{.status.used.secrets}", "0")
	var created atomic.Int32
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for range 10 {
				secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{GenerateName: "s-"}}
				if _, err := c.Client.CoreV1().Secrets("default").Create(t.Context(), secret, metav1.CreateOptions{}); err == nil {
					created.Add(1)
				} else if !apierrors.IsForbidden(err) {
					t.Error(err)
				}
			}
		})
	}
	if writers.Wait(); created.Load() != 40 {
		t.Errorf("%d Secrets were created, want 40", created.Load())
	}
	c.Expect("resourcequotas/limit", "{.status.used.secrets}", "40")
}
