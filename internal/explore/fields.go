package explore

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// fields are an object's values by path, such as status.conditions[Ready].reason. The items of a list that have no
// names share a path, so order never counts.
type fields map[string][]string

// bookkeeping are the fields that say how an object came to its state, and not what that is.
var bookkeeping = []string{
	"apiVersion", "kind", "metadata.name", "metadata.namespace", "metadata.generateName", "metadata.uid",
	"metadata.resourceVersion", "metadata.generation", "metadata.creationTimestamp", "metadata.managedFields",
}

const someTime = "<time>"

var timePattern = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?`)

func fieldsOf(o *object) fields {
	f := fields{}
	if o != nil {
		f.add("", o.Object)
	}
	return f
}

func (f fields) add(path string, value any) {
	if slices.Contains(bookkeeping, path) {
		return
	}
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, child := range value {
			f.add(strings.TrimPrefix(path+"."+key, "."), child)
		}
	case []any:
		names := itemNames(value)
		for i, item := range value {
			f.add(path+"["+names[i]+"]", item)
		}
	default:
		f[path] = append(f[path], fmt.Sprint(value))
	}
}

// itemNames returns what tells the items of a list apart, or empty names if nothing does.
func itemNames(items []any) []string {
	for _, key := range []string{"name", "type"} {
		var names []string
		for _, item := range items {
			entry, _ := item.(map[string]any)
			if name, _ := entry[key].(string); name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		if len(names) == len(items) {
			return names
		}
	}
	return make([]string, len(items))
}

func changedFields(before, after *object) (changed []string) {
	was, is := fieldsOf(before), fieldsOf(after)
	for _, path := range pathsOf(was, is) {
		if !slices.Equal(was[path], is[path]) {
			changed = append(changed, path)
		}
	}
	return changed
}

func pathsOf(all ...fields) (paths []string) {
	for _, f := range all {
		paths = slices.AppendSeq(paths, maps.Keys(f))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// merge adds an object's fields, with what is particular to one run taken out.
func (f fields) merge(o *object, aliases *strings.Replacer) {
	for path, values := range fieldsOf(o) {
		path = aliases.Replace(path)
		for _, value := range values {
			switch {
			case path == "status.observedGeneration" && value == fmt.Sprint(o.GetGeneration()):
				value = "<current>"
			case path == "status.observedGeneration":
				value = "<behind>"
			case strings.HasSuffix(path, ".observedGeneration"): // A condition keeps that of its last change.
				continue
			}
			f[path] = append(f[path], timePattern.ReplaceAllString(aliases.Replace(value), someTime))
		}
		slices.Sort(f[path])
	}
}

// significant drops zero values, which a Go client may or may not write out.
func significant(values []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "" || v == "0" || v == "false" })
}
