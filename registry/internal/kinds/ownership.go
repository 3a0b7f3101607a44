package kinds

import (
	"errors"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
)

// ownership makes a kind's field managers, which record who set each field. It also stands in for
// the runtime.Scheme that they expect, and unlike one it never copies an object that is already right.
type ownership struct {
	codec *typedCodec
	types func() (managedfields.TypeConverter, error)
}

func newOwnership(codec *typedCodec, all func() definitions) *ownership {
	return &ownership{codec: codec, types: sync.OnceValues(func() (managedfields.TypeConverter, error) {
		models := map[string]schema.GroupVersionKind{}
		for _, v := range codec.versions {
			models[v.model()] = v.gvk
		}
		schemas, err := all().reachableFrom(models)
		if err != nil {
			return nil, err
		}
		return managedfields.NewTypeConverter(schemas, false)
	})}
}

// manager returns the field manager for writes to a subresource, or with "" to the object itself.
func (o *ownership) manager(subresource string, ignores ...string) func() (*managedfields.FieldManager, error) {
	return sync.OnceValues(func() (*managedfields.FieldManager, error) {
		types, err := o.types()
		if err != nil {
			return nil, err
		}
		options := FieldManagerOptions{Types: types, Scheme: o, GVK: o.codec.gvk, Subresource: subresource, Ignored: ignores}
		for _, v := range o.codec.versions {
			options.IgnoredIn = append(options.IgnoredIn, v.gvk.GroupVersion().String())
		}
		return NewFieldManager(managedfields.NewDefaultFieldManager, options)
	})
}

func (o *ownership) New(schema.GroupVersionKind) (runtime.Object, error) { return o.codec.New(), nil }

func (o *ownership) Default(obj runtime.Object) { o.codec.Default(obj.(Object)) }

// ConvertToVersion also gives a Go type to the result of a merge, which is unstructured.
func (o *ownership) ConvertToVersion(in runtime.Object, target runtime.GroupVersioner) (runtime.Object, error) {
	gvk := in.GetObjectKind().GroupVersionKind()
	from, knownFrom := o.find(gvk.GroupVersion())
	to, knownTo := o.find(target)
	if !knownFrom || !knownTo {
		// This error makes the field manager forget the owners who used that version.
		return nil, runtime.NewNotRegisteredGVKErrForTarget("built-in kinds", gvk, target)
	}
	if merged, ok := in.(*unstructured.Unstructured); ok {
		in = from.New()
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(merged.Object, in); err != nil {
			return nil, err
		}
	}
	return convert(in.(Object), to.gvk.GroupVersion()), nil
}

func (o *ownership) find(target runtime.GroupVersioner) (version, bool) {
	for _, v := range o.codec.versions {
		if target == v.gvk.GroupVersion() && v.gvk.Group == o.codec.gvk.Group { // An Event's two groups forget each other's owners.
			return v, true
		}
	}
	return version{}, false
}

// A field manager calls neither Convert nor ConvertFieldLabel, but asks for an interface that has them.

func (o *ownership) Convert(_, _, _ any) error { return errors.ErrUnsupported }

func (o *ownership) ConvertFieldLabel(schema.GroupVersionKind, string, string) (string, string, error) {
	return "", "", errors.ErrUnsupported
}
