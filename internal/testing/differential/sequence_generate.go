package main

import (
	_ "embed"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

//go:embed subjects.yaml
var subjectsFile []byte

// A subject is a kind that sequences are about. subjects.yaml explains the fields.
type subject struct {
	Forms        []form            `json:"forms"`
	Subresources []string          `json:"subresources"`
	Actions      map[string]object `json:"actions"`
	Definition   object            `json:"definition"`
}

type form struct {
	Collection string          `json:"collection"`
	Object     object          `json:"object"`
	Fields     map[string]pool `json:"fields"`
}

type pool struct {
	Values []any `json:"values"`
	Items  []any `json:"items"`
}

func readSubjects() ([]subject, error) {
	var file struct {
		Subjects []subject `json:"subjects"`
	}
	data, err := yaml.YAMLToJSON(subjectsFile)
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	return file.Subjects, err
}

// oddMetadata is what a careless or an old client sends. It is rare, since most of it is refused.
var oddMetadata = []edit{
	{"metadata/resourceVersion": currentVersion}, {"metadata/resourceVersion": firstVersion}, {"metadata/resourceVersion": nil},
	{"metadata/resourceVersion": "0"}, {"metadata/uid": currentUID}, {"metadata/uid": "other"}, {"metadata/uid": nil},
	{"metadata/managedFields": nil}, {"metadata/managedFields": []any{}}, {"metadata/managedFields": []any{object{}}},
	{"metadata/generation": int64(7)}, {"metadata/creationTimestamp": "2020-01-01T00:00:00Z"},
	{"metadata/deletionTimestamp": "2020-01-01T00:00:00Z"}, {"metadata/deletionTimestamp": nil},
	{"metadata/deletionGracePeriodSeconds": int64(5)}, {"metadata/namespace": "other"}, {"metadata/name": "other"},
}

// A stepMaker makes up the steps of one sequence.
type stepMaker struct {
	*rand.Rand
	subject subject
}

func (m stepMaker) chance(percent int) bool { return m.IntN(100) < percent }

func (m stepMaker) oneOf(choices ...string) string { return pick(m, choices) }

func (m stepMaker) sequence() *sequence {
	watched := pick(m, m.subject.Forms)
	s := &sequence{Collection: watched.Collection, Object: watched.Object, Definition: m.subject.Definition}
	s.Steps = append(s.Steps, m.step(m.oneOf("create", "apply"), ""))
	for range 6 + m.IntN(14) {
		verb := m.oneOf("apply", "apply", "apply", "apply", "apply", "update", "update", "replace", "merge", "merge",
			"strategic", "strategic", "json", "json", "delete", "create", "other")
		subresource := ""
		if len(m.subject.Subresources) > 0 && verb != "create" && verb != "delete" && m.chance(35) {
			subresource = pick(m, m.subject.Subresources)
		}
		s.Steps = append(s.Steps, m.step(verb, subresource))
	}
	return s
}

func (m stepMaker) step(verb, subresource string) step {
	f := pick(m, m.subject.Forms)
	item := f.Collection + "/" + objectName
	s := step{Verb: strings.TrimSpace(verb + " " + subresource), Method: http.MethodPatch, Path: strings.TrimSuffix(item+"/"+subresource, "/")}
	if subresource == "scale" {
		f = form{Object: object{"apiVersion": "autoscaling/v1", "kind": "Scale"}, Fields: map[string]pool{"spec/replicas": {Values: []any{int64(0), int64(1), int64(4)}}}}
	}
	query := url.Values{"fieldManager": {m.oneOf("ann", "ann", "bob", "bob", "cy", "kubectl")}}
	changes := m.edit(f, subresource)
	switch verb {
	case "create":
		s.Method, s.Path, s.Body = http.MethodPost, f.Collection, edited(named(f.Object), changes)
	case "replace":
		s.Method, s.Body = http.MethodPut, edited(named(f.Object), changes)
	case "update":
		s.Method, s.Body, s.Edit = http.MethodPut, named(f.Object), changes
	case "apply":
		s.Type, s.Body = types.ApplyYAMLPatchType, m.intent(f, changes)
		query.Set("force", fmt.Sprint(m.chance(35)))
	case "merge":
		s.Type, s.Body = types.MergePatchType, nested(changes)
	case "strategic":
		s.Type, s.Body = types.StrategicMergePatchType, nested(m.withDirectives(changes))
	case "json":
		s.Type, s.Body = types.JSONPatchType, m.operations(changes)
	case "delete":
		s.Method, s.Body, query = http.MethodDelete, m.deleteOptions(), url.Values{}
		if m.chance(20) {
			s.Verb, s.Path = "deletecollection", f.Collection
			query.Set("fieldSelector", "metadata.name="+objectName)
		}
		s.Path += "?" + query.Encode()
		return s
	default:
		s.Verb, s.Method = strings.TrimSpace("get "+subresource), http.MethodGet
		if len(m.subject.Actions) > 0 {
			action := pick(m, slices.Sorted(maps.Keys(m.subject.Actions)))
			s.Verb, s.Method, s.Path, s.Body = action, http.MethodPost, item+"/"+action, named(m.subject.Actions[action])
		}
	}
	if m.chance(5) {
		query.Set("dryRun", "All")
	}
	if m.chance(5) {
		query.Set("fieldValidation", m.oneOf("Strict", "Ignore"))
	}
	s.Path += "?" + query.Encode()
	return s
}

func named(obj object) object { return edited(obj, edit{"metadata/name": objectName}) }

// edit sets or removes a few fields, mostly those that the route is for.
func (m stepMaker) edit(f form, subresource string) edit {
	changes, paths := edit{}, slices.Sorted(maps.Keys(f.Fields))
	for range m.IntN(5) {
		path := pick(m, paths)
		for tries := 0; tries < 3 && strings.HasPrefix(path, "status/") != (subresource == "status"); tries++ {
			path = pick(m, paths)
		}
		if changes[path] = m.value(f.Fields[path]); m.chance(15) {
			changes[path] = nil
		}
	}
	if m.chance(10) {
		maps.Copy(changes, pick(m, oddMetadata))
	}
	return changes
}

func (m stepMaker) value(p pool) any {
	if p.Items == nil {
		return pick(m, p.Values)
	}
	list := []any{}
	for _, i := range m.Perm(len(p.Items))[:min(len(p.Items), pick(m, []int{0, 1, 1, 1, 2, 2}))] {
		list = append(list, p.Items[i])
	}
	if len(list) > 0 && m.chance(4) {
		list = append(list, list[0])
	}
	return list
}

// intent is the body of an apply: a whole object, or only some fields, at times with nulls spelled out.
func (m stepMaker) intent(f form, changes edit) object {
	if m.chance(60) {
		return edited(named(f.Object), changes)
	}
	identity := edit{"apiVersion": f.Object["apiVersion"], "kind": f.Object["kind"], "metadata/name": objectName}
	maps.Copy(identity, changes)
	return nested(identity)
}

// nested spells an edit as a merge patch, which keeps its nulls.
func nested(changes edit) object {
	patch := object{}
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		at, steps := patch, strings.Split(path, "/")
		for _, name := range steps[:len(steps)-1] {
			inner, _ := at[name].(object)
			copied := object{} // The values of the pools are shared.
			maps.Copy(copied, inner)
			at[name], at = copied, copied
		}
		at[strings.ReplaceAll(steps[len(steps)-1], "~", "/")] = changes[path]
	}
	return patch
}

// withDirectives adds what only a strategic merge patch can say.
func (m stepMaker) withDirectives(changes edit) edit {
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		list, _ := changes[path].([]any)
		if len(list) == 0 || m.chance(50) {
			continue
		}
		cut := strings.LastIndex(path, "/") + 1
		switch first, isObject := list[0].(object); {
		case m.chance(30):
			changes[path[:cut]+"$setElementOrder~"+path[cut:]] = list
		case !isObject:
			delete(changes, path)
			changes[path[:cut]+"$deleteFromPrimitiveList~"+path[cut:]] = list
		case m.chance(50):
			changes[path] = append(slices.Clone(list), object{"$patch": "replace"})
		default:
			changes[path] = append([]any{edited(first, edit{"$patch": "delete"})}, list[1:]...)
		}
	}
	return changes
}

// operations spells an edit as a JSON patch, whose paths may well not exist.
func (m stepMaker) operations(changes edit) []any {
	operations := []any{}
	for _, path := range slices.Sorted(maps.Keys(changes)) {
		operation := object{"op": m.oneOf("add", "add", "add", "add", "replace", "test"), "path": "/" + path, "value": changes[path]}
		switch list, _ := changes[path].([]any); {
		case changes[path] == nil:
			operation = object{"op": "remove", "path": "/" + path}
		case len(list) > 0 && m.chance(40):
			operation = object{"op": m.oneOf("add", "add", "remove"), "path": "/" + path + m.oneOf("/-", "/0"), "value": list[0]}
		}
		operations = append(operations, operation)
	}
	return operations
}

func (m stepMaker) deleteOptions() object {
	options := object{}
	for range m.IntN(3) {
		options = edited(options, pick(m, []edit{
			{"propagationPolicy": "Background"}, {"propagationPolicy": "Foreground"}, {"propagationPolicy": "Orphan"},
			{"orphanDependents": true}, {"orphanDependents": false}, {"dryRun": []any{"All"}},
			{"gracePeriodSeconds": int64(0)}, {"gracePeriodSeconds": int64(10)}, {"gracePeriodSeconds": int64(-1)},
			{"preconditions/uid": m.oneOf(currentUID, "other")}, {"preconditions/resourceVersion": m.oneOf(currentVersion, firstVersion)},
		}))
	}
	return options
}
