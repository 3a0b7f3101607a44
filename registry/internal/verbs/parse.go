package verbs

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/warning"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// parse reads the body as a whole object.
func (w *Write) parse(ctx context.Context) (kinds.Object, error) {
	kind := w.View()
	obj, err := kind.Codec.Parse(w.Body, w.MediaType)
	if err := w.checkStrict(ctx, err); err != nil {
		if _, known := err.(apierrors.APIStatus); known {
			return nil, err
		}
		return nil, apierrors.NewBadRequest(fmt.Sprintf("%s in version %q cannot be handled as a %[1]s: %[3]v",
			kind.GVK.Kind, kind.GVK.Version, err))
	}
	return obj, w.placeInNamespace(obj)
}

// checkStrict drops an error about unknown or duplicate fields, with a warning for each, unless the client is strict.
func (w *Write) checkStrict(ctx context.Context, err error) error {
	strict, ok := runtime.AsStrictDecodingError(err)
	if !ok || w.FieldValidation == metav1.FieldValidationStrict {
		return err
	}
	if w.FieldValidation != metav1.FieldValidationIgnore {
		for _, problem := range strict.Errors() {
			warning.AddWarning(ctx, "", problem.Error())
		}
	}
	return nil
}

// placeInNamespace holds the object to the URL, which is all that authorization has seen.
func (t Target) placeInNamespace(obj kinds.Object) error {
	if t.Namespace != "" && obj.GetNamespace() != "" && obj.GetNamespace() != t.Namespace {
		return apierrors.NewBadRequest("the namespace of the provided object does not match the namespace sent on the request")
	}
	obj.SetNamespace(t.Namespace)
	return nil
}

// place is placeInNamespace for a URL that also has a name.
func (t Target) place(obj kinds.Object) error {
	if obj.GetName() != t.Name {
		return apierrors.NewBadRequest(fmt.Sprintf("the name of the object (%s) does not match the name on the URL (%s)",
			obj.GetName(), t.Name))
	}
	return t.placeInNamespace(obj)
}
