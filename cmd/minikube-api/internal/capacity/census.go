package capacity

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// census adds up stored values.
type census struct {
	kinds       map[schema.GroupKind]Kind
	versions    map[schema.GroupKind]map[string]int
	definitions []apiextensionsv1.CustomResourceDefinition
	unreadable  []string
}

func newCensus() *census {
	return &census{kinds: map[schema.GroupKind]Kind{}, versions: map[schema.GroupKind]map[string]int{}, unreadable: []string{}}
}

func (c *census) count(key string, value []byte) {
	gvk, managedFields, err := inspect(value)
	if err == nil && gvk.GroupKind() == apiextensionsv1.Kind("CustomResourceDefinition") {
		var definition apiextensionsv1.CustomResourceDefinition
		if err = json.Unmarshal(value, &definition); err == nil {
			c.definitions = append(c.definitions, definition)
		}
	}
	if err != nil {
		c.unreadable = append(c.unreadable, fmt.Sprintf("%s is not counted: its %d bytes cannot be read as an object", key, len(value)))
		return
	}
	name := gvk.GroupKind()
	kind := c.kinds[name]
	kind.Objects++
	kind.Bytes += len(value)
	kind.ManagedFieldsBytes += managedFields
	c.kinds[name] = kind
	if c.versions[name] == nil {
		c.versions[name] = map[string]int{}
	}
	c.versions[name][gvk.Version]++
}

// inspect returns the kind of a stored value, and how many of its bytes are managedFields.
func inspect(value []byte) (gvk schema.GroupVersionKind, managedFields int, err error) {
	// We store JSON, but a snapshot of a real cluster holds protobuf.
	if data, found := bytes.CutPrefix(value, []byte("k8s\x00")); found {
		var envelope runtime.Unknown
		var object metav1.PartialObjectMetadata
		err = errors.Join(envelope.Unmarshal(data), object.Unmarshal(envelope.Raw))
		for _, entry := range object.ManagedFields {
			managedFields += entry.Size()
		}
		return envelope.GroupVersionKind(), managedFields, err
	}
	var object struct {
		metav1.TypeMeta
		Metadata struct{ ManagedFields json.RawMessage }
	}
	if err = json.Unmarshal(value, &object); err == nil && object.Kind == "" {
		err = errors.New("it has no kind")
	}
	return object.GroupVersionKind(), len(object.Metadata.ManagedFields), err
}

func (c *census) report() Report {
	report := Report{Kinds: []Kind{}, CRDs: []CRD{}, Warnings: c.unreadable}
	for name, kind := range c.kinds {
		kind.Kind, kind.MeanBytes = name.String(), kind.Bytes/kind.Objects
		report.Kinds = append(report.Kinds, kind)
	}
	for _, definition := range c.definitions {
		crd := CRD{Name: definition.Name, Objects: map[string]int{}}
		for _, version := range definition.Spec.Versions {
			crd.Objects[version.Name] = 0
			if version.Storage {
				crd.StorageVersion = version.Name
			}
		}
		// A CRD whose names conflict with another's has no accepted kind, and so no objects.
		maps.Copy(crd.Objects, c.versions[schema.GroupKind{Group: definition.Spec.Group, Kind: definition.Status.AcceptedNames.Kind}])
		report.CRDs = append(report.CRDs, crd)
	}
	return report
}
