package main

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/json"
)

// These questions are about what else differs from kind to kind: columns, field selectors and discovery.

const asTable = "application/json;as=Table;v=v1;g=meta.k8s.io"

var age = regexp.MustCompile(`^(\d+[smhdy])+$|^20\d\d-.*Z$|\(\w+ ago\)$`)

// cells is the answer of a reply that holds a table with one row.
func (r reply) cells() answer {
	a := r.answer(nil)
	var table metav1.Table
	if json.Unmarshal(r.body, &table) != nil || len(table.Rows) != 1 || len(table.Rows[0].Cells) < len(table.ColumnDefinitions) {
		return a
	}
	a.Stored = nil
	for i, column := range table.ColumnDefinitions {
		cell := uid.ReplaceAllString(age.ReplaceAllString(fmt.Sprint(table.Rows[0].Cells[i]), "*"), "*")
		a.Stored = append(a.Stored, fmt.Sprintf("column %d, %s, wide %t=%s", i, column.Name, column.Priority > 0, cell))
	}
	slices.Sort(a.Stored)
	return a
}

// selectable are the fields to try in a selector beside those that the object has.
var selectable = strings.Fields(`metadata.namespace type source spec.nodeName spec.hostNetwork spec.unschedulable
	spec.serviceAccountName status.phase status.podIP status.nominatedNodeName status.replicas status.successful`)

// selectors finds which fields a list can select by, and whether the stored object's own value finds it.
func (s *session) selectors(ctx context.Context) (answer, error) {
	values := map[string]string{}
	for _, field := range selectable {
		values[field] = ""
	}
	for path, value := range leaves(s.stored) {
		if strings.Count(path, "/") < 2 && path != "metadata/name" {
			values[strings.ReplaceAll(path, "/", ".")] = strings.Trim(value, `"`)
		}
	}
	a := answer{Code: http.StatusOK}
	for _, field := range slices.Sorted(maps.Keys(values)) {
		selector := "metadata.name=" + s.name() + "," + field + "=" + fields.EscapeValue(values[field])
		got, err := s.send(ctx, request{method: http.MethodGet, path: s.Collection + "?fieldSelector=" + url.QueryEscape(selector)})
		if err != nil {
			return a, err
		}
		if items, _ := got.object()["items"].([]any); got.ok() {
			a.Stored = append(a.Stored, fmt.Sprint(field, " finds ", len(items)))
		}
	}
	a.Stored = sortedSet(a.Stored)
	return a, nil
}

// discovery returns what is published about the sample's resource and its subresources.
func (s *session) discovery(ctx context.Context) (answer, error) {
	version, _, namespaced := strings.Cut(s.Collection, "/namespaces/")
	if !namespaced {
		version = path.Dir(s.Collection)
	}
	got, err := s.send(ctx, request{method: http.MethodGet, path: version})
	var list metav1.APIResourceList
	_ = json.Unmarshal(got.body, &list) // An empty list is then the difference.
	a := answer{Code: got.code}
	for _, r := range list.APIResources {
		if resource, _, _ := strings.Cut(r.Name, "/"); resource == path.Base(s.Collection) {
			slices.Sort(r.Verbs)
			r.StorageVersionHash = ""
			a.Stored = append(a.Stored, r.Name+"="+compact(r))
		}
	}
	a.Stored = sortedSet(a.Stored)
	return a, err
}
