package gc

import (
	"context"
	"slices"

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

// finalize is given the answer to the owner's inquiry, if that has just come.
func (g *collector) finalize(ctx context.Context, owner item, answer *inquiry) error {
	orphans := orphansDependents(owner)
	switch {
	case !orphans && (!waitsForDependents(owner) || g.hastenDependents(ctx, owner)):
		return nil
	case answer == nil || answer.owner.GetUID() != owner.GetUID():
		// A dependent that the caches had missed would be deleted if it was to be kept, or outlive an owner that waited.
		g.inquire(ctx, owner)
		return nil
	case orphans:
		return g.orphan(ctx, owner, answer.dependents)
	case g.blocked(owner, answer.dependents):
		return errPostponed
	}
	return owner.patch(ctx, "finalizers", objects.Without(owner.GetFinalizers(), metav1.FinalizerDeleteDependents))
}

func (g *collector) orphan(ctx context.Context, owner item, dependents []item) error {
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

// hastenDependents has those in the caches deleted, and reports whether the owner must wait for any of them.
func (g *collector) hastenDependents(ctx context.Context, owner item) bool {
	dependents := g.dependents(owner)
	g.Rest(owner.key(), len(dependents))
	g.Wake(ctx, itemKeys(objects.Where(dependents, func(obj item) bool { return !objects.Deleting(obj) }))...)
	return g.blocked(owner, dependents)
}

func (g *collector) blocked(owner item, dependents []item) bool {
	return slices.ContainsFunc(dependents, func(obj item) bool {
		return blocking(obj, owner) && !g.waitsFor(obj, owner, map[types.UID]bool{})
	})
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
