package verbs

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/managedfields"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// Kubernetes finds a conflict with an owner, and otherwise fails by accident. To succeed would be a false promise.
var errCustomScale = errors.New("as in Kubernetes 1.34, the Scale of a custom object cannot be applied: patch or update it")

// apply is server-side apply. The body is all that its sender has an opinion on. The sender comes to own those
// fields, loses the ones that it owned and left out, and is refused if it would change a field that another owns.
// So managedFields does the job of the last applied file, for any number of writers.
func (v *Verbs) apply(ctx context.Context, w *Write) (Result, error) {
	wanted, err := w.parseIntent(ctx)
	if err != nil {
		return Result{}, err
	}
	manager, err := w.fieldManager()
	if err != nil {
		return Result{}, err
	}
	return v.modify(ctx, w, w.Subresource == "" || w.createsOnUpdate(), func(old kinds.Object) (kinds.Object, error) {
		if w.tooWideToTrack(wanted, old) {
			return nil, store.ErrTooLarge
		}
		began := time.Now()
		merged, err := w.merge(manager, old, wanted)
		if w.Kind.Custom && w.Subresource == "scale" && (err == nil || len(old.GetManagedFields()) == 0) {
			return nil, errCustomScale
		}
		if err != nil {
			return nil, err
		}
		w.retime(ctx, merged.(kinds.Object), began)
		return merged.(kinds.Object), w.place(merged.(kinds.Object))
	})
}

// merge first supposes that the sender names the fields that it did last time, as a controller does. A third of a
// merge is the search for what the sender has given up, and for one that owned nothing there is no search.
func (w *Write) merge(manager *managedfields.FieldManager, old kinds.Object, wanted *unstructured.Unstructured) (runtime.Object, error) {
	senders := func(owner metav1.ManagedFieldsEntry) bool {
		return owner.Manager == w.Manager && owner.Operation == metav1.ManagedFieldsOperationApply && owner.Subresource == w.Subresource
	}
	owners := old.GetManagedFields()
	if i := slices.IndexFunc(owners, senders); i >= 0 && w.inOneVersion(old) {
		forgetful := slices.Clone(owners)
		forgetful[i].FieldsV1 = nil
		old.SetManagedFields(forgetful)
		merged, err := manager.Apply(old, wanted.DeepCopy(), w.Manager, w.Force)
		old.SetManagedFields(owners)
		if err == nil && slices.ContainsFunc(merged.(kinds.Object).GetManagedFields(), func(now metav1.ManagedFieldsEntry) bool {
			return senders(now) && reflect.DeepEqual(now.FieldsV1, owners[i].FieldsV1)
		}) {
			return merged, nil
		}
	}
	return manager.Apply(old, wanted.DeepCopy(), w.Manager, w.Force)
}

func (w *Write) isApply() bool { return w.MediaType == string(types.ApplyYAMLPatchType) }

// parseIntent reads the body without a Go type, which could not tell a field left out from one set to zero.
func (w *Write) parseIntent(ctx context.Context) (*unstructured.Unstructured, error) {
	body, duplicate := w.Body, error(nil)
	if !json.Valid(body) { // Most clients send JSON, which is YAML too, and far quicker to read.
		var err error
		if body, err = yaml.YAMLToJSON(w.Body); err != nil {
			return nil, apierrors.NewBadRequest("error decoding YAML: " + err.Error())
		}
		_, duplicate = yaml.YAMLToJSONStrict(w.Body)
	}
	wanted := &unstructured.Unstructured{Object: map[string]any{}}
	strictErrors, err := kjson.UnmarshalStrict(body, &wanted.Object)
	if err != nil {
		return nil, apierrors.NewBadRequest("error decoding YAML: " + err.Error())
	}
	if duplicate != nil {
		strictErrors = append(strictErrors, duplicate)
	}
	if len(strictErrors) > 0 {
		if err := w.checkStrict(ctx, runtime.NewStrictDecodingError(strictErrors)); err != nil {
			return nil, apierrors.NewBadRequest("error strict decoding YAML: " + err.Error())
		}
	}
	return wanted, nil
}
