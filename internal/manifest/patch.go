package manifest

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
)

// Annotated returns a copy of an object that records itself as the last applied.
func Annotated(object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	object = object.DeepCopy()
	annotations, _, err := unstructured.NestedNullCoercingStringMap(object.Object, "metadata", "annotations")
	if err != nil {
		return nil, err
	}
	if annotations == nil {
		annotations = map[string]string{}
	}
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	object.SetAnnotations(annotations)
	record, err := object.MarshalJSON()
	if err != nil {
		return nil, err
	}
	// Large CRDs do not fit in an annotation. kubectl gives up on them; here they go without the record.
	annotations[corev1.LastAppliedConfigAnnotation] = string(record)
	if validation.ValidateAnnotationsSize(annotations) != nil {
		delete(annotations, corev1.LastAppliedConfigAnnotation)
	}
	if len(annotations) == 0 {
		annotations = nil
	}
	object.SetAnnotations(annotations)
	return object, nil
}

// ThreeWayPatch returns the patch that takes a live object to an [Annotated] one.
func ThreeWayPatch(wanted, live *unstructured.Unstructured) (types.PatchType, []byte, error) {
	last := []byte(live.GetAnnotations()[corev1.LastAppliedConfigAnnotation])
	file, err := wanted.MarshalJSON()
	if err != nil {
		return "", nil, err
	}
	current, err := live.MarshalJSON()
	if err != nil {
		return "", nil, err
	}
	// Only a Go type says how to merge a list by its items' names. Without one, a list is replaced whole.
	if !scheme.Scheme.Recognizes(wanted.GroupVersionKind()) {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(last, file, current)
		return types.MergePatchType, patch, err
	}
	typed, err := scheme.Scheme.New(wanted.GroupVersionKind())
	if err != nil {
		return "", nil, err
	}
	rules, err := strategicpatch.NewPatchMetaFromStruct(typed)
	if err != nil {
		return "", nil, err
	}
	patch, err := strategicpatch.CreateThreeWayMergePatch(last, file, current, rules, true)
	return types.StrategicMergePatchType, patch, err
}
