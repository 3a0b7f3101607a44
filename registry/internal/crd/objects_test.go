package crd_test

import (
	"strings"
	"testing"
)

func TestPruningAndDefaults(t *testing.T) {
	s := start(t, version("v1", `properties: {size: {type: integer}, colour: {type: string, default: red},
		note: {type: string, nullable: true}, free: {type: object, x-kubernetes-preserve-unknown-fields: true},
		template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}}`, ""))
	s.Expect("POST "+widgets, widget("a, odd: 1", "extra: 1, size: null, colour: null, note: null, free: {any: 1}"), 201,
		`"spec":{"colour":"red","free":{"any":1},"note":null}`, `unknown field \"spec.extra\"`, `unknown field \"metadata.odd\"`)
	s.Expect("POST "+widgets+"?fieldValidation=Strict", widget("b", "extra: 1"), 400, "spec.extra")
	s.Expect("MERGE "+widgets+"/a", "spec: {extra: 1, colour: null}", 200, `!"extra"`, `"colour":"red"`)
	s.Expect("POST "+widgets, widget("b", "template: {metadata: {name: x}}"), 422, "spec.template.kind")
}

func TestBodiesThatAreNoWidget(t *testing.T) {
	s := start(t, version("v1", sized, ""))
	s.Expect("POST "+widgets, inV2(widget("a", "")), 400, "does not match the expected API version")
	s.Expect("POST "+widgets, strings.Replace(widget("a", ""), "Widget", "Gadget", 1), 422, "must be Widget")
	s.Expect("POST "+widgets, "metadata: {name: a}", 400, "'Kind' is missing")
	s.Expect("POST "+widgets, widget("a, labels: [x]", ""), 400)
	s.Expect("POST "+widgets, widget("A", ""), 422, "metadata.name")
	s.Expect("POST "+widgets, "[]", 400)
	s.Expect("POST "+widgets, "{apiVersion: example.com/v1, kind: Widget}", 422, "name or generateName is required")
	twice := s.Do("POST", widgets+"?fieldValidation=Strict", "apiVersion: example.com/v1\nkind: Widget\nkind: Widget\n", "Content-Type", "application/yaml")
	if twice.Code != 400 || !strings.Contains(twice.Body, "already set") {
		t.Errorf("with a key given twice: %d %s", twice.Code, twice.Body)
	}
}

func TestANewDefaultShowsWithoutAWrite(t *testing.T) {
	s := start(t, version("v1", sized, ""))
	created := s.Expect("POST "+widgets, widget("a", ""), 201)
	s.Expect("GET "+widgets, "", 200, `"spec":{}`)
	redefine(s, version("v1", "properties: {size: {type: integer, default: 7}}", ""))
	s.Expect("GET "+widgets, "", 200, `"spec":{"size":7}`, `"resourceVersion":"`+revisionOf(t, created)+`"`)
	if value := stored(t, s); strings.Contains(value, `"size"`) {
		t.Errorf("etcd has %s", value)
	}
}

func TestLargeIntegersSurvive(t *testing.T) {
	const size = `"size":9007199254740993` // One more than a float64 can count to.
	s := start(t, version("v1", sized, ""), version("v2", sized, ""))
	s.Expect("POST "+widgets, widget("a", "size: 9007199254740993"), 201, size)
	s.Expect("MERGE "+widgetsV2+"/a", "metadata: {labels: {a: b}}", 200, size)
	s.Expect("JSONPATCH "+widgets+"/a", "[{op: remove, path: /metadata/labels}]", 200, size)
	s.Expect("APPLY "+widgetsV2+"/b?fieldManager=m", inV2(widget("b", "size: 9007199254740993")), 201, size)
	s.Expect("GET "+widgets+"/b", "", 200, size)
}

func TestRulesRatchet(t *testing.T) {
	s := start(t, version("v1", "properties: {size: {type: integer}, name: {type: string}, note: {type: string}}", ""))
	s.Expect("POST "+widgets, widget("a", "size: 50, name: long"), 201)
	redefine(s, version("v1", `properties: {note: {type: string}, name: {type: string, maxLength: 2}, size: {type: integer,
		x-kubernetes-validations: [{rule: self <= 10, message: too large}, {rule: self >= oldSelf, message: cannot shrink}]}}`, ""))
	s.Expect("MERGE "+widgets+"/a", "spec: {note: the rest is unchanged}", 200)
	s.Expect("MERGE "+widgets+"/a", "spec: {size: 51}", 422, "too large")
	s.Expect("MERGE "+widgets+"/a", "spec: {size: 5}", 422, "cannot shrink")
	s.Expect("MERGE "+widgets+"/a", "spec: {name: longer}", 422, "spec.name")
	s.Expect("POST "+widgets, widget("b", "size: 50"), 422, "too large")
	s.Expect("MERGE "+widgets+"/a", "metadata: {finalizers: [not a name]}", 422, "metadata.finalizers")
}

func TestStatusAndScale(t *testing.T) {
	s := start(t, version("v1", sized,
		"subresources: {status: {}, scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size, labelSelectorPath: .status.selector}}"))
	const a = widgets + "/a"
	s.Expect("APPLY "+a+"?fieldManager=owner", widget("a", "size: 1}, status: {size: 9"), 201, `!status"`)
	s.Expect("MERGE "+a+"/status", "{metadata: {labels: {app: a}}, spec: {size: 8}, status: {size: 2, selector: app=a}}", 200,
		`"spec":{"size":1}`, `"generation":1`, `!"labels"`)
	s.Expect("MERGE "+a+"/status", "status: {size: many}", 422, "status.size")
	s.Expect("MERGE "+a, "{metadata: {generation: 9}, status: {size: 3}}", 200, `"size":2`, `"generation":1`)
	s.Expect("GET "+a+"/scale", "", 200, `"spec":{"replicas":1},"status":{"replicas":2,"selector":"app=a"}`)
	s.Expect("MERGE "+a+"/scale", "spec: {replicas: -1}", 422)
	s.Expect("MERGE "+a+"/scale?fieldManager=scaler", "spec: {replicas: 4}", 200)
	s.Expect("GET "+a, "", 200, `"spec":{"size":4}`, `"generation":2`)
	s.Expect("APPLY "+a+"?fieldManager=owner", widget("a", "size: 1"), 409, `conflict with \"scaler\"`)
}

func TestColumnsAndSelectableFields(t *testing.T) {
	s := start(t, version("v1", sized,
		"selectableFields: [{jsonPath: .spec.size}], additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size}]"))
	s.Expect("POST "+widgets, widget("small", "size: 1"), 201)
	s.Expect("POST "+widgets, widget("blank", ""), 201)
	s.Expect("GET "+widgets+"?fieldSelector=spec.size=1", "", 200, "small", "!blank")
	s.Expect("GET "+widgets+"?fieldSelector=spec.size=", "", 200, "!small", "blank")
	s.Expect("GET "+widgets+"?fieldSelector=spec.colour=red", "", 400, "field label not supported")
	table := s.Do("GET", widgets, "", "Accept", "application/json;as=Table;v=v1;g=meta.k8s.io").Body
	for _, want := range []string{`"name":"Size"`, `"cells":["small",1]`, `"cells":["blank",null]`} {
		if !strings.Contains(table, want) {
			t.Errorf("no %s in %s", want, table)
		}
	}
}

func TestApplyFollowsListTypes(t *testing.T) {
	s := start(t, version("v1", `properties: {whole: {type: array, items: {type: string}},
		tags: {type: array, x-kubernetes-list-type: set, items: {type: string}},
		ports: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name],
			items: {type: object, required: [name], properties: {name: {type: string}}}}}`, ""))
	const as = "APPLY " + widgets + "/a?fieldManager="
	s.Expect(as+"one", widget("a", "whole: [a], tags: [a], ports: [{name: a}]"), 201)
	s.Expect(as+"two", widget("a", "tags: [b], ports: [{name: b}]"), 200, `"ports":[{"name":"a"},{"name":"b"}],"tags":["a","b"]`)
	s.Expect(as+"two", widget("a", "whole: [b]"), 409, ".spec.whole")
	s.Expect(as+"one", widget("a", ""), 200, `"spec":{"ports":[{"name":"b"}],"tags":["b"]}`)
}
