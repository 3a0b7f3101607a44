package verbs

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/warning"

	"github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// collectionWorkers is how many objects of a collection are deleted at once.
const collectionWorkers = 8

// Delete removes an object, or marks it for deletion if something must happen first.
func (v *Verbs) Delete(ctx context.Context, t Target, options *metav1.DeleteOptions) (Result, error) {
	warnOfOrphans(ctx, t.Kind, options)
	return v.changeExisting(ctx, t, func(old kinds.Object) (*change, error) {
		request := t.request(admissionv1.Delete, nil, old, options, len(options.DryRun) > 0)
		if err := v.Admission.Mutate(ctx, request); err != nil {
			return nil, err
		}
		if err := v.Admission.Validate(ctx, request); err != nil {
			return nil, err
		}
		return v.planDelete(ctx, t, old, options)
	})
}

func warnOfOrphans(ctx context.Context, kind *kinds.Kind, options *metav1.DeleteOptions) {
	noPolicy := options.PropagationPolicy == nil && options.OrphanDependents == nil //nolint:staticcheck // Old clients still send it.
	if text := kind.Deletion.OrphanWarning; text != "" && noPolicy {
		warning.AddWarning(ctx, "", text)
	}
}

// changeExisting runs a plan on an object that must exist. One of a kind with grace periods is marked even if it
// gets none, so that its watchers always see it terminate, and then takes a second write to remove.
func (v *Verbs) changeExisting(ctx context.Context, t Target, plan plan) (Result, error) {
	marked, err := v.guarded(ctx, t, func(old kinds.Object) (*change, error) {
		if old == nil {
			return nil, t.notFound()
		}
		return plan(old)
	})
	if err != nil || marked.Removed || marked.Revision == 0 || t.Kind.Deletion.GracePeriod == nil ||
		marked.Object.GetDeletionTimestamp() == nil || !removable(t.Kind, marked.Object) {
		return marked, err
	}
	removed, err := v.guarded(ctx, t, func(old kinds.Object) (*change, error) {
		if old == nil || old.GetUID() != marked.Object.GetUID() {
			return nil, t.notFound()
		}
		return &change{Target: t, obj: old, remove: removable(t.Kind, old)}, nil
	})
	if apierrors.IsNotFound(err) { // Somebody else was quicker.
		return marked, nil
	}
	return removed, err
}

func (v *Verbs) planDelete(ctx context.Context, t Target, obj kinds.Object, options *metav1.DeleteOptions) (*change, error) {
	if err := t.checkPreconditions(obj, options.Preconditions); err != nil {
		return nil, err
	}
	c := &change{Target: t, obj: obj, dryRun: len(options.DryRun) > 0}
	if obj.GetDeletionTimestamp() != nil && pending(t.Kind, obj) {
		return c, nil // It is being cleaned up, and a second delete changes nothing.
	}
	setPropagation(t.Kind, obj, options)
	if c.remove = !mark(t.Kind, obj, options, clock.From(ctx).Stamp()); c.remove {
		c.with = v.release(t.Kind, obj)
	}
	return c, nil
}

// checkPreconditions lets a client delete the object that it saw, and not a newer one of the same name.
func (t Target) checkPreconditions(obj kinds.Object, want *metav1.Preconditions) error {
	kind := schema.GroupResource{Group: t.Kind.GVK.Group, Resource: t.Kind.GVK.Kind}
	switch {
	case want == nil:
	case want.UID != nil && *want.UID != obj.GetUID():
		return apierrors.NewConflict(kind, t.Name, fmt.Errorf("the UID in the precondition (%s) does not match the UID in record (%s). "+
			"The object might have been deleted and then recreated", *want.UID, obj.GetUID()))
	case want.ResourceVersion != nil && *want.ResourceVersion != obj.GetResourceVersion():
		return apierrors.NewConflict(kind, t.Name, fmt.Errorf("the ResourceVersion in the precondition (%s) does not match the ResourceVersion in record (%s). "+
			"The object might have been modified", *want.ResourceVersion, obj.GetResourceVersion()))
	}
	return nil
}

// DeleteCollection deletes what a list finds, one object at a time and so not atomically, and returns that list.
func (v *Verbs) DeleteCollection(ctx context.Context, t Target, which *internalversion.ListOptions, options *metav1.DeleteOptions) (*List, error) {
	warnOfOrphans(ctx, t.Kind, options)
	list, err := v.List(ctx, t, which)
	if err != nil {
		return nil, err
	}
	var workers errgroup.Group
	workers.SetLimit(collectionWorkers)
	for _, item := range list.Items {
		if ctx.Err() != nil {
			break
		}
		one := Target{Kind: t.Kind}
		one.Namespace, one.Name = nameOf(t.Kind, item.Key)
		workers.Go(func() error {
			return v.Recover("deletecollection "+t.Kind.Resource, func() error {
				if _, err := v.Delete(ctx, one, options); !apierrors.IsNotFound(err) {
					return err
				}
				return nil
			})
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	return list, ctx.Err()
}

// DeleteAll deletes every object of a kind on the server's own behalf, as it must before their CRD can go.
func (v *Verbs) DeleteAll(ctx context.Context, kind *kinds.Kind) error {
	ctx = request.WithUser(ctx, &user.DefaultInfo{Name: user.APIServerUser, Groups: []string{user.SystemPrivilegedGroup}})
	_, err := v.DeleteCollection(ctx, Target{Kind: kind}, &internalversion.ListOptions{}, &metav1.DeleteOptions{})
	return err
}
