package kinds

import (
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

func reference(model string) spec.Ref { return spec.MustCreateRef("#/components/schemas/" + model) }

const kindExtension = "x-kubernetes-group-version-kind"

func describeKind(gvk schema.GroupVersionKind) map[string]any {
	return map[string]any{"group": gvk.Group, "version": gvk.Version, "kind": gvk.Kind}
}

// openAPI describes the kind's own routes. From these kubectl finds the schema to explain, and learns
// that the server checks for unknown fields and takes strategic merge patches.
func openAPI(k *Kind, model string, all definitions) (*spec3.OpenAPI, error) {
	root := "/apis/" + k.GVK.GroupVersion().String()
	if k.GVK.Group == "" {
		root = "/api/" + k.GVK.Version
	}
	if k.Namespaced {
		root += "/namespaces/{namespace}"
	}
	collection := root + "/" + k.Resource
	object := bodyOf(model, runtime.ContentTypeJSON, runtime.ContentTypeYAML, runtime.ContentTypeProtobuf)
	models := map[string]schema.GroupVersionKind{model: k.GVK}
	paths := map[string]*spec3.Path{collection: route(collection)}
	paths[collection].Post = operation(k, "post", object, object)

	if k.Allows("list") {
		patchModel := metav1.Patch{}.OpenAPIModelName()
		models[model+"List"], models[patchModel] = k.GVK.GroupVersion().WithKind(k.ListKind), schema.GroupVersionKind{}
		paths[collection].Get = operation(k, "list", nil, bodyOf(model+"List", runtime.ContentTypeJSON))
		item := route(collection + "/{name}")
		item.Get = operation(k, "get", nil, object)
		item.Put = operation(k, "put", object, object)
		item.Delete = operation(k, "delete", nil, nil)
		item.Patch = operation(k, "patch", bodyOf(patchModel,
			types.ApplyYAMLPatchType, types.JSONPatchType, types.MergePatchType, types.StrategicMergePatchType), object)
		paths[collection+"/{name}"] = item
	}
	found, err := all.reachableFrom(models)
	if err != nil {
		return nil, err
	}
	return &spec3.OpenAPI{Version: "3.0.0", Paths: &spec3.Paths{Paths: paths}, Components: &spec3.Components{Schemas: found}}, nil
}

func route(path string) *spec3.Path {
	var p spec3.Path
	for _, name := range []string{"namespace", "name"} {
		if strings.Contains(path, "{"+name+"}") {
			p.Parameters = append(p.Parameters, parameter(name, "path"))
		}
	}
	return &p
}

func operation(k *Kind, action string, request, response map[string]*spec3.MediaType) *spec3.Operation {
	var op spec3.Operation
	op.Extensions = spec.Extensions{"x-kubernetes-action": action, kindExtension: describeKind(k.GVK)}
	op.Responses = &spec3.Responses{}
	op.Responses.StatusCodeResponses = map[int]*spec3.Response{
		http.StatusOK: {ResponseProps: spec3.ResponseProps{Description: "OK", Content: response}},
	}
	if request != nil {
		op.RequestBody = &spec3.RequestBody{RequestBodyProps: spec3.RequestBodyProps{Content: request, Required: true}}
		for _, name := range []string{"dryRun", "fieldManager", "fieldValidation"} {
			op.Parameters = append(op.Parameters, parameter(name, "query"))
		}
	}
	return &op
}

func parameter(name, in string) *spec3.Parameter {
	props := spec3.ParameterProps{Name: name, In: in, Required: in == "path", Schema: spec.StringProperty()}
	return &spec3.Parameter{ParameterProps: props}
}

func bodyOf[S ~string](model string, mediaTypes ...S) map[string]*spec3.MediaType {
	props := spec3.MediaTypeProps{Schema: &spec.Schema{SchemaProps: spec.SchemaProps{Ref: reference(model)}}}
	byType := map[string]*spec3.MediaType{}
	for _, mediaType := range mediaTypes {
		byType[string(mediaType)] = &spec3.MediaType{MediaTypeProps: props}
	}
	return byType
}
