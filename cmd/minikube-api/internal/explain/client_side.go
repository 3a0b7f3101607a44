package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/minikubeapi/minikube-api/internal/manifest"
)

func (a attempt) clientSide(ctx context.Context) (Plan, error) {
	last := &unstructured.Unstructured{}
	if record := a.live.GetAnnotations()[corev1.LastAppliedConfigAnnotation]; record != "" {
		if err := json.Unmarshal([]byte(record), &last.Object); err != nil {
			return Plan{}, fmt.Errorf("the annotation %s: %w", corev1.LastAppliedConfigAnnotation, err)
		}
	}
	result, err := a.tryPatch(ctx)
	if err != nil {
		return Plan{}, err
	}
	var tags patchTags
	if typed, err := scheme.Scheme.New(a.file.GroupVersionKind()); err == nil {
		tags.root, _ = strategicpatch.NewPatchMetaFromStruct(typed)
	}
	return Plan{result: result, Fields: a.align(tags, last, result, func(f *Field, _ fieldpath.Path) { f.Reason = threeWayReason(*f) })}, nil
}

// tryPatch sends what kubectl would, as a dry run.
func (a attempt) tryPatch(ctx context.Context) (*unstructured.Unstructured, error) {
	wanted, err := manifest.Annotated(a.file)
	if err != nil {
		return nil, err
	}
	manager := cmp.Or(a.manager, manifest.FieldManager)
	if !a.exists() {
		return a.resource.Create(ctx, wanted, metav1.CreateOptions{DryRun: dryRun, FieldManager: manager, FieldValidation: metav1.FieldValidationStrict})
	}
	patchType, patch, err := manifest.ThreeWayPatch(wanted, a.live)
	if err != nil {
		return nil, err
	}
	return a.resource.Patch(ctx, wanted.GetName(), patchType, patch,
		metav1.PatchOptions{DryRun: dryRun, FieldManager: manager, FieldValidation: metav1.FieldValidationStrict})
}

func threeWayReason(f Field) string {
	switch {
	case f.File != nil && same(f.File, f.LastApplied) && same(f.File, f.Result) && !same(f.File, f.Live):
		return "changed by somebody else, and put back"
	case f.File != nil:
		return reasonInFile(f)
	case f.LastApplied != nil:
		return reasonDropped(f)
	case same(f.Live, f.Result):
		return "in neither file, so kept"
	default:
		return reasonChanged(f)
	}
}

// patchTags is the shape that the tags of a Go type give. A custom kind has none, so each of its lists is one value.
type patchTags struct {
	root strategicpatch.LookupPatchMeta
}

func (t patchTags) whole(path fieldpath.Path, value any) bool {
	if _, isList := value.([]any); !isList {
		return false
	}
	tags := t.of(path)
	return !slices.Contains(tags.GetPatchStrategies(), "merge")
}

func (t patchTags) item(list fieldpath.Path, item any) fieldpath.PathElement {
	tags := t.of(list)
	if fields, isMap := item.(map[string]any); isMap {
		return fieldpath.KeyElementByFields(tags.GetPatchMergeKey(), fields[tags.GetPatchMergeKey()])
	}
	return fieldpath.ValueElement(value.NewValueInterface(item))
}

// of returns the tags of a list, or none if the type has no such field.
func (t patchTags) of(list fieldpath.Path) (tags strategicpatch.PatchMeta) {
	parent := t.root
	for i, element := range list {
		if element.FieldName == nil || parent == nil {
			continue
		}
		lookup := parent.LookupPatchMetadataForStruct
		if i == len(list)-1 || list[i+1].FieldName == nil {
			lookup = parent.LookupPatchMetadataForSlice
		}
		var err error
		if parent, tags, err = lookup(*element.FieldName); err != nil {
			return strategicpatch.PatchMeta{}
		}
	}
	return tags
}
