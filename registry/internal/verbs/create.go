package verbs

import (
	"context"
	"errors"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/storage/names"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// nameAttempts is how often a generated name may turn out to be taken.
const nameAttempts = 8

// Create stores a new object, or carries out the command or question that the body is.
func (v *Verbs) Create(ctx context.Context, w *Write) (Result, error) {
	if w.View().Prefix == "" {
		return v.act(ctx, w)
	}
	for attempt := 1; ; attempt++ {
		obj, err := w.parse(ctx)
		if err != nil {
			return Result{}, err
		}
		w.Name = obj.GetName()
		wipeSystemFields(obj)
		dropRepeatedOwners(ctx, obj)
		if obj, err = w.trackOwners(ctx, obj, w.Kind.Codec.New()); err != nil {
			return Result{}, err
		}
		c, err := v.planCreate(ctx, w, obj)
		if err != nil {
			return Result{}, err
		}
		if given, _ := parseRevision(c.obj.GetResourceVersion()); given != 0 && !w.DryRun { // Kubernetes leaves this check to its storage.
			return Result{}, errors.New("resourceVersion should not be set on objects to be created")
		}
		// Nothing has looked whether the name is free: the transaction does, as only it can.
		result, err := v.commit(ctx, c, nil)
		conflict, lost := errors.AsType[*store.Conflict](err)
		if !lost {
			return result, err
		}
		if conflict.Key == c.key() && (w.Name != "" || attempt >= nameAttempts) {
			return Result{}, alreadyExists(ctx, c.Target, conflict.Current)
		}
	}
}

// planCreate takes a new object through every stage but the commit.
func (v *Verbs) planCreate(ctx context.Context, w *Write, obj kinds.Object) (*change, error) {
	if w.Kind.Terminating {
		return nil, apierrors.NewForbidden(w.Kind.GroupResource(), obj.GetName(), kinds.ErrDefinitionTerminating)
	}
	request := w.request(admissionv1.Create, obj, nil, w.Options, w.DryRun)
	obj, err := v.mutate(ctx, w.Target, request)
	if err != nil {
		return nil, err
	}
	if obj.GetName() == "" && obj.GetGenerateName() != "" {
		obj.SetName(names.SimpleNameGenerator.GenerateName(obj.GetGenerateName()))
		w.Kind.Codec.Default(obj) // A default may repeat the name.
	}
	stamp(ctx, obj)
	w.Kind.Prepare(ctx, obj, nil)

	c := &change{Target: w.Target, obj: obj, dryRun: w.DryRun, applied: w.isApply()}
	c.Name = obj.GetName()
	c.request = c.Target.request(admissionv1.Create, obj, nil, w.Options, w.DryRun)
	c.parents = v.parentsOf(c.request)
	if c.with, err = v.allocate(w, obj, nil); err != nil {
		return nil, err
	}
	return c, v.check(ctx, c.Target, c.request, obj, nil)
}

func alreadyExists(ctx context.Context, t Target, existing *store.Entry) error {
	taken := apierrors.NewAlreadyExists(t.Kind.GroupResource(), t.Name)
	if obj, err := decoded.Decode(ctx, t.Kind, existing); err == nil && obj.GetDeletionTimestamp() != nil {
		taken.ErrStatus.Message = "object is being deleted: " + taken.ErrStatus.Message
	}
	return taken
}
