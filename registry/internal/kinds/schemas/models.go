package schemas

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"k8s.io/kube-openapi/pkg/validation/spec"
)

// Each line is a model's name, such as io.k8s.api.core.v1.Pod, a space, and its OpenAPI schema.
//
//go:embed models.txt
var modelsFile string

var models = sync.OnceValue(func() map[string]string {
	byName := map[string]string{}
	for line := range strings.Lines(modelsFile) {
		name, schema, _ := strings.Cut(line, " ")
		byName[name] = schema
	}
	return byName
})

// Fields returns the names of a model's fields. It is nil for an unknown model, and for one that is no object.
func Fields(model string) map[string]struct{} {
	var schema struct{ Properties map[string]struct{} }
	if json.Unmarshal([]byte(models()[model]), &schema) != nil {
		return nil
	}
	return schema.Properties
}

// Reachable returns the schemas of some models and of all that they refer to. They are the caller's to change.
func Reachable(names ...string) (map[string]*spec.Schema, error) {
	found := map[string]*spec.Schema{}
	for ; len(names) > 0; names = names[1:] {
		name := names[0]
		if found[name] != nil {
			continue
		}
		text := models()[name]
		found[name] = &spec.Schema{}
		if err := found[name].UnmarshalJSON([]byte(text)); err != nil {
			return nil, fmt.Errorf("reading the schema of %s: %w", name, err)
		}
		for _, rest := range strings.Split(text, `"#/components/schemas/`)[1:] {
			referred, _, _ := strings.Cut(rest, `"`)
			names = append(names, referred)
		}
	}
	return found, nil
}
