package crd

import (
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
)

// shape is a version's schema, compiled. A CRD from before schemas were required may have none.
type shape struct {
	props        *apiextensions.JSONSchemaProps // for checking values
	tree         *structural.Structural         // for walking beside an object
	keepsUnknown bool
	err          error // only for a CRD that was put in etcd without being validated
}

func newShape(schema *apiextensionsv1.CustomResourceValidation, keepsUnknown bool) *shape {
	s := &shape{keepsUnknown: keepsUnknown}
	if schema != nil && schema.OpenAPIV3Schema != nil {
		if err := s.compile(schema.OpenAPIV3Schema); err != nil && !keepsUnknown {
			s.err = fmt.Errorf("the schema in the CustomResourceDefinition is unusable: %w", err)
		}
	}
	return s
}

func (s *shape) compile(schema *apiextensionsv1.JSONSchemaProps) (err error) {
	s.props = &apiextensions.JSONSchemaProps{}
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(schema, s.props, nil); err != nil {
		return err
	}
	if s.tree, err = structural.NewStructural(s.props); err != nil || s.keepsUnknown {
		return err
	}
	return defaulting.PruneDefaults(s.tree)
}

// prune drops the fields that the schema does not know, and returns their paths. Metadata is held to its
// Go type instead; a field of the wrong type there is an error in a request, and is dropped from a stored object.
func (s *shape) prune(obj map[string]any, stored bool) (unknown []string, err error) {
	if s.err != nil {
		return nil, s.err
	}
	metadata, found, unknown, err := objectmeta.GetObjectMetaWithOptions(obj,
		objectmeta.ObjectMetaOptions{DropMalformedFields: stored, ReturnUnknownFieldPaths: !stored})
	if err != nil {
		return nil, err
	}
	if !s.keepsUnknown {
		options := structural.UnknownFieldPathOptions{TrackUnknownFieldPaths: !stored}
		unknown = append(unknown, pruning.PruneWithOptions(obj, s.tree, true, options)...)
		defaulting.PruneNonNullableNullsWithoutDefaults(obj, s.tree)
	}
	invalid, embedded := objectmeta.CoerceWithOptions(nil, obj, s.tree, false,
		objectmeta.CoerceOptions{DropInvalidFields: stored, ReturnUnknownFieldPaths: !stored})
	if invalid != nil {
		return nil, invalid
	}
	if found {
		err = objectmeta.SetObjectMeta(obj, metadata)
	}
	return append(unknown, embedded...), err
}
