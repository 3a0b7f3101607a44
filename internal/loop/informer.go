package loop

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"
)

// Informer is a cache of one resource, which a watch keeps fresh. Its objects are shared, so copy one before
// changing it. They have no managedFields, and lists of them have no order.
type Informer[T Object] struct{ *informer }

// Get returns the object with this key, if the cache has one.
func (i Informer[T]) Get(key Key) (T, bool) {
	item, _, _ := i.objects.GetByKey(key.String())
	obj, ok := item.(T)
	return obj, ok
}

// All returns every object.
func (i Informer[T]) All() []T { return typed[T](i.objects.List()) }

// In returns the objects of one namespace.
func (i Informer[T]) In(namespace string) []T { return i.find(cache.NamespaceIndex, namespace) }

// OwnedBy returns the objects that name this owner.
func (i Informer[T]) OwnedBy(owner types.UID) []T { return i.find(ownerIndex, string(owner)) }

// Index files each object under the values that it gives, and returns the function that looks one up.
// It is for a controller's setup.
func (i Informer[T]) Index(values func(T) []string) func(value string) []T {
	return i.SharedIndex(strconv.Itoa(len(i.objects.GetIndexers())), values)
}

// SharedIndex is [Informer.Index] for one that several controllers want. Those who give the same name get the same.
func (i Informer[T]) SharedIndex(name string, values func(T) []string) func(value string) []T {
	// The only error is a name in use.
	_ = i.objects.AddIndexers(cache.Indexers{name: func(obj any) ([]string, error) { return values(obj.(T)), nil }})
	return func(value string) []T { return i.find(name, value) }
}

func (i Informer[T]) find(index, value string) []T {
	items, _ := i.objects.ByIndex(index, value) // The only error is an unknown index.
	return typed[T](items)
}

func typed[T any](items []any) []T {
	objects := make([]T, len(items))
	for n, item := range items {
		objects[n] = item.(T)
	}
	return objects
}

// cacheTimeout bounds the wait for a cache, so that a stalled watch shows as an error.
const cacheTimeout = 10 * time.Second

// Await waits until the cache shows a write, given the object that the server answered with.
func (i *informer) Await(ctx context.Context, written metav1.Object) error {
	return i.awaitRevision(ctx, revisionOf(written.GetResourceVersion()))
}

// AwaitDeletion waits until the cache shows that an object is gone, or going.
func (i *informer) AwaitDeletion(ctx context.Context, deleted metav1.Object) error {
	return i.until(ctx, func() bool {
		cached, ok := Informer[Object]{i}.Get(KeyOf(deleted))
		return !ok || cached.GetUID() != deleted.GetUID() || cached.GetDeletionTimestamp() != nil
	})
}

// AwaitRemoval waits until the cache shows that an object is gone, or is held by a finalizer.
func (i *informer) AwaitRemoval(ctx context.Context, removed metav1.Object) error {
	return i.until(ctx, func() bool {
		cached, ok := Informer[Object]{i}.Get(KeyOf(removed))
		return !ok || cached.GetUID() != removed.GetUID() || len(cached.GetFinalizers()) > 0
	})
}

func (i *informer) awaitRevision(ctx context.Context, revision int64) error {
	return i.until(ctx, func() bool { return i.HasSynced() && i.revision.Load() >= revision })
}

func (i *informer) until(ctx context.Context, done func() bool) error {
	ctx, cancel := context.WithTimeout(ctx, cacheTimeout)
	defer cancel()
	if err := i.changed.Wait(ctx, done); err != nil {
		return fmt.Errorf("the cache of %s is behind: %w", i.resource.Resource, err)
	}
	return nil
}

// CatchUp waits until the cache shows all that was written before the call. It costs a list. The list's own
// resourceVersion is no target, because a watch hears nothing of the revisions that changed other resources.
func (i *informer) CatchUp(ctx context.Context) error {
	list, err := i.group.reader.metadata().Resource(i.resource).List(ctx, metav1.ListOptions{FieldSelector: i.fields().String()})
	if err != nil {
		return err
	}
	var newest int64
	listed := make(map[types.UID]bool, len(list.Items))
	for _, obj := range list.Items {
		newest = max(newest, revisionOf(obj.ResourceVersion))
		listed[obj.UID] = true
	}
	if err := i.awaitRevision(ctx, newest); err != nil {
		return err
	}

	// What the cache holds from before the list, and the list lacks, has been deleted.
	var deleted []Object
	i.locked(func() {
		deleted = slices.DeleteFunc(typed[Object](i.objects.List()), func(obj Object) bool {
			return listed[obj.GetUID()] || revisionOf(obj.GetResourceVersion()) > revisionOf(list.ResourceVersion)
		})
	})
	return i.until(ctx, func() bool {
		i.locked(func() {
			deleted = slices.DeleteFunc(deleted, func(obj Object) bool {
				cached, ok := Informer[Object]{i}.Get(KeyOf(obj))
				return !ok || cached.GetUID() != obj.GetUID()
			})
		})
		return len(deleted) == 0
	})
}

// revisionOf reads a resourceVersion as a number. Those of one resource rise with each write.
func revisionOf(resourceVersion string) int64 {
	revision, _ := strconv.ParseInt(resourceVersion, 10, 64)
	return revision
}
