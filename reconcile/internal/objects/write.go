package objects

import (
	"context"
	"encoding/json"
	"errors"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// Create takes the method of a typed client, as the other writes do.
func Create[T loop.Object](ctx context.Context, cache loop.Informer[T],
	create func(context.Context, T, metav1.CreateOptions) (T, error), obj T,
) (T, error) {
	created, err := create(ctx, obj, metav1.CreateOptions{})
	if err != nil {
		return obj, err
	}
	return created, cache.Await(ctx, created)
}

// Update fails with a conflict if the object has changed since the cache saw it.
func Update[T loop.Object](ctx context.Context, cache loop.Informer[T],
	update func(context.Context, T, metav1.UpdateOptions) (T, error), obj T,
) (T, error) {
	updated, err := update(ctx, obj, metav1.UpdateOptions{})
	if err != nil {
		return obj, err
	}
	return updated, cache.Await(ctx, updated)
}

// Delete names the UID, so that it cannot hit a newer object of the same name.
func Delete[T loop.Object](ctx context.Context, cache loop.Informer[T],
	remove func(context.Context, string, metav1.DeleteOptions) error, obj T,
) error {
	err := remove(ctx, obj.GetName(), metav1.DeleteOptions{
		Preconditions:     metav1.NewUIDPreconditions(string(obj.GetUID())),
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	})
	if IgnoreGone(err) != nil {
		return err
	}
	return cache.AwaitDeletion(ctx, obj)
}

// UpdateStatus is [Update] for a reconciler's last step, when a missing object leaves nothing to do.
func UpdateStatus[T loop.Object](ctx context.Context, cache loop.Informer[T],
	update func(context.Context, T, metav1.UpdateOptions) (T, error), obj T,
) error {
	_, err := Update(ctx, cache, update, obj)
	return IgnoreGone(err)
}

// IgnoreGone drops the error that says that an object does not exist.
func IgnoreGone(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// PatchMetadata replaces one field of a built-in object's metadata, and waits for the cache to show it.
func PatchMetadata[T loop.Object](ctx context.Context, c *loop.Controller, cache loop.Informer[T], obj T, field string, value any) error {
	patched, err := c.Metadata().Resource(ResourceOf(obj)).Namespace(obj.GetNamespace()).
		Patch(ctx, obj.GetName(), types.MergePatchType, MetadataPatch(obj, field, value), metav1.PatchOptions{})
	if err != nil {
		return err
	}
	return cache.Await(ctx, patched)
}

// MetadataPatch carries the resourceVersion, so that it fails if the object is not as it was seen.
func MetadataPatch(obj metav1.Object, field string, value any) []byte {
	patch, _ := json.Marshal(map[string]any{"metadata": map[string]any{"resourceVersion": obj.GetResourceVersion(), field: value}})
	return patch
}

// Burst is the most objects that one reconcile writes, as a rule. Their arrival in the cache wakes the next.
const Burst = 500

// InBatches writes 1, 2, 4… items at a time and stops after a batch that fails, so that a quota refuses one
// request and not five hundred.
func InBatches[T any](items []T, write func(T) error) error {
	for size := 1; len(items) > 0; size = min(2*size, 32) {
		errs := make([]error, min(size, len(items)))
		var writes sync.WaitGroup
		for i := range errs {
			writes.Go(func() { errs[i] = write(items[i]) })
		}
		writes.Wait()
		if err := errors.Join(errs...); err != nil {
			return err
		}
		items = items[len(errs):]
	}
	return nil
}
