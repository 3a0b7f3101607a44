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

	"github.com/minikubeapi/minikube-api/sim"
)

const (
	background = metav1.DeletePropagationBackground
	foreground = metav1.DeletePropagationForeground
	orphan     = metav1.DeletePropagationOrphan

	owners    = "{.metadata.ownerReferences[*].name}"
	collector = "generic-garbage-collector"
	widgets   = "/apis/example.com/v1/namespaces/default/widgets"
	widgetCRD = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.example.com"
)

func garbageLab(t *testing.T) lab {
	l := smallLab(t, "garbage-collector")
	l.settle()
	return l
}

// ownedBy returns the metadata field that names the objects at these paths.
func (l lab) ownedBy(paths ...string) string {
	var refs []string
	for _, owner := range paths {
		of := strings.Split(l.get(owner, "{.apiVersion},{.kind},{.metadata.uid}"), ",")
		refs = append(refs, fmt.Sprintf("{apiVersion: %s, kind: %s, uid: %s, name: %s, blockOwnerDeletion: true}", of[0], of[1], of[2], path.Base(owner)))
	}
	return "ownerReferences: [" + strings.Join(refs, ", ") + "]"
}

// note creates a ConfigMap, and returns its path.
func (l lab) note(name string, owners ...string) string {
	l.t.Helper()
	l.apply(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, %s}}", name, l.ownedBy(owners...)))
	return configMaps + "/" + name
}

func (l lab) widget(name string, owners ...string) string {
	l.t.Helper()
	l.apply(fmt.Sprintf("{apiVersion: example.com/v1, kind: Widget, metadata: {name: %s, %s}}", name, l.ownedBy(owners...)))
	return widgets + "/" + name
}

// defineWidgets stores v1, and prefers v2.
func (l lab) defineWidgets() {
	l.t.Helper()
	l.apply(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
		spec: {group: example.com, scope: Namespaced, names: {plural: widgets, kind: Widget}, versions: [
			{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}},
			{name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}]}}`)
}

func TestDeletionCascadesAcrossKinds(t *testing.T) {
	l := garbageLab(t)
	l.defineWidgets()
	top := l.note("top")
	l.note("bottom", l.widget("middle", top))
	l.note("bystander")
	l.delete(top, background)
	l.await(configMaps, names, "bystander")
	l.expect(widgets, names, "")
}

func TestObjectStaysWhileOneOwnerLives(t *testing.T) {
	l := garbageLab(t)
	a, b := l.note("a"), l.note("b")
	child := l.note("child", a, b)
	l.delete(a, foreground)
	l.await(a, owners, gone)
	l.expect(child, owners, "b")
	l.delete(b, background)
	l.await(child, owners, gone)
}

func TestForegroundWaitsForTheDeepestDependent(t *testing.T) {
	l := garbageLab(t)
	top := l.note("top")
	bottom := l.note("bottom", l.note("middle", top))
	l.patch(bottom, "metadata: {finalizers: [example.com/hold]}")
	l.settle()
	l.delete(top, foreground)
	l.settle()
	l.expect(configMaps, "{.items[*].metadata.finalizers[*]}", "foregroundDeletion foregroundDeletion example.com/hold")
	l.patch(bottom, "metadata: {finalizers: null}")
	l.await(configMaps, names, "")
}

func TestRingOfOwnersIsDeleted(t *testing.T) {
	l := garbageLab(t)
	a := l.note("a")
	l.patch(a, "metadata: {"+l.ownedBy(l.note("c", l.note("b", a)))+"}")
	l.settle()
	l.delete(a, foreground)
	l.await(configMaps, names, "")
}

func TestOwnerInTheWrongPlace(t *testing.T) {
	l := garbageLab(t)
	l.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: far, namespace: kube-public}}")
	far := "/api/v1/namespaces/kube-public/configmaps/far"
	l.settle()
	l.note("child", far)
	l.apply("{apiVersion: v1, kind: Namespace, metadata: {name: wide, " + l.ownedBy(far) + "}}")
	l.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: odd, ownerReferences: [{apiVersion: x/v1, kind: Unknown, name: a, uid: b}]}}")
	l.await(events+"?fieldSelector=reason=OwnerRefInvalidNamespace", "{.items[*].involvedObject.name}", "child wide")
	l.delete(far, background)
	l.settle()
	l.expect(configMaps, names, "odd")
	l.expect("/api/v1/namespaces/wide", "{.status.phase}", "Active")
}

func TestOwnerOfTheSameNameIsAnotherOwner(t *testing.T) {
	l := garbageLab(t)
	owner := l.note("owner")
	reference := l.ownedBy(owner)
	l.delete(owner, background)
	l.note("owner")
	l.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: child, " + reference + "}}")
	l.await(configMaps, names, "owner")
}

func TestStaleCacheDeletesNothing(t *testing.T) {
	t.Parallel()
	const secret = "/api/v1/namespaces/default/secrets/owner"
	for name, stage := range map[string]func(lab) *sim.ActiveFault{
		"it lacks the owner": func(l lab) *sim.ActiveFault {
			stale := l.freezeCache("secrets")
			l.apply("{apiVersion: v1, kind: Secret, metadata: {name: owner}}")
			l.note("child", secret)
			l.awaitRequests(sim.Match{Verb: "get", Resource: "secrets", User: account + collector}, 1)
			return stale
		},
		"it lacks the dependent's new owner": func(l lab) *sim.ActiveFault {
			l.apply("{apiVersion: v1, kind: Secret, metadata: {name: owner}}")
			child := l.note("child", secret)
			l.settle()
			stale := l.freezeCache("configmaps")
			l.patch(child, "metadata: {"+l.ownedBy("/api/v1/namespaces/default")+"}")
			l.delete(secret, background)
			l.awaitRequests(sim.Match{Verb: "delete", Resource: "configmaps", User: account + collector}, 1)
			return stale
		},
		"it lacks the dependent that is to be orphaned": func(l lab) *sim.ActiveFault {
			stale := l.freezeCache("configmaps")
			l.apply("{apiVersion: v1, kind: Secret, metadata: {name: owner}}")
			l.note("child", secret)
			l.delete(secret, orphan)
			l.await(secret, owners, gone)
			return stale
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := garbageLab(t)
			stage(l).Remove()
			l.settle()
			l.expect(configMaps, names, "child")
		})
	}
}

func TestOrphansAreNotTakenBack(t *testing.T) {
	l := smallLab(t, "garbage-collector", "replicaset")
	l.apply(workload("ReplicaSet", "web", "replicas: 2"))
	l.settle()
	before := l.get(pods, names)
	// The controller sees its Pods set free, and not that the ReplicaSet is going.
	stale := l.freezeCache("replicasets")
	l.delete(replicaSets+"/web", orphan)
	for name := range strings.FieldsSeq(before) {
		l.patch(pods+"/"+name, "metadata: {ownerReferences: null}")
	}
	l.awaitRequests(sim.Match{Verb: "get", Resource: "replicasets", User: account + "replicaset-controller"}, 2)
	stale.Remove()
	l.settle()
	l.expect(pods, names+" {.items[*].metadata.ownerReferences}", before)
}

func TestDependentsOutliveAVersionButNotTheirKind(t *testing.T) {
	l := garbageLab(t)
	l.defineWidgets()
	l.settle()
	// The collector goes on asking for v2, and gets a 404 that says nothing of the owner.
	stale := l.freezeCache("customresourcedefinitions")
	l.patch(widgetCRD, "spec: {versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}")
	child := l.note("child", l.widget("owner"))
	l.awaitRequests(sim.Match{Verb: "get", Resource: "customresourcedefinitions", User: account + collector}, 1)
	stale.Remove()
	l.settle()
	l.expect(child, owners, "owner")

	l.delete(widgetCRD, background)
	l.await(child, owners, gone)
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
			l := garbageLab(t)
			l.defineWidgets()
			bundle := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
			l.patch(widgetCRD, fmt.Sprintf("spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %s}}}}",
				server.URL, base64.StdEncoding.EncodeToString(bundle)))
			widget := l.widget("unreadable")
			for n := range 20 { // more than there are workers
				l.note(fmt.Sprint("held-", n), widget)
			}
			held := l.get(configMaps, names)

			for _, policy := range []metav1.DeletionPropagation{background, foreground, orphan} {
				owner := l.note("owner-" + strings.ToLower(string(policy)))
				l.note("child-"+strings.ToLower(string(policy)), owner)
				l.delete(owner, policy)
			}
			l.await(configMaps, names, held+" child-orphan")

			l.patch(widgetCRD, "spec: {conversion: {strategy: None, webhook: null}}")
			l.delete(widget, background)
			l.await(configMaps, names, "child-orphan")
		})
	}
}
