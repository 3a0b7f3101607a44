package verbs

import (
	"context"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/minikubeapi/minikube-api/registry/internal/admission"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

func (t Target) request(operation admissionv1.Operation, obj, old kinds.Object, options runtime.Object, dryRun bool) *admission.Request {
	r := &admission.Request{
		Operation: operation, Kind: t.Kind, Subresource: t.Subresource, Name: t.Name,
		Object: obj, Old: old, Options: options, DryRun: dryRun,
	}
	if r.Name == "" {
		r.Name = obj.GetName()
	}
	r.Namespace = t.Kind.RequestNamespace(t.Namespace, r.Name)
	return r
}

// mutate lets admission change the object, and fills in the defaults of whatever it added.
func (v *Verbs) mutate(ctx context.Context, t Target, r *admission.Request) (kinds.Object, error) {
	if err := v.Admission.Mutate(ctx, r); err != nil {
		return nil, err
	}
	t.View().Codec.Default(r.Object)
	dropRepeatedOwners(ctx, r.Object)
	return r.Object, t.placeInNamespace(r.Object)
}

// invalid turns what validation found into a 422, or into nil.
func invalid(kind *kinds.Kind, name string, errs field.ErrorList) error {
	if len(errs) == 0 {
		return nil
	}
	for _, err := range errs {
		rewordOwnerError(err)
	}
	return apierrors.NewInvalid(kind.GVK.GroupKind(), name, errs)
}

// rewordOwnerError undoes a change in the libraries, which are newer than the release that we answer as.
// In that release the path has no index, and a blank field is invalid, not required.
func rewordOwnerError(err *field.Error) {
	const list = "metadata.ownerReferences"
	index, found := strings.CutPrefix(err.Field, list+"[")
	if !found {
		return
	}
	_, rest, _ := strings.Cut(index, "]")
	err.Field = list + rest
	if err.Type == field.ErrorTypeRequired {
		err.Type, err.BadValue, err.Detail = field.ErrorTypeInvalid, "", "must not be empty"
	}
}

// check runs the last stages before a commit, none of which changes the object.
func (v *Verbs) check(ctx context.Context, t Target, r *admission.Request, obj, old kinds.Object) error {
	errs := t.rules().Validate(ctx, obj, old)
	if prefix := obj.GetGenerateName(); len(errs) == 0 && old != nil && prefix != old.GetGenerateName() {
		for _, problem := range content.IsPathSegmentPrefix(prefix) { // Not every route's rules look at it.
			errs = append(errs, field.Invalid(field.NewPath("metadata", "generateName"), prefix, problem))
		}
	}
	if err := invalid(t.Kind, obj.GetName(), errs); err != nil {
		return err
	}
	if err := v.Guard.CheckEscalation(ctx, obj, old); err != nil {
		return err
	}
	return v.Admission.Validate(ctx, r)
}
