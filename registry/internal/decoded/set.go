package decoded

import (
	"context"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// Set is the objects of one kind as the cache has them. They are shared, so must never be changed.
// One that cannot be decoded counts as absent.
type Set[T kinds.Object] struct {
	store *store.Store
	kind  *kinds.Kind
}

// NewSet returns the set of a built-in kind.
func NewSet[T kinds.Object](st *store.Store) Set[T] { return SetOf[T](st, kinds.For[T]()) }

// SetOf returns the set of any kind whose objects have the type T.
func SetOf[T kinds.Object](st *store.Store, kind *kinds.Kind) Set[T] { return Set[T]{st, kind} }

// Get finds one object.
func (s Set[T]) Get(namespace, name string) (obj T, found bool) {
	obj, found = Shared(s.kind, s.store.Cached(s.kind.Key(namespace, name))).(T)
	return obj, found
}

// Find is Get for an object that ought to exist. Another server may have only just made it, so before
// it answers NotFound it asks a quorum.
func (s Set[T]) Find(ctx context.Context, namespace, name string) (obj T, err error) {
	if obj, found := s.Get(namespace, name); found {
		return obj, nil
	}
	entry, err := s.store.Get(ctx, s.kind.Key(namespace, name))
	if err != nil {
		return obj, err
	}
	if obj, found := Shared(s.kind, entry).(T); found {
		return obj, nil
	}
	return obj, apierrors.NewNotFound(s.kind.GroupResource(), name)
}

// List returns the objects of a namespace, or of all if it is empty, in order of key.
func (s Set[T]) List(namespace string) []T {
	entries := s.store.CachedList(s.kind.Key(namespace, "")).Entries
	if len(entries) == 0 {
		return nil
	}
	items, _ := ReadAll(context.Background(), s.kind, entries)
	objs := make([]T, len(items))
	for i, item := range items {
		objs[i] = item.shared.get(item.Object).(T)
	}
	return objs
}

// Shared returns an entry's object, which must never be changed, or nil if it is absent or cannot be decoded.
func Shared(kind *kinds.Kind, entry *store.Entry) kinds.Object {
	if entry == nil {
		return nil
	}
	item, err := Read(context.Background(), kind, entry)
	if err != nil {
		return nil
	}
	return item.shared.get(item.Object)
}

// Revision moves whenever the set may have changed.
func (s Set[T]) Revision() int64 { return s.store.LastChange(s.kind.Prefix) }

// Source is a Set of any type.
type Source interface{ Revision() int64 }

// Derive returns a function that gives the result of build, which runs again only after a source has changed.
func Derive[V any](build func() V, sources ...Source) func() V {
	var mu sync.Mutex
	var value V
	builtAt := int64(-1)
	return func() V {
		var revision int64
		for _, source := range sources {
			revision += source.Revision() // Each only grows, so the sum moves when any does.
		}
		mu.Lock()
		defer mu.Unlock()
		if revision > builtAt {
			value, builtAt = build(), revision
		}
		return value
	}
}
