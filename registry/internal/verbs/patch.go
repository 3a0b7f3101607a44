package verbs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/mergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/respond"
)

const (
	maxPatchOperations = 10_000
	maxCopying         = 3 * MaxBody // the sizes of the document after each copy operation, added up
)

// PatchTypes lists the media types of the patches that the target takes. A strategic merge needs a Go type,
// whose tags say which lists are merged and by what key.
func (t Target) PatchTypes() []string {
	all := []string{string(types.JSONPatchType), string(types.MergePatchType), string(types.ApplyYAMLPatchType)}
	if t.Kind.Custom {
		return all
	}
	return append(all, string(types.StrategicMergePatchType))
}

// Patch changes an object as the body describes.
//
// A client-side kubectl apply ends here too. Its three-way merge is the client's work: kubectl compares the file,
// the last applied file and the live object, and sends the outcome as an ordinary patch.
func (v *Verbs) Patch(ctx context.Context, w *Write) (Result, error) {
	if w.isApply() {
		return v.apply(ctx, w)
	}
	var form any = new(map[string]any)
	if w.MediaType == string(types.JSONPatchType) {
		form = new([]any)
	}
	duplicates, err := kjson.UnmarshalStrict(w.Body, form)
	if err != nil {
		return Result{}, apierrors.NewBadRequest("error decoding patch: " + err.Error())
	}
	return v.modify(ctx, w, false, func(old kinds.Object) (kinds.Object, error) {
		patched, err := w.patch(old)
		if err != nil {
			return nil, err
		}
		obj, err := w.View().Codec.Parse(patched, runtime.ContentTypeJSON)
		if strict, ok := runtime.AsStrictDecodingError(err); ok {
			err = runtime.NewStrictDecodingError(slices.Concat(duplicates, strict.Errors()))
		} else if err == nil && len(duplicates) > 0 {
			err = runtime.NewStrictDecodingError(duplicates)
		}
		if err := w.checkStrict(ctx, err); err != nil {
			return nil, apierrors.NewInvalid(schema.GroupKind{}, "", field.ErrorList{
				field.Invalid(field.NewPath("patch"), string(w.Body), err.Error()),
			})
		}
		if err := w.place(obj); err != nil {
			return nil, err
		}
		return w.trackOwners(ctx, obj, old)
	})
}

// patch returns the JSON of old with the body applied.
func (w *Write) patch(old kinds.Object) ([]byte, error) {
	document, err := json.Marshal(old)
	if err != nil {
		return nil, err
	}
	switch types.PatchType(w.MediaType) {
	case types.JSONPatchType:
		return applyOperations(document, w.Body)
	case types.MergePatchType:
		if document, err = jsonpatch.MergePatch(document, w.Body); err != nil {
			return nil, apierrors.NewBadRequest(err.Error())
		}
		return document, nil
	}
	return strategicMerge(document, w.Body, old)
}

func strategicMerge(document, patch []byte, goType kinds.Object) (_ []byte, err error) {
	defer func() { // The library panics on some directives that do not fit their list. That is the client's fault.
		if recovered := recover(); recovered != nil {
			err = apierrors.NewBadRequest(fmt.Sprintf("the strategic merge patch does not fit the object: %v", recovered))
		}
	}()
	document, err = strategicpatch.StrategicMergePatch(document, patch, goType)
	switch {
	case errors.Is(err, mergepatch.ErrNoListOfLists), errors.Is(err, mergepatch.ErrPatchContentNotMatchRetainKeys):
		return nil, unprocessable(err)
	case slices.Contains(malformedMerges, err):
		return nil, apierrors.NewBadRequest(err.Error())
	}
	return document, err
}

var malformedMerges = []error{
	mergepatch.ErrBadJSONDoc, mergepatch.ErrBadPatchFormatForPrimitiveList, mergepatch.ErrBadPatchFormatForRetainKeys,
	mergepatch.ErrBadPatchFormatForSetElementOrderList, mergepatch.ErrUnsupportedStrategicMergePatchFormat,
}

func applyOperations(document, body []byte) ([]byte, error) {
	operations, err := jsonpatch.DecodePatch(body)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	if len(operations) > maxPatchOperations {
		return nil, apierrors.NewRequestEntityTooLargeError(fmt.Sprintf(
			"a JSON patch may have %d operations, and this one has %d", maxPatchOperations, len(operations)))
	}
	// Each copy can double the document, so it is measured after each. The library's own limit is a global.
	for room := maxCopying; len(operations) > 0; {
		n := 1 + slices.IndexFunc(operations[:len(operations)-1], func(op jsonpatch.Operation) bool { return op.Kind() == "copy" })
		if n == 0 {
			n = len(operations)
		}
		if document, err = operations[:n].Apply(document); err != nil {
			return nil, unprocessable(err)
		}
		if operations, room = operations[n:], room-len(document); room < 0 {
			return nil, apierrors.NewRequestEntityTooLargeError("the copy operations of the patch are over the limit")
		}
	}
	return document, CheckBody(document, runtime.ContentTypeJSON)
}

func unprocessable(err error) error {
	failure := respond.Failure(http.StatusUnprocessableEntity, metav1.StatusReasonInvalid, "the patch cannot be applied: "+err.Error())
	failure.ErrStatus.Details = &metav1.StatusDetails{}
	return failure
}
