package kinds_test

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/wait"
)

const dryRun = "?dryRun=All"

// sample asks everything about one sample, which has a namespace to itself.
func (in *interview) sample(s *sample) {
	in.topic = s.kind.GVK.Kind + "/" + s.name
	collection := root(s.kind) + "/" + s.kind.Resource
	if s.kind.Namespaced {
		namespace := s.kind.Singular + "-" + s.name
		in.mustWrite(http.MethodPost, "/api/v1/namespaces", object{"metadata": object{"name": namespace}})
		collection = root(s.kind) + "/namespaces/" + namespace + "/" + s.kind.Resource
	}
	item := collection + "/" + s.name
	creates, updates := s.sweep()

	defaults := additions(s.Object, in.mustWrite(http.MethodPost, collection+dryRun, s.Object))
	in.note("defaults", "%s", strings.Join(defaults, " "))
	for _, e := range creates {
		in.try("create "+e.String(), http.MethodPost, collection, e.on(s.Object), defaults)
	}
	in.note("put before create", "%d", in.send(http.MethodPut, item+dryRun, s.Object).code)

	live := in.mustWrite(http.MethodPost, collection, s.Object)
	if s.Settled != "" {
		live = in.await(item, s.Settled)
	}
	in.table("table", item)
	in.selectors(collection, s.name, live)
	if s.kind.Scale != nil {
		in.scale(item + "/scale")
	}
	live = edit{"metadata/managedFields": nil}.on(live)
	for _, e := range updates {
		in.try("update "+e.String(), http.MethodPut, item, e.on(live), nil)
	}
	for _, part := range slices.Sorted(maps.Keys(s.Parts)) {
		for _, e := range s.Parts[part] {
			in.try(part+" "+e.String(), http.MethodPut, item+"/"+part, e.on(live), nil)
		}
	}
	for i, status := range s.Statuses {
		question, current := fmt.Sprint("status ", i+1), decode[object](in.t, in.send(http.MethodGet, item, nil))
		if r := in.send(http.MethodPut, item+"/status", edit{"status": status}.on(current)); r.code != http.StatusOK {
			in.note(question, "%s", in.refusal(r))
		} else {
			in.table(question, item)
		}
	}
	deleted := in.send(http.MethodDelete, item, nil)
	in.note("delete", "%d %s", deleted.code, decode[metav1.TypeMeta](in.t, deleted).Kind)
}

func (in *interview) mustWrite(method, path string, body object) object {
	r := in.send(method, path, body)
	if r.code >= http.StatusMultipleChoices {
		in.t.Fatalf("%s: %s", in.topic, r.body)
	}
	return decode[object](in.t, r)
}

// await returns an object once it has a value at the path.
func (in *interview) await(item, path string) (live object) {
	must(in.t, wait.PollUntilContextTimeout(in.t.Context(), 10*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
		live = decode[object](in.t, in.send(http.MethodGet, item, nil))
		return leaves(live)[path] != "", nil
	}))
	return live
}

// try makes a dry run, and notes why it is refused, or else what the server adds beyond what is known.
func (in *interview) try(question, method, path string, body object, known []string) {
	r := in.send(method, path+dryRun, body)
	if r.code >= http.StatusMultipleChoices {
		in.note(question, "%s", in.refusal(r))
		return
	}
	added := slices.DeleteFunc(additions(body, decode[object](in.t, r)), func(a string) bool { return slices.Contains(known, a) })
	in.note(question, "%d %s", r.code, strings.Join(added, " "))
}

var (
	bookkeeping = regexp.MustCompile(`^metadata/(uid|resourceVersion|creationTimestamp|managedFields|namespace)`)
	arbitrary   = regexp.MustCompile(`(?i)(controller-uid|time|nodePort|clusterIP|clusterIPs/0)$`)
	age         = regexp.MustCompile(`^(\d+[smhdy])+$|^20\d\d-.*Z$|\(\w+ ago\)$`)
)

// additions returns the values that the server set, changed or dropped.
func additions(sent, got object) (found []string) {
	before, after := leaves(sent), leaves(got)
	for path, value := range after {
		// Whether a Go type spells out a null, or an empty status, differs from release to release.
		if value == before[path] || value == "null" || path == "status" || bookkeeping.MatchString(path) {
			continue
		}
		if arbitrary.MatchString(path) && value != `"None"` {
			value = "*"
		}
		found = append(found, path+"="+value)
	}
	for path, value := range before {
		if _, kept := after[path]; !kept && value != "{}" && !bookkeeping.MatchString(path) {
			found = append(found, "-"+path)
		}
	}
	slices.Sort(found)
	return found
}

func (in *interview) table(question, path string) {
	table := decode[metav1.Table](in.t, in.send(http.MethodGet, path, nil, "application/json;as=Table;v=v1;g=meta.k8s.io"))
	var cells []string
	for i, column := range table.ColumnDefinitions {
		cell := age.ReplaceAllString(fmt.Sprint(table.Rows[0].Cells[i]), "*")
		if strings.Contains(cell, "controller-uid") {
			cell = "*"
		}
		if column.Priority > 0 {
			column.Name += " (wide)"
		}
		cells = append(cells, column.Name+": "+cell)
	}
	in.note(question, "%s", strings.Join(cells, " | "))
}

// selectable are the fields to try in a selector beside those that the object has.
var selectable = strings.Fields(`metadata.namespace type source spec.nodeName spec.hostNetwork spec.unschedulable
	spec.serviceAccountName status.phase status.podIP status.nominatedNodeName status.replicas status.successful`)

// selectors notes which fields a list can select by, and whether the object's own value finds it.
func (in *interview) selectors(collection, name string, live object) {
	values := map[string]string{}
	for _, field := range selectable {
		values[field] = ""
	}
	for path, value := range leaves(live) {
		if strings.Count(path, "/") < 2 && path != "metadata/name" {
			values[strings.ReplaceAll(path, "/", ".")] = strings.Trim(value, `"`)
		}
	}
	var allowed []string
	for _, field := range slices.Sorted(maps.Keys(values)) {
		r := in.send(http.MethodGet, collection+"?fieldSelector="+url.QueryEscape("metadata.name="+name+","+field+"="+fields.EscapeValue(values[field])), nil)
		if r.code == http.StatusOK {
			allowed = append(allowed, fmt.Sprint(field, ":", len(decode[metav1.List](in.t, r).Items)))
		}
	}
	in.note("selectors", "%s", strings.Join(allowed, " "))
}

func (in *interview) scale(path string) {
	scale := decode[object](in.t, in.send(http.MethodGet, path, nil))
	in.note("scale", "%s %s", compact(scale["spec"]), compact(scale["status"]))
	in.table("scale table", path)
	for _, replicas := range []float64{-1, 7} {
		in.try(fmt.Sprint("scale to ", replicas), http.MethodPut, path, edit{"spec/replicas": replicas}.on(scale), nil)
	}
}
