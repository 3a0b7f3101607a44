package crd

import (
	"context"
	"encoding/json"
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured/unstructuredscheme"
	"k8s.io/apimachinery/pkg/runtime"
	jsonserializer "k8s.io/apimachinery/pkg/runtime/serializer/json"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// content returns a custom object's fields, in which whole numbers are int64, so that large ones survive.
func content(obj runtime.Object) map[string]any { return obj.(*unstructured.Unstructured).Object }

func apiVersionOf(obj runtime.Object) string { return obj.(*unstructured.Unstructured).GetAPIVersion() }

func (v *version) New() kinds.Object {
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(v.gvk)
	return obj
}

func (v *version) Parse(body []byte, mediaType string) (kinds.Object, error) {
	decoder := jsonserializer.NewSerializerWithOptions(jsonserializer.DefaultMetaFactory,
		unstructuredscheme.NewUnstructuredCreator(), unstructuredscheme.NewUnstructuredObjectTyper(),
		jsonserializer.SerializerOptions{Yaml: mediaType == runtime.ContentTypeYAML, Strict: true})
	obj := &unstructured.Unstructured{}
	var doubts []error
	_, _, err := decoder.Decode(body, nil, obj)
	if duplicates, ok := runtime.AsStrictDecodingError(err); ok {
		doubts = duplicates.Errors()
	} else if err != nil {
		return nil, err
	}
	if got := obj.GetAPIVersion(); got != v.apiVersion() {
		return nil, fmt.Errorf("the API version in the data (%s) does not match the expected API version (%s)", got, v.apiVersion())
	}
	unknown, err := v.shape().prune(obj.Object, false)
	if err != nil {
		return nil, err
	}
	v.Default(obj)
	for _, path := range unknown {
		doubts = append(doubts, fmt.Errorf(`unknown field "%s"`, path))
	}
	if len(doubts) > 0 {
		return obj, runtime.NewStrictDecodingError(doubts)
	}
	return obj, nil
}

func (v *version) Default(obj kinds.Object) { defaulting.Default(content(obj), v.shape().tree) }

// Load applies today's schema, so a new default shows in old objects without anything being written.
func (v *version) Load(value []byte) (kinds.Object, error) {
	obj := &unstructured.Unstructured{}
	if err := obj.UnmarshalJSON(value); err != nil {
		return nil, err
	}
	stored := v.resource.version(obj.GetAPIVersion())
	if stored == nil {
		return obj, nil // It is well formed. Convert refuses it, until its version is back in the CRD.
	}
	if _, err := stored.shape().prune(obj.Object, true); err != nil {
		return nil, err
	}
	obj.SetKind(v.gvk.Kind)
	obj.SetGeneration(max(obj.GetGeneration(), 1))
	stored.Default(obj)
	return obj, nil
}

func (v *version) Normalize(obj kinds.Object) kinds.Object { return obj }

// Store escapes markup as Kubernetes does, so that the same objects are too large.
func (v *version) Store(ctx context.Context, obj kinds.Object) ([]byte, error) {
	obj = obj.DeepCopyObject().(kinds.Object)
	// An apply or a webhook may have added fields since the request was parsed.
	if _, err := v.shape().prune(content(obj), false); err != nil {
		return nil, err
	}
	converted, err := v.resource.storage.Convert(ctx, []kinds.Object{obj})
	if err != nil {
		return nil, err
	}
	return json.Marshal(content(converted[0]))
}
