package workloads

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// family ties owners, such as ReplicaSets, to their children, such as Pods. A label selector says which
// children an owner wants, and an ownerReference on the child says which owner has it.
type family[Owner, Child loop.Object] struct {
	*loop.Controller
	owners   loop.Informer[Owner]
	children loop.Informer[Child]
	orphans  func(namespace string, selector labels.Selector) []Child
	selector func(Owner) *metav1.LabelSelector

	// A controller's setup may replace these.
	member func(Owner, Child) bool // a further test of a child that the selector matches
	spent  func(Child) bool        // it is neither adopted nor released
}

// watchFamily wakes an owner when it changes, when a child of its own does, and when an orphan that it wants does.
func watchFamily[Owner, Child loop.Object](c *loop.Controller, selector func(Owner) *metav1.LabelSelector) *family[Owner, Child] {
	f := &family[Owner, Child]{Controller: c, selector: selector}
	f.member, f.spent = func(Owner, Child) bool { return true }, func(child Child) bool { return objects.Deleting(child) }
	f.owners = loop.Watch(c, loop.Self[Owner])
	selecting := objects.Selecting(f.owners, f.selectorOf)
	parent := loop.Owner[Child](loop.KindOf[Owner]().Kind)
	f.children = loop.RequireFresh(c, loop.Watch(c, func(child Child) []loop.Key {
		if !orphaned(child) {
			return parent(child)
		}
		return objects.Keys(objects.Where(selecting(child), func(owner Owner) bool { return f.member(owner, child) }))
	}))
	f.orphans = objects.Selected(f.children, "orphans", func(child Child) bool { return orphaned(child) })
	return f
}

func orphaned(obj metav1.Object) bool { return metav1.GetControllerOfNoCopy(obj) == nil }

func (f *family[Owner, Child]) selectorOf(owner Owner) labels.Selector {
	return objects.Selector(f.selector(owner))
}

// of returns the children that an owner has now.
func (f *family[Owner, Child]) of(owner Owner) []Child { return controlledBy(owner, f.children) }

func controlledBy[Child loop.Object](owner metav1.Object, children loop.Informer[Child]) []Child {
	return slices.DeleteFunc(children.OwnedBy(owner.GetUID()), func(child Child) bool {
		return child.GetNamespace() != owner.GetNamespace() || !metav1.IsControlledBy(child, owner)
	})
}

// claim releases the children whose labels no longer match, adopts the orphans whose labels do, and returns
// the children that result.
func (f *family[Owner, Child]) claim(ctx context.Context, owner Owner) ([]Child, error) {
	if objects.Deleting(owner) {
		return f.of(owner), nil
	}
	selector := f.selectorOf(owner)
	wanted := func(child Child) bool {
		return selector.Matches(labels.Set(child.GetLabels())) && f.member(owner, child)
	}
	arriving := objects.Where(f.orphans(owner.GetNamespace(), selector), func(child Child) bool { return f.member(owner, child) && !f.spent(child) })
	children := f.of(owner)
	leaving := objects.Where(children, func(child Child) bool { return !wanted(child) && !f.spent(child) })
	if len(arriving)+len(leaving) == 0 {
		return children, nil
	}
	if err := f.confirm(ctx, owner); err != nil {
		return nil, err
	}
	for _, child := range leaving {
		if err := f.setOwners(ctx, child, objects.WithoutOwner(child, owner.GetUID())); err != nil {
			return nil, err
		}
	}
	for _, child := range arriving {
		if err := f.setOwners(ctx, child, append(objects.WithoutOwner(child, owner.GetUID()), objects.OwnerRef(owner))); err != nil {
			return nil, err
		}
	}
	return f.of(owner), nil
}

// confirm asks the server whether the owner still lives. One that was deleted with --cascade=orphan must not
// take its children back, or the garbage collector would delete them after all.
func (f *family[Owner, Child]) confirm(ctx context.Context, owner Owner) error {
	resource := objects.ResourceOf(owner)
	live, err := f.Metadata().Resource(resource).Namespace(owner.GetNamespace()).Get(ctx, owner.GetName(), metav1.GetOptions{})
	if err == nil && (live.UID != owner.GetUID() || objects.Deleting(live)) {
		return apierrors.NewConflict(resource.GroupResource(), owner.GetName(), fmt.Errorf("%s has been deleted", owner.GetUID()))
	}
	return err
}

func (f *family[Owner, Child]) setOwners(ctx context.Context, child Child, owners []metav1.OwnerReference) error {
	return objects.PatchMetadata(ctx, f.Controller, f.children, child, "ownerReferences", owners)
}
