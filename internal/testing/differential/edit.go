package main

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
)

type object = map[string]any

// An edit sets the values at some paths, such as spec/ports/0/name. Null removes one, and ~ in a key is a slash.
type edit map[string]any

// edited returns a copy of an object with edits made to it.
func edited(obj object, edits ...edit) object {
	obj = runtime.DeepCopyJSON(obj)
	for _, e := range edits {
		for _, path := range slices.Sorted(maps.Keys(e)) {
			set(obj, strings.Split(path, "/"), runtime.DeepCopyJSONValue(e[path]))
		}
	}
	return obj
}

// set makes whatever is missing on the way to a value. An index past the end of a list appends.
func set(parent any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	fields, isObject := parent.(object)
	if i, err := strconv.Atoi(path[0]); err == nil && i >= 0 && !isObject {
		list, _ := parent.([]any)
		if i >= len(list) {
			i, list = len(list), append(list, nil)
		}
		if list[i] = set(list[i], path[1:], value); list[i] == nil {
			return slices.Delete(list, i, i+1)
		}
		return list
	}
	if !isObject {
		fields = object{}
	}
	key := strings.ReplaceAll(path[0], "~", "/")
	if fields[key] = set(fields[key], path[1:], value); fields[key] == nil {
		delete(fields, key)
	}
	return fields
}

// valueAt returns the value at a path, or nil.
func valueAt(value any, path string) any {
	for step := range strings.SplitSeq(path, "/") {
		switch parent := value.(type) {
		case object:
			value = parent[strings.ReplaceAll(step, "~", "/")]
		case []any:
			i, err := strconv.Atoi(step)
			if err != nil || i < 0 || i >= len(parent) {
				return nil
			}
			value = parent[i]
		default:
			return nil
		}
	}
	return value
}

// children gives what an object or a list holds, each with its step of a path, in a fixed order.
func children(value any) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		fields, _ := value.(object)
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if !yield(strings.ReplaceAll(key, "/", "~"), fields[key]) {
				return
			}
		}
		items, _ := value.([]any)
		for i, item := range items {
			if !yield(strconv.Itoa(i), item) {
				return
			}
		}
	}
}

func join(path, step string) string {
	if path == "" {
		return step
	}
	return path + "/" + step
}

// leaves returns, as JSON and by their paths, the values that hold no others. Whether a Go type spells out a null,
// or an empty status or metadata, differs from release to release, so those count as absent.
func leaves(obj object) map[string]string {
	found := map[string]string{}
	var visit func(path string, value any)
	visit = func(path string, value any) {
		empty := true
		for step, child := range children(value) {
			if child != nil {
				empty = false
				visit(join(path, step), child)
			}
		}
		if _, isObject := value.(object); empty && isObject && path != "" && path != "status" && path != "metadata" {
			found[path] = "{}"
		} else if empty && !isObject {
			found[path] = compact(value)
		}
	}
	visit("", obj)
	return found
}

func (e edit) String() string {
	var parts []string
	for _, path := range slices.Sorted(maps.Keys(e)) {
		parts = append(parts, shorten(path, 200)+"="+shorten(compact(e[path]), 300))
	}
	return strings.Join(parts, " ")
}

func compact(value any) string {
	data, _ := json.Marshal(value) // Everything here was read from JSON.
	return string(data)
}
