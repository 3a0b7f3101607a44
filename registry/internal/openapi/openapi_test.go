package openapi_test

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/kube-openapi/pkg/util/proto"
	"sigs.k8s.io/yaml"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

const crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

// TestV2TellsHowListsMerge reads the document as Argo CD does, to predict an apply.
func TestV2TellsHowListsMerge(t *testing.T) {
	s := apitest.New(t, registry.Config{})
	s.Create(crds, `{metadata: {name: widgets.example.com}, spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {
		spec: {type: object, properties: {size: {type: integer, default: 1}, tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}}}}}}}]}}`)
	document, err := s.Client.Discovery().OpenAPISchema()
	if err != nil {
		t.Fatal(err)
	}
	models, err := proto.NewOpenAPIData(document)
	if err != nil {
		t.Fatal(err)
	}
	parser, err := managedfields.NewGVKParser(models, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ apiVersion, kind, object, field string }{
		{"apps/v1", "Deployment", "spec: {template: {spec: {containers: [{name: a, resources: {limits: {cpu: 1}}}]}}}",
			`.spec.template.spec.containers[name="a"].resources.limits.cpu`},
		{"v1", "Service", "spec: {ports: [{port: 80, protocol: TCP, targetPort: 8080}]}", `.spec.ports[port=80,protocol="TCP"].targetPort`},
		{"example.com/v1", "Widget", "spec: {tags: [a]}", `.spec.tags[="a"]`},
	} {
		var object any
		if err := yaml.Unmarshal([]byte(c.object), &object); err != nil {
			t.Fatal(err)
		}
		value, err := parser.Type(schema.FromAPIVersionAndKind(c.apiVersion, c.kind)).FromUnstructured(object)
		if err != nil {
			t.Fatalf("%s: %v", c.kind, err)
		}
		if fields, err := value.ToFieldSet(); err != nil || !slices.Contains(strings.Fields(fields.String()), c.field) {
			t.Errorf("a %s has the fields %v, %v; want %s", c.kind, fields, err, c.field)
		}
	}

	tag := s.Expect("GET /openapi/v2", "", 200, "com.example.v1.Widget", "!#/components/", `!"default":1`).Header.Get("ETag")
	if got := s.Do("GET", "/openapi/v2", "", "If-None-Match", tag).Code; got != 304 {
		t.Errorf("a client that has the document got %d", got)
	}
	if got := s.Do("GET", "/openapi/v2", "", "Accept", "text/html").Code; got != 406 {
		t.Errorf("a client that wants HTML got %d", got)
	}
	s.Expect("DELETE "+crds+"/widgets.example.com", "", 200)
	s.Await("GET /openapi/v2", 200, "!com.example.v1.Widget")
}
