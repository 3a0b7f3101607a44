package verbs

import (
	"context"
	"fmt"
	"strconv"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// An edit returns what the client wants in place of old, with its owners tracked. It leaves old as it is.
type edit func(old kinds.Object) (kinds.Object, error)

// Update replaces an object with the body.
func (v *Verbs) Update(ctx context.Context, w *Write) (Result, error) {
	// A body that is wrong in itself is refused as such, whether or not the object exists.
	parsed, err := w.parse(ctx)
	if err != nil {
		return Result{}, err
	}
	if err := w.place(parsed); err != nil {
		return Result{}, err
	}
	dropRepeatedOwners(ctx, parsed)
	return v.modify(ctx, w, w.createsOnUpdate(), func(old kinds.Object) (kinds.Object, error) {
		if err := w.checkUID(parsed, old); err != nil {
			return nil, err
		}
		obj := parsed.DeepCopyObject().(kinds.Object)
		if old.GetUID() == "" { // It is being created.
			wipeSystemFields(obj)
		}
		return w.trackOwners(ctx, obj, old)
	})
}

// modify is all that update, patch and apply have in common.
func (v *Verbs) modify(ctx context.Context, w *Write, mayCreate bool, edit edit) (Result, error) {
	result, err := v.guarded(ctx, w.Target, func(old kinds.Object) (*change, error) {
		switch {
		case old != nil:
			return v.planUpdate(ctx, w, old, edit)
		case mayCreate:
			return v.planCreateByUpdate(ctx, w, edit)
		}
		return nil, w.notFound()
	})
	if err == nil {
		result.Object, err = w.toView(result.Object)
	}
	return result, err
}

// planUpdate takes an edit through every stage but the commit.
func (v *Verbs) planUpdate(ctx context.Context, w *Write, old kinds.Object, edit edit) (*change, error) {
	shown, err := w.toViewWithOwners(old)
	if err != nil {
		return nil, err
	}
	obj, err := edit(shown)
	if err != nil {
		return nil, err
	}
	request := w.request(admissionv1.Update, obj, shown, w.Options, w.DryRun)
	if obj, err = v.mutate(ctx, w.Target, request); err != nil {
		return nil, err
	}
	if obj, err = w.fromView(ctx, obj, old); err != nil {
		return nil, err
	}
	if err := w.checkVersion(obj, old); err != nil {
		return nil, err
	}
	inherit(obj, old)
	w.rules().Prepare(ctx, obj, old)
	keepTimesIfUnchanged(obj, old)

	c := &change{Target: w.Target, obj: obj, request: request, dryRun: w.DryRun, applied: w.isApply()}
	if c.with, err = v.allocate(w, obj, old); err != nil {
		return nil, err
	}
	if old.GetDeletionTimestamp() != nil && removable(w.Kind, obj) { // This update takes off the last finalizer.
		c.remove, c.with = true, v.release(w.Kind, old)
	}
	return c, v.check(ctx, w.Target, request, obj, old)
}

// checkUID keeps a write that was meant for one object from reaching a later one of the same name.
func (t Target) checkUID(obj, old kinds.Object) error {
	if uid := obj.GetUID(); uid != "" && uid != old.GetUID() {
		return t.conflict(fmt.Errorf("Precondition failed: UID in precondition: %s, UID in object meta: %s", uid, old.GetUID())) //nolint:staticcheck // Clients match it.
	}
	return nil
}

// checkVersion is what prevents a lost update: a client that read an older object must read again.
func (t Target) checkVersion(obj, old kinds.Object) error {
	given := obj.GetResourceVersion()
	switch _, err := strconv.ParseUint(given, 10, 64); {
	case given != "" && err != nil: // Kubernetes answers 500. A conflict would have the client retry in vain.
		return fmt.Errorf("metadata.resourceVersion %q is not one that the server gave out", given)
	case (given == "" || given == "0") && t.Kind.NeedResourceVersion:
		return apierrors.NewInvalid(schema.GroupKind{Group: t.Kind.GVK.Group, Kind: t.Kind.Resource}, t.Name, field.ErrorList{
			field.Invalid(field.NewPath("metadata", "resourceVersion"), 0, "must be specified for an update"),
		})
	case given != "" && given != "0" && given != old.GetResourceVersion():
		return t.conflict(kinds.ErrModified)
	}
	return nil
}

// planCreateByUpdate asks for the right to create, since the request was authorized only as an update or patch.
func (v *Verbs) planCreateByUpdate(ctx context.Context, w *Write, edit edit) (*change, error) {
	obj, err := edit(w.Kind.Codec.New())
	if err != nil {
		return nil, err
	}
	if obj.GetUID() != "" {
		return nil, w.conflict(fmt.Errorf("uid mismatch: the provided object specified UID %s, and no existing object was found", obj.GetUID()))
	}
	user, _ := request.UserFrom(ctx)
	decision, _, _ := v.Guard.Authorizer().Authorize(ctx, authorizer.AttributesRecord{
		User: user, Verb: "create", ResourceRequest: true, Namespace: w.Namespace, Name: w.Name,
		APIGroup: w.Kind.GVK.Group, APIVersion: w.Kind.GVK.Version, Resource: w.Kind.Resource,
	})
	if decision != authorizer.DecisionAllow {
		return nil, apierrors.NewForbidden(w.Kind.GroupResource(), w.Name,
			fmt.Errorf("it does not exist, and user %q cannot create resource %q", user.GetName(), w.Kind.Resource))
	}
	whole := *w
	whole.Subresource = ""
	c, err := v.planCreate(ctx, &whole, obj)
	if err != nil {
		return nil, err
	}
	return c, w.place(c.obj)
}
