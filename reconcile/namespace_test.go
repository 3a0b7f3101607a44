package reconcile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/minikubeapi/minikube-api/sim"
)

const team = "/api/v1/namespaces/team"

func TestNamespaceIsEmptiedAndThenGoes(t *testing.T) {
	l := smallLab(t)
	l.defineWidgets()
	l.apply("{apiVersion: v1, kind: Namespace, metadata: {name: team}}")
	l.apply("{apiVersion: example.com/v1, kind: Widget, metadata: {name: held, namespace: team, finalizers: [example.com/hold]}}")
	l.apply("{apiVersion: v1, kind: Service, metadata: {name: web, namespace: team}, spec: {selector: {app: web}, ports: [{port: 80}]}}")
	l.apply(strings.Replace(workload("Deployment", "web", "replicas: 2"), "name: web", "name: web, namespace: team", 1))
	l.await(team+"/pods", "{.items[*].status.phase}", "Running Running")
	bystander := l.note("bystander")

	l.delete(team, background)
	l.await(team, `{.status.conditions[?(@.status=="True")].message}`, "Some resources are remaining: widgets.example.com has 1 resource instances "+
		"Some content in the namespace has finalizers remaining: example.com/hold in 1 resource instances")
	l.patch("/apis/example.com/v1/namespaces/team/widgets/held", "metadata: {finalizers: null}")
	l.await(team, "{.status.phase}", gone)
	for _, collection := range []string{team + "/pods", team + "/services", team + "/configmaps", team + "/events", "/apis/apps/v1/namespaces/team/replicasets"} {
		l.expect(collection, names, "")
	}
	l.expect(bystander, "{.metadata.name}", "bystander")
}

func TestNamespaceStaysWhileAKindCannotBeRead(t *testing.T) {
	l := smallLab(t, "namespace")
	l.apply("{apiVersion: v1, kind: Namespace, metadata: {name: team}}")
	broken := l.inject(sim.Fault{Match: sim.Match{Verb: "list", Resource: "secrets"}, Status: 500})
	l.delete(team, background)
	l.await(team, condition("NamespaceDeletionContentFailure"), "True:ContentDeletionFailed")
	broken.Remove()
	l.await(team, "{.status.phase}", gone)
}

func TestEveryNamespaceKeepsItsAccountAndCertificate(t *testing.T) {
	l := smallLab(t, "serviceaccount", "root-ca")
	l.apply("{apiVersion: v1, kind: Namespace, metadata: {name: team}}")
	for range 2 {
		l.await(team+"/serviceaccounts", names, "default")
		l.await(team+"/configmaps/kube-root-ca.crt", `{.data.ca\.crt}`, string(l.RESTConfig().CAData))
		l.delete(team+"/serviceaccounts/default", background)
		l.patch(team+"/configmaps/kube-root-ca.crt", "data: {ca.crt: forged}")
	}
}

func TestOldEventsExpire(t *testing.T) {
	t.Parallel()
	l := newLab(t, sim.Config{Members: 1, Nodes: sim.None, Controllers: []string{"event-expiry"}, EventTTL: time.Second})
	for name, last := range map[string]time.Time{"old": time.Now(), "recurring": time.Now().Add(time.Hour)} {
		l.apply(fmt.Sprintf("{apiVersion: v1, kind: Event, metadata: {name: %s}, involvedObject: {namespace: default}, lastTimestamp: %q}", name, last.UTC().Format(time.RFC3339)))
	}
	l.await(events, names, "recurring")
}
