package openapi

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	gnostic "github.com/google/gnostic-models/openapiv2"
	"github.com/munnerz/goautoneg"
	"google.golang.org/protobuf/proto"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kube-openapi/pkg/schemamutation"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/respond"
)

const protobufV2 = "application/com.github.proto-openapi.spec.v2.v1.0+protobuf"

// offersV2 ends with the name that client-go asks for, which is no valid media type and so is never answered with.
var offersV2 = []string{runtime.ContentTypeJSON, protobufV2, "application/com.github.proto-openapi.spec.v2@v1.0+protobuf"}

// ServeV2 sends the one document for all kinds.
func (d *Documents) ServeV2(w http.ResponseWriter, r *http.Request, served []*kinds.Kind) error {
	mediaType := runtime.ContentTypeJSON
	if accept := r.Header.Get("Accept"); accept != "" {
		if mediaType = goautoneg.Negotiate(accept, offersV2); mediaType == "" {
			return respond.Failure(http.StatusNotAcceptable, metav1.StatusReasonNotAcceptable,
				"only the following media types are accepted: "+strings.Join(offersV2, ", "))
		}
	}
	data, tag, err := d.current("v2", served, buildV2)
	if err == nil && mediaType != runtime.ContentTypeJSON {
		mediaType = protobufV2
		data, tag, err = d.current("v2/protobuf", served, func([]*kinds.Kind) ([]byte, error) { return toProtobuf(data) })
	}
	if err == nil {
		w.Header().Set("Vary", "Accept")
		send(w, r, mediaType, data, tag)
	}
	return err
}

func toProtobuf(data []byte) ([]byte, error) {
	document, err := gnostic.ParseDocument(data)
	if err != nil {
		return nil, err
	}
	return proto.Marshal(document)
}

// buildV2 translates what the built-in kinds say in v3. A CRD may say more than v2 can, so it brings its own
// translation, which leaves out whatever would make a client refuse a valid object.
func buildV2(served []*kinds.Kind) ([]byte, error) {
	builtin, err := merge(slices.DeleteFunc(slices.Clone(served), func(k *kinds.Kind) bool { return k.Custom }))
	if err != nil {
		return nil, err
	}
	paths, definitions, parameters := map[string]spec.PathItem{}, spec.Definitions{}, map[string]spec.Parameter{}
	for _, kind := range served {
		if !kind.Custom {
			continue
		}
		part, err := kind.OpenAPIV2()
		if err != nil {
			return nil, err
		}
		maps.Copy(paths, part.Paths.Paths)
		maps.Copy(parameters, part.Parameters)
		for name, schema := range part.Definitions {
			definitions[name] = *schemaV2(&schema)
		}
	}
	for url, path := range builtin.Paths.Paths {
		paths[url] = pathV2(path)
	}
	for name, schema := range builtin.Components.Schemas {
		definitions[name] = *schemaV2(schema)
	}
	return spec.Swagger{SwaggerProps: spec.SwaggerProps{
		Swagger: "2.0", Info: info, Paths: &spec.Paths{Paths: paths}, Definitions: definitions, Parameters: parameters,
	}}.MarshalJSON()
}

// schemaV2 leaves its argument, which all servers share, as it is.
func schemaV2(schema *spec.Schema) *spec.Schema {
	walker := schemamutation.Walker{RefCallback: schemamutation.RefCallbackNoop, SchemaCallback: func(original *spec.Schema) *spec.Schema {
		s := *original
		s.Default = nil
		if len(s.AllOf) == 1 { // In v3 a reference can have nothing beside it, so it is wrapped.
			s.Ref, s.AllOf = s.AllOf[0].Ref, nil
		}
		if len(s.OneOf) > 0 { // A quantity or a port, which may be a string or a number.
			s.Type, s.OneOf = spec.StringOrArray{"string"}, nil
		}
		if model, found := strings.CutPrefix(s.Ref.String(), "#/components/schemas/"); found {
			s.Ref = spec.MustCreateRef("#/definitions/" + model)
		}
		return &s
	}}
	return walker.WalkSchema(schema)
}

func pathV2(path *spec3.Path) spec.PathItem {
	return spec.PathItem{PathItemProps: spec.PathItemProps{
		Get: operationV2(path.Get), Put: operationV2(path.Put), Post: operationV2(path.Post),
		Delete: operationV2(path.Delete), Patch: operationV2(path.Patch), Parameters: parametersV2(path.Parameters),
	}}
}

func operationV2(from *spec3.Operation) *spec.Operation {
	if from == nil {
		return nil
	}
	op := &spec.Operation{VendorExtensible: from.VendorExtensible}
	op.Parameters = parametersV2(from.Parameters)
	if from.RequestBody != nil {
		body := spec.ParamProps{Name: "body", In: "body", Required: true}
		op.Consumes, body.Schema = contentV2(from.RequestBody.Content)
		op.Parameters = append(op.Parameters, spec.Parameter{ParamProps: body})
	}
	op.Responses = &spec.Responses{ResponsesProps: spec.ResponsesProps{StatusCodeResponses: map[int]spec.Response{}}}
	for code, response := range from.Responses.StatusCodeResponses {
		props := spec.ResponseProps{Description: response.Description}
		op.Produces, props.Schema = contentV2(response.Content)
		op.Responses.StatusCodeResponses[code] = spec.Response{ResponseProps: props}
	}
	return op
}

// contentV2 relies on all of a body's media types having one schema.
func contentV2(content map[string]*spec3.MediaType) (mediaTypes []string, schema *spec.Schema) {
	if mediaTypes = slices.Sorted(maps.Keys(content)); len(mediaTypes) > 0 {
		schema = schemaV2(content[mediaTypes[0]].Schema)
	}
	return mediaTypes, schema
}

func parametersV2(from []*spec3.Parameter) (parameters []spec.Parameter) {
	for _, p := range from {
		parameters = append(parameters, spec.Parameter{
			ParamProps: spec.ParamProps{Name: p.Name, In: p.In, Required: p.Required}, SimpleSchema: spec.SimpleSchema{Type: p.Schema.Type[0]},
		})
	}
	return parameters
}
