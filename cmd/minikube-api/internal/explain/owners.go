package explain

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// owner is one entry of managedFields. A manager that both applies and updates is two owners, which can conflict.
type owner struct {
	name    string // with the subresource that it wrote through, as in kubectl/scale
	applied bool
	fields  *fieldpath.Set
}

type owners []owner

func ownersOf(object *unstructured.Unstructured) (all owners) {
	for _, entry := range object.GetManagedFields() {
		o := owner{name: entry.Manager, applied: entry.Operation == metav1.ManagedFieldsOperationApply, fields: &fieldpath.Set{}}
		if entry.Subresource != "" {
			o.name += "/" + entry.Subresource
		}
		if entry.FieldsV1 != nil && o.fields.FromJSON(entry.FieldsV1.GetRawReader()) == nil {
			all = append(all, o)
		}
	}
	return all
}

func (all owners) of(path fieldpath.Path) owners {
	return slices.DeleteFunc(slices.Clone(all), func(o owner) bool { return !o.fields.Has(path) })
}

// clientSide returns the owners that stand for client-side apply: those that wrote its annotation.
func (all owners) clientSide() owners {
	writers := all.of(fieldpath.MakePathOrDie("metadata", "annotations", corev1.LastAppliedConfigAnnotation))
	return slices.DeleteFunc(writers, func(o owner) bool { return o.applied })
}

func (all owners) has(o owner) bool {
	return slices.ContainsFunc(all, func(each owner) bool { return each.name == o.name && each.applied == o.applied })
}

func (all owners) names() (names []string) {
	for _, o := range all {
		names = append(names, o.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (all owners) union() owned {
	set := &fieldpath.Set{}
	for _, o := range all {
		set = set.Union(o.fields)
	}
	return owned{set}
}

// owned is the fields that have an owner. The server wrote their paths by the kind's schema, so they show its shape.
type owned struct{ *fieldpath.Set }

func (o owned) inside(path fieldpath.Path) *fieldpath.Set {
	set := o.Set
	for _, element := range path {
		set = set.WithPrefix(element)
	}
	return set
}

// touches reports whether the field, or any inside it, is owned.
func (o owned) touches(path fieldpath.Path) bool { return o.Has(path) || !o.inside(path).Empty() }

func (o owned) whole(path fieldpath.Path, value any) bool {
	_, isList := value.([]any)
	return (isList || o.Has(path)) && o.inside(path).Empty()
}

func (o owned) item(list fieldpath.Path, item any) fieldpath.PathElement {
	fields, isMap := item.(map[string]any)
	if !isMap {
		return fieldpath.ValueElement(value.NewValueInterface(item))
	}
	var keys []value.FieldList
	o.inside(list).Iterate(func(path fieldpath.Path) {
		if path[0].Key != nil {
			keys = append(keys, *path[0].Key)
		}
	})
	// A file may leave out a key that has a default, such as a port's protocol.
	for _, key := range keys {
		if !slices.ContainsFunc(key, func(part value.Field) bool {
			given, found := fields[part.Name]
			return found && !value.Equals(part.Value, value.NewValueInterface(given))
		}) {
			return fieldpath.KeyElement(key...)
		}
	}
	if len(keys) == 0 {
		return fieldpath.ValueElement(value.NewValueInterface(item))
	}
	key := slices.Clone(keys[0])
	for i := range key {
		key[i].Value = value.NewValueInterface(fields[key[i].Name])
	}
	return fieldpath.KeyElement(key...)
}
