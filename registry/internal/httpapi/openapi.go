package httpapi

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/respond"
)

// openAPIV2 is an empty document. kubectl needs one to exist for a manifest of kind List, and takes the rest from v3.
func openAPIV2(w http.ResponseWriter, r *http.Request) error {
	if _, err := respond.Negotiate(r, respond.Offer{}); err == nil {
		return answerJSON(w, spec.Swagger{SwaggerProps: spec.SwaggerProps{Swagger: "2.0", Info: openAPIInfo, Paths: &spec.Paths{}}})
	}
	w.Header().Set("Content-Type", "application/com.github.proto-openapi.spec.v2.v1.0+protobuf")
	w.WriteHeader(http.StatusOK)
	return nil
}

var openAPIInfo = &spec.Info{InfoProps: spec.InfoProps{Title: "Kubernetes", Version: serverVersion.GitVersion}}

func (a *api) openAPIIndex(w http.ResponseWriter, _ *http.Request) error {
	paths := map[string]any{}
	for _, path := range a.groupVersionPaths() {
		paths[path] = map[string]string{"serverRelativeURL": "/openapi/v3/" + path}
	}
	return answerJSON(w, map[string]any{"paths": paths})
}

// openAPIDocument serves the schemas of one group and version. kubectl asks at each apply, and mostly has them already.
func (a *api) openAPIDocument(w http.ResponseWriter, r *http.Request) error {
	served := a.kindsOf(groupVersionOf(r))
	if len(served) == 0 {
		return errNoSuchPath
	}
	document, err := a.documents.of(served)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.Header().Set("ETag", document.tag)
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(document.json))
	return nil
}

type document struct {
	kinds []*kinds.Kind
	json  []byte
	tag   string
}

// documents are made when first asked for, and again when a CRD has changed their kinds.
type documents struct {
	mu   sync.Mutex
	made map[schema.GroupVersion]*document
}

func (d *documents) of(served []*kinds.Kind) (*document, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	groupVersion := served[0].GVK.GroupVersion()
	if made := d.made[groupVersion]; made != nil && slices.Equal(made.kinds, served) {
		return made, nil
	}
	data, err := merge(served)
	if err != nil {
		return nil, err
	}
	if d.made == nil {
		d.made = map[schema.GroupVersion]*document{}
	}
	d.made[groupVersion] = &document{kinds: served, json: data, tag: fmt.Sprintf(`"%x"`, sha256.Sum256(data))}
	return d.made[groupVersion], nil
}

func merge(served []*kinds.Kind) ([]byte, error) {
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
	return json.Marshal(&spec3.OpenAPI{
		Version: "3.0.0", Info: openAPIInfo, Paths: &spec3.Paths{Paths: paths}, Components: &spec3.Components{Schemas: schemas},
	})
}
