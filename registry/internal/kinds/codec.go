package kinds

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// version is one Go type under one apiVersion and kind.
type version struct {
	gvk         schema.GroupVersionKind
	goType      reflect.Type
	setDefaults func(Object)
}

func versionOf[T Object](groupVersion schema.GroupVersion, setDefaults func(T)) version {
	goType := reflect.TypeFor[T]().Elem()
	return version{gvk: groupVersion.WithKind(goType.Name()), goType: goType, setDefaults: func(obj Object) {
		if setDefaults != nil {
			setDefaults(obj.(T))
		}
	}}
}

func (v version) New() Object {
	obj := reflect.New(v.goType).Interface().(Object)
	obj.GetObjectKind().SetGroupVersionKind(v.gvk)
	return obj
}

func (v version) Default(obj Object) { v.conform(obj) }

// conform applies the defaults. It also drops the fields that came after the release that we answer as, and
// returns their paths.
func (v version) conform(obj Object) []string {
	obj.GetObjectKind().SetGroupVersionKind(v.gvk)
	dropped := sweep(obj, conform)
	v.setDefaults(obj)
	return dropped
}

// model names the type's OpenAPI definition.
func (v version) model() string {
	return v.New().(interface{ OpenAPIModelName() string }).OpenAPIModelName()
}

// typedCodec is the Codec of a kind that has a Go type.
type typedCodec struct {
	version            // the one served
	versions []version // all, the stored one first
	alias    string
	refuse   func(Object) error // nil for most kinds
}

func (d *Definition[T]) codec() *typedCodec {
	c := &typedCodec{version: versionOf(d.Version, d.Default), versions: d.versions, alias: d.alias}
	if c.versions == nil {
		c.versions = []version{c.version}
	}
	if d.Refuse != nil {
		c.refuse = func(obj Object) error { return d.Refuse(obj.(T)) }
	}
	return c
}

func (c *typedCodec) Parse(body []byte, mediaType string) (Object, error) {
	obj := c.New()
	var doubts []error
	var err error
	switch mediaType {
	case runtime.ContentTypeProtobuf:
		err = unmarshalProtobuf(body, obj)
	case runtime.ContentTypeYAML:
		doubts, err = unmarshalYAML(body, obj)
	default:
		doubts, err = kjson.UnmarshalStrict(body, obj)
	}
	if err == nil && c.refuse != nil {
		err = c.refuse(obj)
	}
	// A body of another kind seldom fits the fields either, and its kind is the better explanation.
	if err := cmp.Or(c.checkKind(obj), err); err != nil {
		return nil, err
	}
	for _, path := range c.conform(obj) {
		if mediaType != runtime.ContentTypeProtobuf { // Protobuf skips an unknown field in silence.
			doubts = append(doubts, fmt.Errorf("unknown field %q", strings.TrimPrefix(path, ".")))
		}
	}
	if len(doubts) > 0 {
		return obj, runtime.NewStrictDecodingError(doubts)
	}
	return obj, nil
}

// checkKind allows the kind, the apiVersion or its version to be left out, since the URL has said them.
func (c *typedCodec) checkKind(obj Object) error {
	meta := structField(obj, "TypeMeta")
	apiVersion, kind := meta.FieldByName("APIVersion").String(), meta.FieldByName("Kind").String()
	if kind != "" && kind != c.gvk.Kind {
		return fmt.Errorf("the kind in the data (%s) does not match the expected kind (%s)", kind, c.gvk.Kind)
	}
	if want := c.gvk.GroupVersion().String(); !slices.Contains([]string{"", "/", c.gvk.Group + "/", want, c.gvk.Group + "/" + c.gvk.Version, c.alias}, apiVersion) {
		return fmt.Errorf("the API version in the data (%s) does not match the expected API version (%s)", apiVersion, want)
	}
	return nil
}

func (c *typedCodec) Load(value []byte) (Object, error) {
	var failure error
	for _, v := range c.versions {
		obj := v.New()
		var err error
		if bytes.HasPrefix(value, protobufMagic) {
			err = unmarshalProtobuf(value, obj)
		} else {
			err = kjson.UnmarshalCaseSensitivePreserveInts(value, obj)
		}
		if found := obj.GetObjectKind().GroupVersionKind(); found != v.gvk {
			failure = fmt.Errorf("the value is a %s in version %q, not a %s", found.Kind, found.GroupVersion(), c.gvk.Kind)
			continue
		}
		if err != nil {
			return nil, err
		}
		v.Default(obj)
		return obj, nil
	}
	return nil, failure
}

func (c *typedCodec) Convert(_ context.Context, loaded []Object) ([]Object, error) {
	if len(c.versions) == 1 {
		return loaded, nil
	}
	converted := make([]Object, len(loaded))
	for i, obj := range loaded {
		converted[i] = convert(obj, c.gvk.GroupVersion())
	}
	return converted, nil
}

func (c *typedCodec) Remote() bool { return false }

// unmarshalYAML returns, as doubts, the unknown and the duplicate fields.
func unmarshalYAML(body []byte, obj Object) (doubts []error, err error) {
	data, duplicates := yaml.YAMLToJSONStrict(body)
	if duplicates != nil {
		if data, err = yaml.YAMLToJSON(body); err != nil {
			return nil, err
		}
		doubts = append(doubts, duplicates)
	}
	unknown, err := kjson.UnmarshalStrict(data, obj)
	return append(doubts, unknown...), err
}

// protobufMagic comes before an envelope, which holds the apiVersion, the kind and the object's own bytes.
var protobufMagic = []byte("k8s\x00")

func unmarshalProtobuf(data []byte, obj Object) error {
	data, found := bytes.CutPrefix(data, protobufMagic)
	if !found {
		return errors.New("the data does not begin with the prefix of a Kubernetes protobuf message")
	}
	var envelope runtime.Unknown
	if err := envelope.Unmarshal(data); err != nil {
		return err
	}
	if envelope.Kind != "" {
		obj.GetObjectKind().SetGroupVersionKind(envelope.GroupVersionKind())
	}
	return obj.(Message).Unmarshal(envelope.Raw)
}
