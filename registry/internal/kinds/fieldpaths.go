package kinds

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
)

// Field managers take paths in the types of structured-merge-diff, whose import path ends in v6 for one release of
// Kubernetes and in v7 for the next. So that we build with both, this file leaves those types to be inferred.

// Scheme is what a field manager needs of a runtime.Scheme.
type Scheme interface {
	runtime.ObjectConvertor
	runtime.ObjectDefaulter
	runtime.ObjectCreater
}

// FieldManagerOptions say which writes a field manager is for.
type FieldManagerOptions struct {
	Types       managedfields.TypeConverter
	Scheme      Scheme
	GVK         schema.GroupVersionKind
	Subresource string
	Ignored     []string // fields that such a write cannot set, and so never owns, spelled like metadata.labels
	IgnoredIn   []string // the apiVersions in which that holds
}

// NewFieldManager calls one of the constructors in package managedfields.
func NewFieldManager[Version ~string, Filter interface{ Filter(Set) Set }, Set fieldSet[Set, T], T any](
	construct func(managedfields.TypeConverter, runtime.ObjectConvertor, runtime.ObjectDefaulter, runtime.ObjectCreater,
		schema.GroupVersionKind, schema.GroupVersion, string, map[Version]Filter) (*managedfields.FieldManager, error),
	o FieldManagerOptions,
) (*managedfields.FieldManager, error) {
	ignored := Set(new(T))
	if err := ignored.FromJSON(fieldsV1(o.Ignored)); err != nil {
		return nil, err
	}
	filters := map[Version]Filter{}
	for _, version := range o.IgnoredIn {
		filters[Version(version)] = any(filter[Set](func(set Set) Set { return set.RecursiveDifference(ignored) })).(Filter)
	}
	return construct(o.Types, o.Scheme, o.Scheme, o.Scheme, o.GVK, o.GVK.GroupVersion(), o.Subresource, filters)
}

type fieldSet[Set, T any] interface {
	*T
	FromJSON(io.Reader) error
	RecursiveDifference(Set) Set
}

type filter[Set any] func(Set) Set

func (f filter[Set]) Filter(set Set) Set { return f(set) }

// fieldsV1 spells fields as managedFields does.
func fieldsV1(fields []string) io.Reader {
	type tree map[string]tree
	root := tree{}
	for _, field := range fields {
		at := root
		for name := range strings.SplitSeq(field, ".") {
			if at["f:"+name] == nil {
				at["f:"+name] = tree{}
			}
			at = at["f:"+name]
		}
	}
	data, _ := json.Marshal(root) // Maps of strings can always be encoded.
	return bytes.NewReader(data)
}

// PathMappings spells the names that lead to a field in each apiVersion as a ScaleHandler takes them.
func PathMappings(names map[string][]string) (mappings managedfields.ResourcePathMappings) {
	type element struct{ FieldName string }
	paths := map[string][]element{}
	for version, path := range names {
		for _, name := range path {
			paths[version] = append(paths[version], element{name})
		}
	}
	data, _ := json.Marshal(paths) // Both sides are structs of strings.
	_ = json.Unmarshal(data, &mappings)
	return mappings
}
