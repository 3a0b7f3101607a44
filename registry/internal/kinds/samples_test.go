package kinds_test

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

type object = map[string]any

// sample is one document of testdata/*.yaml: a valid object, and the mistakes to make with it.
type sample struct {
	Object object
	// Unswept spares the object the sweep, which leaves out, spoils, repeats and changes each of its fields in turn.
	Unswept bool
	// Spared are the paths that the sweep leaves alone.
	Spared []string
	// Settled is a path that the server fills in by itself, soon after the create. An update would race with that.
	Settled string
	Creates []edit
	Updates []edit
	// Parts are updates through a subresource, by its name.
	Parts map[string][]edit
	// Statuses are written to /status one after another, and each is then shown as a table.
	Statuses []object

	kind *kinds.Kind
	name string
}

// edit sets the values at some paths, such as spec/ports/0/name. Null removes one, and ~ in a key is a slash.
type edit map[string]any

func readSamples(t *testing.T, file string) (samples []*sample) {
	data, err := os.ReadFile(file)
	must(t, err)
	for text := range strings.SplitSeq(string(data), "\n---\n") {
		s := &sample{}
		if err := yaml.UnmarshalStrict([]byte(text), s); err != nil {
			t.Fatalf("%s, document %d: %v", file, len(samples)+1, err)
		}
		u := unstructured.Unstructured{Object: s.Object}
		all := kinds.Builtin().All()
		s.kind, s.name = all[slices.IndexFunc(all, func(k *kinds.Kind) bool { return k.GVK == u.GroupVersionKind() })], u.GetName()
		samples = append(samples, s)
	}
	return samples
}

// sweep returns the sample's own edits, after those made from its fields.
func (s *sample) sweep() (creates, updates []edit) {
	creates = []edit{{"metadata/name": "Not Valid!"}, {"metadata/name": "with.dot"}, {"metadata/name": "1st"}, {"metadata/finalizers": []any{"plain"}}}
	updates = []edit{{"metadata/labels/new": "x"}, {"metadata/annotations/new": "x"}, {"metadata/resourceVersion": nil}}
	for path, value := range walk("", s.Object) {
		if top, _, _ := strings.Cut(path, "/"); s.Unswept || top == "apiVersion" || top == "kind" || top == "metadata" || slices.Contains(s.Spared, path) {
			continue
		}
		if _, err := strconv.Atoi(path[strings.LastIndex(path, "/")+1:]); err != nil {
			creates = append(creates, edit{path: nil})
		}
		switch value := value.(type) {
		case string:
			creates, updates = append(creates, edit{path: "Not Valid!"}), append(updates, edit{path: value + "1"})
		case float64:
			creates, updates = append(creates, edit{path: -1.0}, edit{path: 0.0}, edit{path: 100001.0}), append(updates, edit{path: value + 1})
		case []any:
			creates = append(creates, edit{fmt.Sprint(path, "/", len(value)): value[0]})
		case bool:
			updates = append(updates, edit{path: !value})
		}
	}
	// Nearly every change to a Pod gets the same answer, so its samples list the ones that matter.
	if s.kind.Resource == "pods" {
		updates = updates[:3]
	}
	return append(creates, s.Creates...), append(updates, s.Updates...)
}

// walk gives every value inside another, with its path, in a fixed order.
func walk(prefix string, value any) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		children := object{}
		switch value := value.(type) {
		case object:
			children = value
		case []any:
			for i, item := range value {
				children[strconv.Itoa(i)] = item
			}
		}
		for _, key := range slices.Sorted(maps.Keys(children)) {
			path := prefix + strings.ReplaceAll(key, "/", "~")
			yield(path, children[key])
			walk(path+"/", children[key])(yield)
		}
	}
}

// leaves returns, as JSON, the values that hold no others.
func leaves(obj object) map[string]string {
	found := map[string]string{}
	for path, value := range walk("", obj) {
		fields, isObject := value.(object)
		if items, isList := value.([]any); !isObject && !isList || len(fields)+len(items) == 0 {
			found[path] = compact(value)
		}
	}
	return found
}

func (e edit) on(obj object) object {
	obj = runtime.DeepCopyJSON(obj)
	for _, path := range slices.Sorted(maps.Keys(e)) {
		set(obj, strings.Split(path, "/"), runtime.DeepCopyJSONValue(e[path]))
	}
	return obj
}

func set(parent any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	if list, ok := parent.([]any); ok {
		i, _ := strconv.Atoi(path[0])
		if i == len(list) {
			list = append(list, nil)
		}
		list[i] = set(list[i], path[1:], value)
		return list
	}
	fields, ok := parent.(object)
	if !ok {
		fields = object{}
	}
	key := strings.ReplaceAll(path[0], "~", "/")
	if fields[key] = set(fields[key], path[1:], value); fields[key] == nil {
		delete(fields, key)
	}
	return fields
}

func (e edit) String() string {
	var parts []string
	for _, path := range slices.Sorted(maps.Keys(e)) {
		parts = append(parts, fmt.Sprintf("%s=%.120s", path, compact(e[path])))
	}
	return strings.Join(parts, " ")
}

func compact(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
