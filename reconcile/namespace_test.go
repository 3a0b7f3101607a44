package reconcile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

const team = "namespaces/team"

func TestNamespaceIsEmptiedAndThenGoes(t *testing.T) {
	c := running(t)
	defineWidgets(c)
	c.Create("{apiVersion: v1, kind: Namespace, metadata: {name: team}}")
	c.Create("{apiVersion: example.com/v1, kind: Widget, metadata: {name: held, namespace: team, finalizers: [example.com/hold]}}")
	c.Create("{apiVersion: v1, kind: Service, metadata: {name: web, namespace: team}, spec: {selector: {app: web}, ports: [{port: 80}]}}")
	c.Create(strings.Replace(workload("Deployment", "web", "replicas: 2"), "name: web", "name: web, namespace: team", 1))
	c.Await(team+"/pods", "{.items[*].status.phase}", "Running Running")
	bystander := note(c, "bystander")

	c.Delete(team)
	c.Await(team, `{.status.conditions[?(@.status=="True")].message}`, "Some resources are remaining: widgets.example.com has 1 resource instances "+
		"Some content in the namespace has finalizers remaining: example.com/hold in 1 resource instances")
	c.Patch("namespaces/team/widgets/held", "metadata: {finalizers: null}")
	c.Await(team, "{.status.phase}", clustertest.Gone)
	for _, collection := range []string{team + "/pods", team + "/services", team + "/configmaps", team + "/events", "namespaces/team/replicasets"} {
		c.Expect(collection, names, "")
	}
	c.Expect(bystander, "{.metadata.name}", "bystander")
}

func TestNamespaceStaysWhileAKindCannotBeRead(t *testing.T) {
	c := running(t, "namespace")
	c.Create("{apiVersion: v1, kind: Namespace, metadata: {name: team}}")
	broken := simtest.Inject(t, c.Cluster, sim.Fault{Match: sim.Match{Verb: "list", Resource: "secrets"}, Status: 500})
	c.Delete(team)
	c.Await(team, condition("NamespaceDeletionContentFailure"), "True:ContentDeletionFailed")
	broken.Remove()
	c.Await(team, "{.status.phase}", clustertest.Gone)
}

func TestEveryNamespaceKeepsItsAccountAndCertificate(t *testing.T) {
	c := running(t, "serviceaccount", "root-ca")
	c.Create("{apiVersion: v1, kind: Namespace, metadata: {name: team}}")
	for range 2 {
		c.Await(team+"/serviceaccounts", names, "default")
		c.Await(team+"/configmaps/kube-root-ca.crt", `{.data.ca\.crt}`, string(c.RESTConfig().CAData))
		c.Delete(team + "/serviceaccounts/default")
		c.Patch(team+"/configmaps/kube-root-ca.crt", "data: {ca.crt: forged}")
	}
}

func TestOldEventsExpire(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Members: 1, Nodes: sim.None, Controllers: []string{"event-expiry"}, EventTTL: time.Second})
	for name, last := range map[string]time.Time{"old": time.Now(), "recurring": time.Now().Add(time.Hour)} {
		c.Create(fmt.Sprintf("{apiVersion: v1, kind: Event, metadata: {name: %s}, involvedObject: {namespace: default}, lastTimestamp: %q}", name, last.UTC().Format(time.RFC3339)))
	}
	c.Await("events", names, "recurring")
}
