package kinds

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kube-openapi/pkg/builder3"
	"k8s.io/kube-openapi/pkg/common"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds/schemas"
)

// definitions are the schemas of Go types, by model name, such as io.k8s.api.core.v1.Pod.
type definitions interface {
	// reachableFrom returns the schemas of the models, each marked with its kind, and of all that they refer to.
	reachableFrom(models map[string]schema.GroupVersionKind) (map[string]*spec.Schema, error)
}

// schemasFor returns a kind's definitions: those that clients are shown, and those that its field managers use.
func schemasFor(codec *typedCodec, own common.GetOpenAPIDefinitions) (shown, merged func() definitions) {
	if own != nil {
		load := sync.OnceValue(func() definitions { return generated(own(reference)) })
		return load, load
	}
	return func() definitions { return recorded{codec.goType, describe} },
		func() definitions { return recorded{codec.goType, admitLaterStructs} }
}

// recorded are the definitions in package schemas.
type recorded struct {
	goType reflect.Type
	adapt  func(*shape, *spec.Schema) // runs on the schema of goType, and of each type inside it
}

func (r recorded) reachableFrom(models map[string]schema.GroupVersionKind) (map[string]*spec.Schema, error) {
	found, err := schemas.Reachable(slices.Collect(maps.Keys(models))...)
	if err != nil {
		return nil, err
	}
	r.adaptAll(shapeOf(r.goType), found)
	return found, nil
}

func (r recorded) adaptAll(s *shape, found map[string]*spec.Schema) {
	if s == nil || found[s.model] == nil {
		return
	}
	r.adapt(s, found[s.model])
	for _, a := range s.attributes {
		r.adaptAll(a.inner, found)
	}
}

// describe adds the text that kubectl explain shows.
func describe(s *shape, model *spec.Schema) {
	model.Description = documentation(s.goType)[""]
	for _, a := range s.attributes {
		owner := s.goType
		if embedding := a.index[:len(a.index)-1]; len(embedding) > 0 {
			owner = owner.FieldByIndex(embedding).Type
		}
		if property, found := model.Properties[a.name]; found {
			property.Description = documentation(owner)[a.name]
			model.Properties[a.name] = property
		}
	}
}

func documentation(goType reflect.Type) map[string]string {
	if documented, ok := reflect.Zero(goType).Interface().(interface{ SwaggerDoc() map[string]string }); ok {
		return documented.SwaggerDoc()
	}
	return nil
}

// admitLaterStructs makes room for a later field that Go cannot leave out, as it does a nil pointer. A CSINode's
// status is one: it is always there, and empty, and a field manager refuses an object that its schema does not fit.
func admitLaterStructs(s *shape, model *spec.Schema) {
	for _, a := range s.attributes {
		if a.later && s.goType.FieldByIndex(a.index).Type.Kind() == reflect.Struct {
			model.SetProperty(a.name, *spec.MapProperty(nil))
		}
	}
}

// generated are definitions that come with a library's types.
type generated map[string]common.OpenAPIDefinition

func (d generated) reachableFrom(models map[string]schema.GroupVersionKind) (map[string]*spec.Schema, error) {
	return builder3.BuildOpenAPIDefinitionsForResources(&common.OpenAPIV3Config{
		Definitions: d.borrow(generated{}, slices.Collect(maps.Keys(models))),
		GetDefinitionName: func(model string) (string, spec.Extensions) {
			if gvk := models[model]; !gvk.Empty() {
				return model, spec.Extensions{kindExtension: []any{describeKind(gvk)}}
			}
			return model, nil
		},
	}, slices.Collect(maps.Keys(models))...)
}

// borrow copies the models, and all that they refer to, into own. The builder writes to the extensions of what it
// is given, and the originals are shared by every cluster in the process.
func (d generated) borrow(own generated, models []string) generated {
	for _, model := range models {
		_, copied := own[model]
		if definition, known := d[model]; known && !copied {
			definition.Schema.Extensions = maps.Clone(definition.Schema.Extensions)
			own[model] = definition
			d.borrow(own, definition.Dependencies)
		}
	}
	return own
}
