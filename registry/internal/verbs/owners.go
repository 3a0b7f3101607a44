package verbs

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

func (w *Write) fieldManager() (*managedfields.FieldManager, error) {
	if w.Subresource == "scale" {
		return w.View().FieldManager()
	}
	return w.rules().FieldManager()
}

// trackOwners notes in obj's managedFields that this writer now owns each field that differs from old.
// Every write does so, or a later apply could not tell whose value it is about to overwrite.
func (w *Write) trackOwners(ctx context.Context, obj, old kinds.Object) (kinds.Object, error) {
	manager, err := w.fieldManager()
	if err != nil {
		return nil, err
	}
	if w.tooWideToTrack(obj, old) {
		obj.SetManagedFields(nil) // The commit would drop them.
		return obj, nil
	}
	began := time.Now()
	before, after := w.withoutSameSpec(old, obj)
	tracked, err := manager.Update(before, after, w.Manager)
	if err != nil {
		// The object does not fit its schema, or that of an owner's version. The first is for validation to
		// explain. For the second Kubernetes lets the write through, and forgets who owned what.
		obj.SetManagedFields(nil)
		return obj, nil
	}
	obj.SetManagedFields(tracked.(kinds.Object).GetManagedFields())
	w.retime(ctx, obj, began)
	return obj, nil
}

// inOneVersion reports whether an object is built in, and all its owners wrote in the version of this write.
// The field manager then converts nothing, and short cuts around it are safe.
func (w *Write) inOneVersion(obj kinds.Object) bool {
	version := w.Kind.GVK.GroupVersion().String()
	foreign := func(owner metav1.ManagedFieldsEntry) bool { return owner.APIVersion != version }
	return !w.Kind.Custom && w.View() == w.Kind && !slices.ContainsFunc(obj.GetManagedFields(), foreign)
}

// withoutSameSpec halves the cost of tracking a status, which is most of what a cluster writes. The manager goes
// by what differs, so it need not walk a spec that is the same.
func (w *Write) withoutSameSpec(old, obj kinds.Object) (before, after kinds.Object) {
	if w.Subresource != "status" || !w.inOneVersion(old) || !w.inOneVersion(obj) {
		return old, obj
	}
	spec := func(of kinds.Object) reflect.Value { return reflect.ValueOf(of).Elem().FieldByName("Spec") }
	if !spec(old).IsValid() || !reflect.DeepEqual(spec(old).Addr().Interface(), spec(obj).Addr().Interface()) {
		return old, obj
	}
	blanked := func(whole kinds.Object) kinds.Object {
		blank := w.Kind.Codec.New()
		reflect.ValueOf(blank).Elem().Set(reflect.ValueOf(whole).Elem())
		spec(blank).SetZero()
		return blank
	}
	return blanked(old), blanked(obj)
}

// retime moves what the field manager has just stamped, by the system's clock, to the cluster's.
func (w *Write) retime(ctx context.Context, obj kinds.Object, began time.Time) {
	if clock.From(ctx).Offset() == 0 {
		return
	}
	owners := obj.GetManagedFields()
	for i, owner := range owners {
		if at := owner.Time; owner.Manager == w.Manager && at != nil && at.Unix() >= began.Unix() && at.Unix() <= time.Now().Unix() {
			owners[i].Time = new(clock.From(ctx).Stamp())
		}
	}
	slices.SortStableFunc(owners, func(a, b metav1.ManagedFieldsEntry) int {
		return cmp.Or(cmp.Compare(a.Operation, b.Operation), ptr.Deref(a.Time, metav1.Time{}).Compare(ptr.Deref(b.Time, metav1.Time{}).Time))
	})
	obj.SetManagedFields(owners)
}

// keepTimesIfUnchanged undoes new timestamps in managedFields if nothing else is new. A field that a default
// or a webhook puts back looks like a change when owners are tracked, and would cause a write each time.
func keepTimesIfUnchanged(obj, old kinds.Object) {
	owners, oldOwners := obj.GetManagedFields(), old.GetManagedFields()
	if len(owners) != len(oldOwners) {
		return
	}
	for _, owner := range owners {
		if !slices.ContainsFunc(oldOwners, func(was metav1.ManagedFieldsEntry) bool {
			was.Time = owner.Time
			return equality.Semantic.DeepEqual(&owner, &was)
		}) {
			return
		}
	}
	if obj.SetManagedFields(oldOwners); !equality.Semantic.DeepEqual(obj, old) {
		obj.SetManagedFields(owners)
	}
}
