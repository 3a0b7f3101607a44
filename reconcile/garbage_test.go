package reconcile_test

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

const (
	background = metav1.DeletePropagationBackground
	foreground = metav1.DeletePropagationForeground
	orphan     = metav1.DeletePropagationOrphan

	owners    = "{.metadata.ownerReferences[*].name}"
	collector = "generic-garbage-collector"
	widgets   = "widgets.v1.example.com"
	widgetCRD = "customresourcedefinitions/widgets.example.com"
)

func withCollector(t *testing.T) *clustertest.Cluster {
	c := running(t, "garbage-collector")
	c.AwaitSettled()
	return c
}

// ownedBy returns the metadata field that names the objects at these paths.
func ownedBy(c *clustertest.Cluster, paths ...string) string {
	var refs []string
	for _, owner := range paths {
		of := strings.Split(c.Get(owner, "{.apiVersion},{.kind},{.metadata.uid}"), ",")
		refs = append(refs, fmt.Sprintf("{apiVersion: %s, kind: %s, uid: %s, name: %s, blockOwnerDeletion: true}", of[0], of[1], of[2], path.Base(owner)))
	}
	return "ownerReferences: [" + strings.Join(refs, ", ") + "]"
}

func controlledBy(c *clustertest.Cluster, path string) string {
	return strings.Replace(ownedBy(c, path), "blockOwnerDeletion", "controller", 1)
}

// note creates a ConfigMap, and returns its path.
func note(c *clustertest.Cluster, name string, owners ...string) string {
	c.T.Helper()
	c.Create(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, %s}}", name, ownedBy(c, owners...)))
	return "configmaps/" + name
}

func widget(c *clustertest.Cluster, name string, owners ...string) string {
	c.T.Helper()
	c.Create(fmt.Sprintf("{apiVersion: example.com/v1, kind: Widget, metadata: {name: %s, %s}}", name, ownedBy(c, owners...)))
	return widgets + "/" + name
}

// defineWidgets stores v1, and prefers v2.
func defineWidgets(c *clustertest.Cluster) {
	c.T.Helper()
	c.Create(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
		spec: {group: example.com, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: [
			{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}},
			{name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}]}}`)
}

func TestDeletionCascadesAcrossKinds(t *testing.T) {
	c := withCollector(t)
	defineWidgets(c)
	top := note(c, "top")
	note(c, "bottom", widget(c, "middle", top))
	note(c, "bystander")
	c.Delete(top)
	c.Await("configmaps", names, "bystander")
	c.Expect(widgets, names, "")
}

func TestObjectStaysWhileOneOwnerLives(t *testing.T) {
	c := withCollector(t)
	a, b := note(c, "a"), note(c, "b")
	child := note(c, "child", a, b)
	c.Delete(a, foreground)
	c.Await(a, owners, clustertest.Gone)
	c.Expect(child, owners, "b")
	c.Delete(b)
	c.Await(child, owners, clustertest.Gone)
}

func TestForegroundWaitsForTheDeepestDependent(t *testing.T) {
	c := withCollector(t)
	top := note(c, "top")
	bottom := note(c, "bottom", note(c, "middle", top))
	c.Patch(bottom, "metadata: {finalizers: [example.com/hold]}")
	c.AwaitSettled()
	c.Delete(top, foreground)
	c.Expect("configmaps", clustertest.AnyOrder+"{.items[*].metadata.finalizers[*]}", "foregroundDeletion foregroundDeletion example.com/hold")
	c.Patch(bottom, "metadata: {finalizers: null}")
	c.Await("configmaps", names, "")
}

func TestOwnersThatGoTogetherEachFindTheirDependents(t *testing.T) {
	for policy, left := range map[metav1.DeletionPropagation]string{orphan: "a b c shared", foreground: ""} {
		t.Run(string(policy), func(t *testing.T) {
			c := withCollector(t)
			defineWidgets(c)
			var all []string
			for _, name := range []string{"a", "b", "c"} {
				all = append(all, widget(c, name))
				note(c, name, widgets+"/"+name)
			}
			note(c, "shared", all...)
			c.Must(c.Client.RESTClient().Delete().AbsPath("/apis/example.com/v1/namespaces/default/widgets").
				Param("propagationPolicy", string(policy)).Do(t.Context()).Error())
			c.Await(widgets, names, "")
			c.Expect("configmaps", names+"{.items[*].metadata.ownerReferences}", left)
		})
	}
}

func TestRingOfOwnersIsDeleted(t *testing.T) {
	c := withCollector(t)
	a := note(c, "a")
	c.Patch(a, "metadata: {"+ownedBy(c, note(c, "c", note(c, "b", a)))+"}")
	c.AwaitSettled()
	c.Delete(a, foreground)
	c.Await("configmaps", names, "")
}

func TestOwnerInTheWrongPlace(t *testing.T) {
	c := withCollector(t)
	c.Create("{apiVersion: v1, kind: ConfigMap, metadata: {name: far, namespace: kube-public}}")
	far := "namespaces/kube-public/configmaps/far"
	c.AwaitSettled()
	note(c, "child", far)
	c.Create("{apiVersion: v1, kind: Namespace, metadata: {name: wide, " + ownedBy(c, far) + "}}")
	c.Create("{apiVersion: v1, kind: ConfigMap, metadata: {name: odd, ownerReferences: [{apiVersion: x/v1, kind: Unknown, name: a, uid: b}]}}")
	c.Await("events?fieldSelector=reason=OwnerRefInvalidNamespace", "{.items[*].involvedObject.name}", "child wide")
	c.Delete(far)
	c.Expect("configmaps", names, "odd")
	c.Expect("namespaces/wide", "{.status.phase}", "Active")
}

func TestOwnerOfTheSameNameIsAnotherOwner(t *testing.T) {
	c := withCollector(t)
	owner := note(c, "owner")
	reference := ownedBy(c, owner)
	c.Delete(owner)
	note(c, "owner")
	c.Create("{apiVersion: v1, kind: ConfigMap, metadata: {name: child, " + reference + "}}")
	c.Await("configmaps", names, "owner")
}

func TestStaleCacheDeletesNothing(t *testing.T) {
	t.Parallel()
	const secret = "secrets/owner"
	for name, stage := range map[string]func(*clustertest.Cluster) *sim.ActiveFault{
		"it lacks the owner": func(c *clustertest.Cluster) *sim.ActiveFault {
			stale := freezeCache(c, "secrets")
			c.Create("{apiVersion: v1, kind: Secret, metadata: {name: owner}}")
			note(c, "child", secret)
			c.AwaitRequests(sim.Match{Verb: "get", Resource: "secrets", User: account + collector}, 1)
			return stale
		},
		"it lacks the dependent's new owner": func(c *clustertest.Cluster) *sim.ActiveFault {
			c.Create("{apiVersion: v1, kind: Secret, metadata: {name: owner}}")
			child := note(c, "child", secret)
			c.AwaitSettled()
			stale := freezeCache(c, "configmaps")
			c.Patch(child, "metadata: {"+ownedBy(c, "namespaces/default")+"}")
			c.Delete(secret)
			c.AwaitRequests(sim.Match{Verb: "delete", Resource: "configmaps", User: account + collector}, 1)
			return stale
		},
		"it lacks the dependent that is to be orphaned": func(c *clustertest.Cluster) *sim.ActiveFault {
			stale := freezeCache(c, "configmaps")
			c.Create("{apiVersion: v1, kind: Secret, metadata: {name: owner}}")
			note(c, "child", secret)
			c.Delete(secret, orphan)
			c.Await(secret, owners, clustertest.Gone)
			return stale
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := withCollector(t)
			stage(c).Remove()
			c.Expect("configmaps", names, "child")
		})
	}
}

func TestOrphansAreNotTakenBack(t *testing.T) {
	c := running(t, "garbage-collector", "replicaset")
	c.Create(workload("ReplicaSet", "web", "replicas: 2"))
	c.AwaitSettled()
	before := c.Get("pods", names)
	// The controller sees its Pods set free, and not that the ReplicaSet is going.
	stale := freezeCache(c, "replicasets")
	c.Delete("replicasets/web", orphan)
	for name := range strings.FieldsSeq(before) {
		c.Patch("pods/"+name, "metadata: {ownerReferences: null}")
	}
	c.AwaitRequests(sim.Match{Verb: "get", Resource: "replicasets", User: account + "replicaset-controller"}, 2)
	stale.Remove()
	c.Expect("pods", names+" {.items[*].metadata.ownerReferences}", before)
}

func TestDependentsOutliveAVersionButNotTheirKind(t *testing.T) {
	c := withCollector(t)
	defineWidgets(c)
	c.AwaitSettled()
	// The collector goes on asking for v2, and gets a 404 that says nothing of the owner.
	stale := freezeCache(c, "customresourcedefinitions")
	c.Patch(widgetCRD, "spec: {versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}")
	child := note(c, "child", widget(c, "owner"))
	c.AwaitRequests(sim.Match{Verb: "get", Resource: "customresourcedefinitions", User: account + collector}, 1)
	stale.Remove()
	c.Expect(child, owners, "owner")

	c.Delete(widgetCRD)
	c.Await(child, owners, clustertest.Gone)
}

func TestBrokenConversionWebhookStallsOnlyItsKind(t *testing.T) {
	t.Parallel()
	for name, webhook := range map[string]http.HandlerFunc{
		"fails": func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "broken", http.StatusInternalServerError) },
		"hangs": func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewUnstartedServer(webhook)
			server.Config.ErrorLog = log.New(io.Discard, "", 0)
			server.StartTLS()
			t.Cleanup(server.Close)
			t.Cleanup(server.CloseClientConnections)
			c := withCollector(t)
			defineWidgets(c)
			bundle := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
			c.Patch(widgetCRD, fmt.Sprintf("spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %s}}}}",
				server.URL, base64.StdEncoding.EncodeToString(bundle)))
			widget := widget(c, "unreadable")
			for n := range 20 { // more than there are workers
				note(c, fmt.Sprint("held-", n), widget)
			}
			held := c.Get("configmaps", names)

			for _, policy := range []metav1.DeletionPropagation{background, foreground, orphan} {
				owner := note(c, "owner-"+strings.ToLower(string(policy)))
				note(c, "child-"+strings.ToLower(string(policy)), owner)
				c.Delete(owner, policy)
			}
			c.Await("configmaps", names, held+" child-orphan")

			c.Patch(widgetCRD, "spec: {conversion: {strategy: None, webhook: null}}")
			c.Delete(widget)
			c.Await("configmaps", names, "child-orphan")
		})
	}
}

func TestAnOwnerInAVersionThatIsNotServedIsNotJudged(t *testing.T) {
	c := withCollector(t)
	defineWidgets(c)
	for name, owner := range map[string]string{"old": "apps/v1beta1, kind: Deployment", "new": "apps/v1, kind: Deployment", "early": "example.com/v3, kind: Widget"} {
		c.Create(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, ownerReferences: [{apiVersion: %s, name: a, uid: b}]}}", name, owner))
	}
	c.Expect("configmaps", names, "early old")
	c.Patch(widgetCRD, `spec: {versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}},
		{name: v3, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}]}`)
	c.Await("configmaps", names, "old")
}
