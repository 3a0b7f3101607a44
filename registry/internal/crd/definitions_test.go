package crd_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"

	apiextensionsv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

const (
	crds       = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	widgetsCRD = crds + "/widgets.example.com"
	widgets    = "/apis/example.com/v1/namespaces/default/widgets"
	widgetsV2  = "/apis/example.com/v2/namespaces/default/widgets"
	sized      = "properties: {size: {type: integer}}"
)

// version returns an entry of spec.versions, given the schema of an object's spec and any more fields of the entry.
func version(name, spec, more string) string {
	return fmt.Sprintf(`{name: %s, served: true, storage: %t, schema: {openAPIV3Schema: {type: object, properties: {
		spec: {type: object, %s}, status: {type: object, properties: {size: {type: integer}, selector: {type: string}}}}}}, %s}`,
		name, name == "v1", spec, more)
}

func definition(plural, names string, versions ...string) string {
	return fmt.Sprintf(`{metadata: {name: %s.example.com}, spec: {group: example.com, scope: Namespaced, names: {plural: %[1]s, %s}, versions: [%s]}}`,
		plural, names, strings.Join(versions, ","))
}

// start returns a server that has Widgets in the given versions.
func start(t *testing.T, versions ...string) *apitest.Server {
	t.Helper()
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	s.Expect("POST "+crds, definition("widgets", "kind: Widget, shortNames: [w]", versions...), 201)
	return s
}

func redefine(s *apitest.Server, versions ...string) {
	s.Expect("MERGE "+widgetsCRD, "spec: {versions: ["+strings.Join(versions, ",")+"]}", 200)
}

func widget(name, spec string) string {
	return fmt.Sprintf("{apiVersion: example.com/v1, kind: Widget, metadata: {name: %s}, spec: {%s}}", name, spec)
}

func inV2(manifest string) string { return strings.Replace(manifest, "/v1", "/v2", 1) }

func TestACRDIsUsableWhenItsCreateReturns(t *testing.T) {
	s := start(t, version("v1", sized, ""))
	s.Expect("POST "+widgets, widget("a", "size: 1"), 201)
	s.Expect("GET /apis/example.com/v1", "", 200, `"name":"widgets"`, `"shortNames":["w"]`)
	s.Expect("GET /openapi/v3/apis/example.com/v1", "", 200, "com.example.v1.Widget")
	s.Expect("GET "+widgetsCRD, "", 200, "InitialNamesAccepted", "NoConflicts", `"storedVersions":["v1"]`)

	s.Expect("POST "+crds+"?dryRun=All", definition("gadgets", "kind: Gadget", version("v1", sized, "")), 201)
	s.Expect("GET /apis/example.com/v1/gadgets", "", 404)
}

func TestInvalidDefinitions(t *testing.T) {
	s := start(t, version("v1", sized, ""))
	for spec, want := range map[string]string{
		"properties: {size: {}}":                          "must not be empty for specified object fields",
		"properties: {size: {type: integer, default: x}}": "must be of type integer",
		"x-kubernetes-validations: [{rule: self.nope}]":   "undefined field 'nope'",
	} {
		s.Expect("POST "+crds, definition("gadgets", "kind: Gadget", version("v1", spec, "")), 422, want)
	}
	s.Expect("POST "+crds, definition("gadgets", "kind: Gadget"), 422, "exactly one version marked as storage")
	s.Expect("MERGE "+widgetsCRD, "spec: {scope: Cluster}", 422, "immutable")
}

func TestANameGoesToOneCRDAtATime(t *testing.T) {
	s := start(t, version("v1", sized, ""))
	s.Expect("POST "+crds, definition("gadgets", "kind: Gadget, shortNames: [w]", version("v1", sized, "")), 201)
	s.Expect("GET "+crds+"/gadgets.example.com", "", 200, "ShortNamesConflict", `\"w\" is already in use`, "NotAccepted")
	s.Expect("GET /apis/example.com/v1/gadgets", "", 404)

	s.Expect("MERGE "+widgetsCRD, "spec: {names: {shortNames: null}}", 200)
	s.Expect("GET /apis/example.com/v1/gadgets", "", 200)

	s.Expect("MERGE "+widgetsCRD, "spec: {names: {shortNames: [w]}}", 200)
	s.Expect("GET "+widgetsCRD, "", 200, "ShortNamesConflict", "InitialNamesAccepted")
	s.Expect("GET "+widgets, "", 200)
}

func TestOfRivalCRDsOneGetsTheKind(t *testing.T) {
	s := start(t, version("v1", sized, ""))
	var rivals sync.WaitGroup
	for i := range 8 {
		manifest := definition(fmt.Sprint("rivals", i), "kind: Rival", version("v1", sized, ""))
		rivals.Go(func() { s.Do("POST", crds, manifest, "Content-Type", "application/yaml") })
	}
	rivals.Wait()
	list := s.Expect("GET "+crds, "", 200).Body
	if established, refused := strings.Count(list, "InitialNamesAccepted"), strings.Count(list, `"NotAccepted"`); established != 2 || refused != 7 {
		t.Errorf("beside Widget, %d are established and %d refused", established-1, refused)
	}
}

func TestConditionsOfUnusualCRDs(t *testing.T) {
	s := start(t, version("v1", sized, ""))
	gadgets := definition("gadgets", "kind: Gadget", version("v1", sized, ""))
	reserved := strings.ReplaceAll(gadgets, "example.com", "x.k8s.io")
	s.Expect("POST "+crds, reserved, 422, "api-approved.kubernetes.io")
	s.Expect("POST "+crds, strings.Replace(reserved, "metadata: {", "metadata: {annotations: {api-approved.kubernetes.io: unapproved}, ", 1), 201)
	s.Expect("GET "+crds+"/gadgets.x.k8s.io", "", 200, "UnapprovedAnnotation")

	s.Expect("POST "+crds, strings.Replace(gadgets, "scope:", conversion(`{url: "https://127.0.0.1:1", caBundle: bm8=}`)+", scope:", 1), 201)
	s.Expect("GET "+crds+"/gadgets.example.com", "", 200, "InvalidCABundle")
	s.Expect("DELETE "+crds+"/gadgets.example.com", "", 200)
	s.Await("GET "+crds+"/gadgets.example.com", 404)
}

func TestDeletionWaitsForTheObjects(t *testing.T) {
	s := start(t, version("v1", sized, ""))
	s.Expect("POST "+widgets, widget("plain", ""), 201)
	s.Expect("POST "+widgets, widget("held, finalizers: [example.com/hold]", ""), 201)
	s.Expect("DELETE "+widgetsCRD, "", 200)
	s.Await("GET "+widgetsCRD, 200, "InstanceDeletionInProgress")
	s.Await("GET "+widgets, 200, "!plain", "deletionTimestamp")
	s.Expect("POST "+widgets, widget("late", ""), 403, "terminating")

	s.Expect("MERGE "+widgets+"/held", "metadata: {finalizers: null}", 200)
	s.Await("GET "+widgetsCRD, 404)
	s.Expect("GET "+widgets, "", 404)
	s.Expect("POST "+crds, definition("widgets", "kind: Widget", version("v1", sized, "")), 201)
	s.Expect("GET "+widgets, "", 200, `"items":[]`)
}

func TestDeletionReachesAVersionThatIsNotServed(t *testing.T) {
	s := start(t, version("v1", sized, ""))
	s.Expect("POST "+widgets, widget("a", ""), 201)
	s.Expect("JSONPATCH "+widgetsCRD, "[{op: replace, path: /spec/versions/0/served, value: false}]", 200)
	s.Expect("DELETE "+widgetsCRD, "", 200)
	s.Await("GET "+widgetsCRD, 404)
	if value := stored(t, s); value != "" {
		t.Errorf("etcd still has %s", value)
	}
}

func TestACRDCannotClaimTheKeysOfCRDs(t *testing.T) {
	s := start(t, version("v1", sized, ""))
	impostor := definition("customresourcedefinitions", "kind: Impostor", version("v1", sized, ""))
	impostor = strings.Replace(strings.ReplaceAll(impostor, "example.com", "apiextensions.k8s.io"),
		"metadata: {", "metadata: {annotations: {api-approved.kubernetes.io: unapproved}, ", 1)
	const path = crds + "/customresourcedefinitions.apiextensions.k8s.io"
	s.Expect("POST "+crds, impostor, 201)
	s.Expect("DELETE "+path, "", 200)
	s.Await("GET "+path, 404)
	s.Expect("GET "+widgetsCRD, "", 200, "!deletionTimestamp")
}

// A real cluster stores CRDs as v1beta1, and one made long ago may have no schema at all.
func TestCRDsAsARealClusterStoresThem(t *testing.T) {
	t.Parallel()
	old := &apiextensionsv1beta1.CustomResourceDefinition{}
	if err := yaml.UnmarshalStrict([]byte(`{apiVersion: apiextensions.k8s.io/v1beta1, kind: CustomResourceDefinition,
		metadata: {name: widgets.example.com, uid: u}, spec: {group: example.com, version: v1, names: {kind: Widget, plural: widgets}}}`), old); err != nil {
		t.Fatal(err)
	}
	asJSON, _ := json.Marshal(old)
	message, _ := old.Marshal()
	envelope, _ := (&runtime.Unknown{TypeMeta: runtime.TypeMeta{APIVersion: old.APIVersion, Kind: old.Kind}, Raw: message}).Marshal()
	for encoding, value := range map[string]string{"JSON": string(asJSON), "protobuf": "k8s\x00" + string(envelope)} {
		t.Run(encoding, func(t *testing.T) {
			s := apitest.New(t, registry.Config{})
			if _, err := s.Etcd.Put(t.Context(), "/registry/apiextensions.k8s.io/customresourcedefinitions/"+old.Name, value); err != nil {
				t.Fatal(err)
			}
			s.Await("GET "+widgets, 200)
			s.Expect("GET "+widgetsCRD, "", 200, `"apiVersion":"apiextensions.k8s.io/v1"`, `"preserveUnknownFields":true`)
			s.Expect("POST "+widgets, widget("a", "any: [thing]"), 201, `"any":["thing"]`)
			s.Expect("APPLY "+widgets+"/a?fieldManager=m", widget("a", "more: 1"), 200, `"any":["thing"],"more":1`)
		})
	}
}

func TestOtherServersLearnOfACRD(t *testing.T) {
	first := start(t, version("v1", sized, ""))
	second := apitest.New(t, registry.Config{Etcd: first.Etcd})
	second.Expect("POST "+widgets, widget("a", ""), 201)
	first.Expect("DELETE "+widgetsCRD, "", 200)
	second.Await("GET "+widgets, 404)
}

// stored returns what etcd holds for the Widget a.
func stored(t *testing.T, s *apitest.Server) string {
	t.Helper()
	answer, err := s.Etcd.Get(t.Context(), "/registry/example.com/widgets/default/a")
	if err != nil {
		t.Fatal(err)
	}
	if len(answer.Kvs) == 0 {
		return ""
	}
	return string(answer.Kvs[0].Value)
}

func revisionOf(t *testing.T, r apitest.Response) string {
	t.Helper()
	var object metav1.PartialObjectMetadata
	if err := json.Unmarshal([]byte(r.Body), &object); err != nil {
		t.Fatal(err)
	}
	return object.ResourceVersion
}
