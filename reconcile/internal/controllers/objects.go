package controllers

import (
	"context"
	"encoding/json"
	"maps"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/minikubeapi/minikube-api/internal/loop"
)

// The three writes below return once the cache shows them, so a reconcile never acts on a view that lacks
// what the one before it did. Each takes the method of a typed client.

func createObject[T loop.Object](ctx context.Context, cache loop.Informer[T],
	create func(context.Context, T, metav1.CreateOptions) (T, error), obj T,
) (T, error) {
	created, err := create(ctx, obj, metav1.CreateOptions{})
	if err != nil {
		return obj, err
	}
	return created, cache.Await(ctx, created)
}

// updateObject fails with a conflict if the object has changed since the cache saw it.
func updateObject[T loop.Object](ctx context.Context, cache loop.Informer[T],
	update func(context.Context, T, metav1.UpdateOptions) (T, error), obj T,
) (T, error) {
	updated, err := update(ctx, obj, metav1.UpdateOptions{})
	if err != nil {
		return obj, err
	}
	return updated, cache.Await(ctx, updated)
}

// deleteObject names the UID, so that it cannot hit a newer object of the same name.
func deleteObject[T loop.Object](ctx context.Context, cache loop.Informer[T],
	remove func(context.Context, string, metav1.DeleteOptions) error, obj T,
) error {
	err := remove(ctx, obj.GetName(), metav1.DeleteOptions{
		Preconditions:     metav1.NewUIDPreconditions(string(obj.GetUID())),
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	})
	if ignoreGone(err) != nil {
		return err
	}
	return cache.AwaitDeletion(ctx, obj)
}

// updateStatus is updateObject for a reconciler's last step, when a missing object leaves nothing to do.
func updateStatus[T loop.Object](ctx context.Context, cache loop.Informer[T],
	update func(context.Context, T, metav1.UpdateOptions) (T, error), obj T,
) error {
	_, err := updateObject(ctx, cache, update, obj)
	return ignoreGone(err)
}

func ignoreGone(err error) error {
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func deleting(obj metav1.Object) bool { return obj.GetDeletionTimestamp() != nil }

func oldestFirst[T metav1.Object](a, b T) int {
	if order := a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time); order != 0 {
		return order
	}
	return strings.Compare(a.GetName(), b.GetName())
}

// kindOf returns the kind of a built-in object, whose own TypeMeta is empty once it is decoded.
func kindOf(obj loop.Object) schema.GroupVersionKind {
	kinds, _, _ := scheme.Scheme.ObjectKinds(obj)
	return kinds[0]
}

func resourceOf(obj loop.Object) schema.GroupVersionResource {
	resource, _ := meta.UnsafeGuessKindToResource(kindOf(obj))
	return resource
}

// merged returns a new map of labels or annotations, in which later values win.
func merged(sets ...map[string]string) map[string]string {
	all := map[string]string{}
	for _, set := range sets {
		maps.Copy(all, set)
	}
	return all
}

// where returns the items that pass a test, in a new slice.
func where[T any](items []T, test func(T) bool) []T {
	var passed []T
	for _, item := range items {
		if test(item) {
			passed = append(passed, item)
		}
	}
	return passed
}

// tally counts the items that pass a test.
func tally[T any](items []T, test func(T) bool) (n int32) {
	for _, item := range items {
		if test(item) {
			n++
		}
	}
	return n
}

// recast converts between API types that have the same JSON.
func recast[To any](from any) (to To) {
	data, _ := json.Marshal(from)
	_ = json.Unmarshal(data, &to)
	return to
}

// without returns the items but one, in a new slice.
func without[T comparable](items []T, unwanted T) []T {
	return where(items, func(item T) bool { return item != unwanted })
}
