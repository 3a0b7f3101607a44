package explain

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// A shape knows how an apply divides an object into fields.
type shape interface {
	// whole reports whether a list or map is one value, which is replaced and never merged.
	whole(path fieldpath.Path, value any) bool
	// item names an item of a list that is merged.
	item(list fieldpath.Path, item any) fieldpath.PathElement
}

// leaf is a value that is not divided further.
type leaf struct {
	path fieldpath.Path
	json json.RawMessage
}

// bookkeeping are the fields that identify an object, or that change with any write.
var bookkeeping = []string{
	".apiVersion", ".kind", ".metadata.name", ".metadata.namespace", ".metadata.uid", ".metadata.resourceVersion", ".metadata.generation",
	".metadata.creationTimestamp", ".metadata.managedFields", ".metadata.annotations." + corev1.LastAppliedConfigAnnotation,
}

// flatten returns an object's leaves by the text of their paths, such as .spec.containers[name="web"].image.
func flatten(object *unstructured.Unstructured, s shape) map[string]leaf {
	leaves := map[string]leaf{}
	var descend func(fieldpath.Path, any)
	descend = func(path fieldpath.Path, value any) {
		if slices.Contains(bookkeeping, path.String()) {
			return
		}
		fields, _ := value.(map[string]any)
		items, _ := value.([]any)
		if len(path) > 0 && (len(fields)+len(items) == 0 || s.whole(path, value)) {
			leaves[path.String()] = leaf{path, encode(value)}
			return
		}
		for name, child := range fields {
			descend(below(path, fieldpath.FieldNameElement(name)), child)
		}
		repeats := map[string]int{}
		for _, item := range items {
			at := below(path, s.item(path, item))
			// Keys can repeat, as when a port is open for both TCP and UDP.
			if repeats[at.String()]++; repeats[at.String()] > 1 {
				at = below(at, fieldpath.IndexElement(repeats[at.String()]))
			}
			descend(at, item)
		}
	}
	descend(nil, object.Object)
	return leaves
}

func below(path fieldpath.Path, element fieldpath.PathElement) fieldpath.Path {
	return append(slices.Clip(path), element)
}

func encode(value any) json.RawMessage {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was decoded from JSON.
	return json.RawMessage(strings.TrimSpace(text.String()))
}

// align lays the versions of an object side by side, and has each field completed with its reason.
func (a attempt) align(s shape, lastApplied, result *unstructured.Unstructured, complete func(*Field, fieldpath.Path)) []Field {
	last, live, file, after := flatten(lastApplied, s), flatten(a.live, s), flatten(a.file, s), flatten(result, s)
	all, holders := map[string]leaf{}, map[string]bool{}
	for _, version := range []map[string]leaf{last, live, after, file} {
		maps.Copy(all, version)
	}
	for _, each := range all {
		for i := range each.path {
			holders[each.path[:i].String()] = true
		}
	}
	fields := []Field{}
	for _, text := range slices.Sorted(maps.Keys(all)) {
		f := Field{Path: text, LastApplied: last[text].json, Live: live[text].json, File: file[text].json, Result: after[text].json}
		// Neither the controllers' report nor an empty map that has fields in another version is news.
		status := all[text].path[0].String() == ".status" && f.File == nil && f.LastApplied == nil
		empty := string(all[text].json) == "{}" && (holders[text] || text == ".metadata.annotations")
		if !status && !empty {
			complete(&f, all[text].path)
			fields = append(fields, f)
		}
	}
	return fields
}
