package dashboard

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/yaml"

	"github.com/minikubeapi/minikube-api/internal/terminal"
)

const shownFields = 300

// A document is one stored value, made fit to read.
type document struct {
	lines   []string // YAML, without managedFields
	owners  []owner
	secrets map[string]secret // by path
}

// A secret is a value that is not shown. Its count lets a diff show that it changed.
type secret struct {
	value   any
	changes int
}

type owner struct {
	Manager     string   `json:"manager"`
	Operation   string   `json:"operation"`
	Subresource string   `json:"subresource"`
	Fields      []string `json:"fields"`
	More        int      `json:"more"`
}

// read is given the document before this one, if there is any.
func read(value []byte, hide bool, previous *document) *document {
	d := &document{owners: []owner{}, secrets: map[string]secret{}}
	var object unstructured.Unstructured
	if err := kjson.Unmarshal(asJSON(value), &object.Object); err != nil || object.Object == nil {
		if d.lines = split(strings.ToValidUTF8(string(value), "\uFFFD")); hide {
			d.lines = []string{"(hidden)"}
		}
		return d
	}
	for _, managed := range object.GetManagedFields() {
		d.owners = append(d.owners, ownerOf(managed))
	}
	unstructured.RemoveNestedField(object.Object, "metadata", "managedFields")
	if hide {
		// kubectl apply keeps a copy of the whole Secret in an annotation.
		d.hide(object.Object, previous, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
		for _, field := range []string{"data", "stringData"} {
			values, isMap := object.Object[field].(map[string]any)
			for name := range values {
				d.hide(object.Object, previous, field, name)
			}
			if !isMap {
				d.hide(object.Object, previous, field)
			}
		}
	}
	text, err := yaml.Marshal(object.Object)
	if err != nil {
		text, _ = json.MarshalIndent(object.Object, "", "  ") // YAML has no way to hold some characters.
	}
	d.lines = split(string(text))
	return d
}

func (d *document) hide(object map[string]any, previous *document, path ...string) {
	value, found, _ := unstructured.NestedFieldNoCopy(object, path...)
	if !found {
		return
	}
	name, now := strings.Join(path, "."), secret{value: value}
	if previous != nil {
		if before, had := previous.secrets[name]; had {
			if now.changes = before.changes; !reflect.DeepEqual(before.value, value) {
				now.changes++
			}
		}
	}
	d.secrets[name] = now
	mask := "(hidden)"
	if now.changes > 0 {
		mask = fmt.Sprintf("(hidden, change %d)", now.changes)
	}
	_ = unstructured.SetNestedField(object, mask, path...) // The path was just found.
}

func ownerOf(managed metav1.ManagedFieldsEntry) owner {
	o := owner{Manager: terminal.Line(managed.Manager), Operation: string(managed.Operation), Subresource: managed.Subresource, Fields: []string{}}
	var set fieldpath.Set
	if managed.FieldsV1 != nil && set.FromJSON(bytes.NewReader(managed.FieldsV1.GetRawBytes())) == nil {
		set.Leaves().Iterate(func(path fieldpath.Path) { o.Fields = append(o.Fields, terminal.Line(path.String())) })
	}
	o.Fields, o.More = first(o.Fields, shownFields)
	return o
}
