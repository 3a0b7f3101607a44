package openapi

import (
	"encoding/json"
	"maps"
	"net/http"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// ServeV3 sends the document for the kinds of one group and version.
func (d *Documents) ServeV3(w http.ResponseWriter, r *http.Request, served []*kinds.Kind) error {
	data, tag, err := d.current("v3/"+served[0].GVK.GroupVersion().String(), served, func(served []*kinds.Kind) ([]byte, error) {
		document, err := merge(served)
		if err != nil {
			return nil, err
		}
		return json.Marshal(document)
	})
	if err == nil {
		send(w, r, runtime.ContentTypeJSON, data, tag)
	}
	return err
}

func merge(served []*kinds.Kind) (*spec3.OpenAPI, error) {
	paths, schemas := map[string]*spec3.Path{}, map[string]*spec.Schema{}
	for _, kind := range served {
		part, err := kind.OpenAPI()
		if err != nil {
			return nil, err
		}
		maps.Copy(paths, part.Paths.Paths)
		for name, found := range part.Components.Schemas {
			// A type that is part of another kind comes twice, and only once with the mark of its own kind.
			if known := schemas[name]; known == nil || len(found.Extensions) > len(known.Extensions) {
				schemas[name] = found
			}
		}
	}
	return &spec3.OpenAPI{Version: "3.0.0", Info: info, Paths: &spec3.Paths{Paths: paths}, Components: &spec3.Components{Schemas: schemas}}, nil
}
