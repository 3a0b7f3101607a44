package crd_test

import (
	"strings"
	"testing"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

const (
	allCRDs = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	gadgets = "/apis/example.com/v1/namespaces/default/gadgets"
)

func gadgetsWith(spec string) string {
	return `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: gadgets.example.com},
		spec: {group: example.com, scope: Namespaced, names: {kind: Gadget, plural: gadgets}, versions: [{name: v1, served: true, storage: true,
		schema: {openAPIV3Schema: {type: object, properties: {spec: ` + spec + `}}}}]}}`
}

func gadget(spec string) string {
	return `{apiVersion: example.com/v1, kind: Gadget, metadata: {generateName: g}, spec: ` + spec + `}`
}

func TestOnlyTheFormatsOfStringsAreChecked(t *testing.T) {
	s := apitest.New(t, registry.Config{})
	s.Expect("POST "+allCRDs, gadgetsWith(`{type: object, properties: {count: {type: integer, format: int32}, ratio: {type: number, format: float},
		size: {type: integer, format: uint8}, id: {type: string, format: uuid}, name: {type: string, format: k8s-short-name}}}`),
		201, `unrecognized format \"k8s-short-name\"`, `!unrecognized format \"uint8\"`)
	s.Create(gadgets, gadget("{count: 3000000000, ratio: 1.5e+100, name: NOT SHORT}"))
	s.Expect("POST "+gadgets, gadget("{id: nonsense}"), 422, "spec.id")
}

func TestLaterFunctionsServeOnlyRulesThatAreStoredAlready(t *testing.T) {
	s := apitest.New(t, registry.Config{})
	list := func(rule string) string {
		return gadgetsWith(`{type: array, maxItems: 5, items: {type: integer}, x-kubernetes-validations: [` + rule + `]}`)
	}
	const try = "POST " + allCRDs + "?dryRun=All"
	s.Expect(try, list(`{rule: "self.isSorted() || 'sort' == 'range'"}`), 201)
	for _, rule := range []string{"self.sort() == self", "self.sortBy(n, n) == self", "lists.range(2) == self", "self.slice(0, 1) == self"} {
		s.Expect(try, list(`{rule: "`+rule+`"}`), 422, "openAPIV3Schema.properties[spec].x-kubernetes-validations[0].rule")
	}
	s.Expect(try, list(`{rule: "true", messageExpression: "['a'].reverse()[0]"}`), 422, "[0].messageExpression")

	s.Create(allCRDs, list(`{rule: "self.min() > 100"}`))
	key := "/registry/apiextensions.k8s.io/customresourcedefinitions/gadgets.example.com"
	stored, err := s.Etcd.Get(t.Context(), key)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := s.Etcd.Put(t.Context(), key, strings.Replace(string(stored.Kvs[0].Value), "min()", "sort()[0]", 1)); err != nil {
		t.Fatal(err)
	}
	s.Expect("MERGE "+allCRDs+"/gadgets.example.com", "spec: {names: {shortNames: [gd]}}", 200, "sort()")
	s.Expect("POST "+gadgets, gadget("[200, 1]"), 422, "failed rule: self.sort()[0]")
}

func TestEachServedVersionHasAnAPIService(t *testing.T) {
	s := apitest.New(t, registry.Config{})
	const services = "/apis/apiregistration.k8s.io/v1/apiservices"
	s.Expect("GET "+services+"/v1.apps", "", 200, `"type":"Available","status":"True"`)
	s.Create(allCRDs, gadgetsWith("{type: object}"))
	s.Await("GET "+services+"/v1.example.com", 200, `"status":"True"`)
	s.Expect("DELETE "+allCRDs+"/gadgets.example.com", "", 200)
	s.Await("GET "+services+"/v1.example.com", 404)

	remote := `spec: {group: remote.example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: a, name: b}}}`
	s.Expect("POST "+services, "{metadata: {name: other}, "+remote, 422, "metadata.name")
	s.Expect("POST "+services, "{metadata: {name: v1.remote.example.com}, "+remote, 201, `"port":443`)
	s.Await("GET "+services+"/v1.remote.example.com", 200, `"status":"False"`, "NotSimulated")
}

func TestAFailedRuleNamesTheTypeThatItIsOn(t *testing.T) {
	s := start(t, version("v1", `x-kubernetes-validations: [{rule: "false", message: whole}, {rule: "false", message: above, fieldPath: .tags}],
		properties: {size: {type: integer, maximum: 0, x-kubernetes-validations: [{rule: "false", messageExpression: "'number'"}]},
		tags: {type: array, maxItems: 3, x-kubernetes-validations: [{rule: "false", message: list}],
			items: {type: string, x-kubernetes-validations: [{rule: "false"}]}}}`, ""))
	s.Expect("POST "+widgets, widget("a", "size: 1, tags: [a]"), 422, `spec: Invalid value: \"object\": whole`, `\"object\": above`,
		`\"integer\": number`, `Invalid value: 1: spec.size in body`, `\"array\": list`, `spec.tags[0]: Invalid value: \"string\": failed rule`)
}
