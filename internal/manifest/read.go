package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/kubernetes/scheme"
)

// Document is one object, and where it came from.
type Document struct {
	Object *unstructured.Unstructured
	Place  string // such as "crds/widget.yaml, document 2"
	// IfAbsent leaves an existing object as it is.
	IfAbsent bool
}

// Disk is the operating system's files. Unlike os.DirFS, it takes absolute paths and "..".
var Disk fs.FS = disk{}

type disk struct{}

func (disk) Open(name string) (fs.File, error) { return os.Open(name) }

// Read parses files, and the YAML and JSON files directly inside folders.
func Read(fsys fs.FS, paths ...string) ([]Document, error) {
	if len(paths) == 0 {
		return nil, errors.New("no file or folder is named")
	}
	var documents []Document
	for _, name := range paths {
		found, err := readPath(fsys, name)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s holds no objects", name)
		}
		documents = append(documents, found...)
	}
	return documents, nil
}

// ReadArguments is Read for the values of a command's -f, where "-" is its standard input.
func ReadArguments(stdin io.Reader, paths []string) ([]Document, error) {
	if !slices.Contains(paths, "-") {
		return Read(Disk, paths...)
	}
	if len(paths) > 1 {
		return nil, errors.New("standard input cannot be read together with files")
	}
	data, err := io.ReadAll(stdin)
	if err != nil {
		return nil, err
	}
	documents, err := Parse("standard input", data)
	if err == nil && len(documents) == 0 {
		err = errors.New("standard input holds no objects")
	}
	return documents, err
}

func readPath(fsys fs.FS, name string) ([]Document, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		data, err := fs.ReadFile(fsys, name)
		if err != nil {
			return nil, err
		}
		return Parse(name, data)
	}
	entries, err := fs.ReadDir(fsys, name)
	if err != nil {
		return nil, err
	}
	var documents []Document
	for _, entry := range entries {
		if entry.IsDir() || !isManifest(strings.ToLower(entry.Name())) {
			continue
		}
		found, err := readPath(fsys, path.Join(name, entry.Name()))
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
	return documents, nil
}

// isManifest leaves out editors' hidden files, and the files of kustomize that kubebuilder puts among manifests.
func isManifest(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) && !strings.HasPrefix(name, ".") &&
		!slices.Contains([]string{"kustomization", "kustomizeconfig"}, strings.TrimSuffix(name, path.Ext(name)))
}

// Parse reads YAML documents or JSON values. The name is for errors.
func Parse(name string, data []byte) ([]Document, error) {
	text := transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop))
	decoder := yaml.NewYAMLOrJSONDecoder(text, 4096)
	var documents []Document
	for number := 1; ; {
		place := fmt.Sprintf("%s, document %d", name, number)
		var raw json.RawMessage
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
		// Comments before the first --- are no document to the person who counts them.
		if len(raw) == 0 || string(raw) == "null" {
			continue
		}
		var value any
		if err := utiljson.Unmarshal(raw, &value); err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
		found, err := unpack(place, value)
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
		number++
	}
}

// unpack returns an object, or the items of a list.
func unpack(place string, value any) ([]Document, error) {
	fields, _ := value.(map[string]any)
	object := &unstructured.Unstructured{Object: fields}
	switch {
	case object.GetAPIVersion() == "" || object.GetKind() == "":
		return nil, fmt.Errorf("%s: an object needs an apiVersion and a kind", place)
	case object.IsList() && strings.HasSuffix(object.GetKind(), "List"):
		var documents []Document
		for i, item := range fields["items"].([]any) {
			found, err := unpack(fmt.Sprintf("%s, item %d", place, i+1), item)
			if err != nil {
				return nil, err
			}
			documents = append(documents, found...)
		}
		return documents, nil
	case object.GetName() == "":
		return nil, fmt.Errorf("%s: the %s needs a metadata.name that is a string", place, object.GetKind())
	}
	return []Document{{Object: object, Place: place}}, nil
}

// From makes a document of a Go value. One that is not of a built-in type must name its apiVersion and kind.
func From(place string, object runtime.Object) ([]Document, error) {
	var fields map[string]any
	data, err := json.Marshal(object)
	if err == nil {
		err = utiljson.Unmarshal(data, &fields)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", place, err)
	}
	if fields != nil && fields["kind"] == nil {
		if kinds, _, err := scheme.Scheme.ObjectKinds(object); err == nil {
			fields["apiVersion"], fields["kind"] = kinds[0].ToAPIVersionAndKind()
		}
	}
	// A Go value has a status whether its author wants one or not, and it would always differ from the live one.
	delete(fields, "status")
	return unpack(place, fields)
}
