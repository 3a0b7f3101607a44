package main

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

//go:embed samples
var sampleFiles embed.FS

// A sample is a valid object for the generator to spoil: one document of samples/*.yaml.
type sample struct {
	Object object `json:"object"`
	// Definition is the CustomResourceDefinition that the object needs.
	Definition object `json:"definition,omitempty"`
	// Settled is a PATH=VALUE that the server fills in by itself, soon after the create. An update would race with that.
	Settled string `json:"settled,omitempty"`
	// Status is stored before the updates.
	Status object `json:"status,omitempty"`
	// Actions are valid bodies for the subresources that take another kind, by their names.
	Actions map[string]object `json:"actions,omitempty"`
	// Edits are those that chance would seldom find, by route. Each is tried alone, and with further edits.
	Edits map[string][]edit `json:"edits,omitempty"`
}

func (s *sample) kind() string { return fmt.Sprint(s.Object["kind"]) }

func (s *sample) name() string {
	name, _ := valueAt(s.Object, "metadata/name").(string)
	return name
}

func (s *sample) title() string { return s.kind() + "/" + s.name() }

func readSamples() (samples []sample, err error) {
	files, _ := fs.Glob(sampleFiles, "samples/*.yaml")
	for _, file := range files {
		text, _ := sampleFiles.ReadFile(file)
		for i, document := range strings.Split(string(text), "\n---\n") {
			var s sample
			data, err := yaml.YAMLToJSONStrict([]byte(document))
			if err == nil {
				err = json.Unmarshal(data, &s)
			}
			if err != nil {
				return nil, fmt.Errorf("%s, document %d: %w", file, i+1, err)
			}
			samples = append(samples, s)
		}
	}
	return samples, nil
}
