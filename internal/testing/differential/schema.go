package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const definitionsPath = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

// A schema is what OpenAPI says about a value.
type schema struct {
	Ref                  string `json:"$ref"`
	Type, Format         string
	Description          string
	Enum                 []any
	Required             []string
	Properties           map[string]*schema
	Items                *schema
	AdditionalProperties *schema
	Kinds                []groupVersionKind `json:"x-kubernetes-group-version-kind"`

	name    string   // of the type, such as Quantity, if it has one
	field   string   // the name of the field that holds it
	words   []string // those that its description quotes
	numbers []int64  // those that its description names, which are mostly its bounds
}

type groupVersionKind struct{ Group, Version, Kind string }

func (k groupVersionKind) String() string {
	return strings.TrimPrefix(k.Group+"/"+k.Version, "/") + " " + k.Kind
}

func kindOf(obj object) string { return fmt.Sprint(obj["apiVersion"], " ", obj["kind"]) }

// openAPI is the real server's description of itself.
type openAPI struct {
	Definitions map[string]*schema
	Paths       map[string]struct {
		Post *struct {
			Kind groupVersionKind `json:"x-kubernetes-group-version-kind"`
		}
	}

	kinds       map[string]*schema
	collections map[string]string // the path at which each kind is created
}

func readOpenAPI(ctx context.Context, server *side) (*openAPI, error) {
	got, err := server.send(ctx, request{method: http.MethodGet, path: "/openapi/v2"})
	if err != nil {
		return nil, err
	}
	api := &openAPI{kinds: map[string]*schema{}, collections: map[string]string{}}
	if err := json.Unmarshal(got.body, api); err != nil {
		return nil, fmt.Errorf("/openapi/v2: %w", err)
	}
	for name, definition := range api.Definitions {
		definition.name = name[strings.LastIndex(name, ".")+1:]
		for _, kind := range definition.Kinds {
			api.kinds[kind.String()] = definition
		}
	}
	for _, definition := range api.Definitions {
		api.link(definition)
	}
	for path, methods := range api.Paths {
		if methods.Post != nil && !strings.Contains(path, "{name}") {
			api.collections[methods.Post.Kind.String()] = path
		}
	}
	return api, nil
}

var (
	quoted = regexp.MustCompile("(?:[\"'`]|- )([A-Za-z*/][\\w./*-]*)[\"'`:]")
	number = regexp.MustCompile(`\b\d{1,10}\b`)
)

// link replaces the references below a schema with what they name, and reads the descriptions.
func (api *openAPI) link(s *schema) {
	resolve := func(child *schema, field, description string) *schema {
		if child == nil {
			return nil
		}
		if child.Ref != "" {
			return api.Definitions[strings.TrimPrefix(child.Ref, "#/definitions/")]
		}
		child.field, child.Description = field, description
		api.link(child)
		return child
	}
	for name, property := range s.Properties {
		s.Properties[name] = resolve(property, name, property.Description)
	}
	s.Items, s.AdditionalProperties = resolve(s.Items, s.field, s.Description), resolve(s.AdditionalProperties, s.field, s.Description)
	for _, match := range quoted.FindAllStringSubmatch(s.Description, -1) {
		s.words = append(s.words, match[1])
	}
	for _, match := range number.FindAllString(s.Description, -1) {
		n, _ := strconv.ParseInt(match, 10, 64)
		s.numbers = append(s.numbers, n)
	}
}

// define adds the kind of a CustomResourceDefinition's first version.
func (api *openAPI) define(definition object) error {
	var s schema
	if err := json.Unmarshal([]byte(compact(valueAt(definition, "spec/versions/0/schema/openAPIV3Schema"))), &s); err != nil {
		return err
	}
	api.link(&s)
	s.Properties["metadata"] = api.kinds["v1 Pod"].Properties["metadata"]
	version := fmt.Sprint(valueAt(definition, "spec/group"), "/", valueAt(definition, "spec/versions/0/name"))
	kind := fmt.Sprint(version, " ", valueAt(definition, "spec/names/kind"))
	api.kinds[kind] = &s
	api.collections[kind] = fmt.Sprint("/apis/", version, "/namespaces/{namespace}/", valueAt(definition, "spec/names/plural"))
	return nil
}

// child returns the schema one step down, or nil.
func (s *schema) child(step string) *schema {
	switch {
	case s.Items != nil:
		return s.Items
	case s.AdditionalProperties != nil:
		return s.AdditionalProperties
	}
	return s.Properties[step]
}

// paths returns the way to every field below a schema. A type that holds itself is not entered again.
func (s *schema) paths(prefix string, above []*schema) (paths []string) {
	if slices.Contains(above, s) {
		return nil
	}
	steps := slices.Sorted(maps.Keys(s.Properties))
	if s.Items != nil {
		steps = []string{"0"}
	} else if s.AdditionalProperties != nil && s.AdditionalProperties.Properties != nil {
		steps = []string{"key"}
	}
	for _, step := range steps {
		paths = append(paths, join(prefix, step))
		paths = append(paths, s.child(step).paths(join(prefix, step), append(above, s))...)
	}
	return paths
}

// visit calls a function for each value inside another that the schema knows.
func (s *schema) visit(path string, value any, see func(path string, s *schema, value any)) {
	see(path, s, value)
	for step, child := range children(value) {
		if below := s.child(step); below != nil {
			below.visit(join(path, step), child, see)
		}
	}
}
