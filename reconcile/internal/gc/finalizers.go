package gc

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// By default an owner goes first and its dependents follow. For the other two orders the API server only puts
// a finalizer on the owner, which the garbage collector takes off when it has done its part.

// waitsForDependents is true of an owner deleted with --cascade=foreground.
func waitsForDependents(obj metav1.Object) bool {
	return objects.Deleting(obj) && slices.Contains(obj.GetFinalizers(), metav1.FinalizerDeleteDependents)
}

// orphansDependents is true of an owner deleted with --cascade=orphan.
func orphansDependents(obj metav1.Object) bool {
	return objects.Deleting(obj) && slices.Contains(obj.GetFinalizers(), metav1.FinalizerOrphanDependents)
}

func (g *collector) finalize(ctx context.Context, owner item) error {
	switch {
	case orphansDependents(owner):
		return g.orphan(ctx, owner)
	case waitsForDependents(owner):
		return g.awaitDependents(ctx, owner)
	}
	return nil
}

func (g *collector) orphan(ctx context.Context, owner item) error {
	// A dependent that a cache had missed would keep its reference, and be deleted as soon as the owner was.
	dependents, err := g.liveDependents(ctx, owner)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(dependents, objects.Burst) {
		err := objects.InBatches(batch, func(obj item) error {
			return objects.IgnoreGone(obj.patch(ctx, "ownerReferences", objects.WithoutOwner(obj, owner.GetUID())))
		})
		if err != nil {
			return err
		}
	}
	return owner.patch(ctx, "finalizers", objects.Without(owner.GetFinalizers(), metav1.FinalizerOrphanDependents))
}

func (g *collector) awaitDependents(ctx context.Context, owner item) error {
	blocks := func(obj item) bool {
		return blocking(obj, owner) && !g.waitsFor(obj, owner, map[types.UID]bool{})
	}
	dependents := g.dependents(owner)
	g.Rest(owner.key(), len(dependents))
	g.Wake(ctx, itemKeys(objects.Where(dependents, func(obj item) bool { return !objects.Deleting(obj) }))...)
	if slices.ContainsFunc(dependents, blocks) {
		return nil
	}

	dependents, err := g.liveDependents(ctx, owner)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(dependents, blocks) {
		return errPostponed
	}
	return owner.patch(ctx, "finalizers", objects.Without(owner.GetFinalizers(), metav1.FinalizerDeleteDependents))
}

func blocking(obj, owner item) bool {
	return slices.ContainsFunc(obj.GetOwnerReferences(), func(ref metav1.OwnerReference) bool {
		return ref.UID == owner.GetUID() && ptr.Deref(ref.BlockOwnerDeletion, false)
	})
}

// waitsFor finds a ring of objects that own each other, which would otherwise all wait for ever.
func (g *collector) waitsFor(obj, other item, seen map[types.UID]bool) bool {
	if !waitsForDependents(obj) || seen[obj.GetUID()] {
		return false
	}
	seen[obj.GetUID()] = true
	return slices.ContainsFunc(g.dependents(obj), func(next item) bool {
		return blocking(next, obj) && (next.GetUID() == other.GetUID() || g.waitsFor(next, other, seen))
	})
}

// liveDependents asks the server. For a custom kind that does not answer, the cache has to do.
func (g *collector) liveDependents(ctx context.Context, owner item) ([]item, error) {
	kinds := objects.Where(g.kinds.Load().served(), func(kind *watchedKind) bool { return kind.namespaced || !owner.kind.namespaced })
	found := make([][]item, len(kinds))
	var lists errgroup.Group
	for n, kind := range kinds {
		lists.Go(func() error {
			listed, err := kind.list(ctx, owner.GetNamespace())
			if errors.Is(err, errPostponed) {
				listed, err = kind.cache.OwnedBy(owner.GetUID()), nil
			}
			for _, obj := range listed {
				if len(objects.WithoutOwner(obj, owner.GetUID())) < len(obj.GetOwnerReferences()) {
					found[n] = append(found[n], item{obj, kind})
				}
			}
			return objects.IgnoreGone(err)
		})
	}
	err := lists.Wait()
	return slices.Concat(found...), err
}
