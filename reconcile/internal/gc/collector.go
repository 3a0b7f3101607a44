package gc

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// Collector deletes the objects, of any kind, whose owners have all gone.
//
// Its caches may say that an owner exists, because the watch will tell when it no longer does. Only the server
// may say that an owner is gone, because a cache that is behind says the same of one that is new.
func Collector(c *loop.Controller) loop.Reconciler {
	c.Workers, c.Component = 16, "garbage-collector-controller"
	g := &collector{Controller: c, inquiries: inquiries{open: map[string]map[loop.Key]inquiry{}}}
	g.kinds.Store(&watchedKinds{})
	c.Wake(context.Background(), discoveryKey)
	return g.reconcile
}

type collector struct {
	*loop.Controller
	kinds      atomic.Pointer[watchedKinds]
	namespaces sync.Map // of each cached object, by UID
	postponed  sync.Map // the keys to try again after the next discovery
	inquiries  inquiries
}

// item is an object of any kind. Its key has the kind in place of a namespace: ReplicaSet.apps/default/web.
type item struct {
	loop.Object
	kind *watchedKind
}

func (i item) key() loop.Key {
	return loop.Key{Namespace: i.kind.kind.String(), Name: loop.KeyOf(i).String()}
}

// errPostponed means that no watch will wake us for an object's sake, so it needs a timer.
var errPostponed = errors.New("the kind is not known, or does not answer")

func (g *collector) reconcile(ctx context.Context, key loop.Key) error {
	switch {
	case key == discoveryKey:
		return g.discover(ctx)
	case key.Namespace == censusKind:
		return g.census(ctx, key)
	}
	g.postponed.Delete(key)
	err := g.sync(ctx, key)
	if errors.Is(err, errPostponed) {
		g.postponed.Store(key, nil)
		g.Poll(key, time.Second)
		return nil
	}
	return objects.IgnoreGone(err)
}

func (g *collector) sync(ctx context.Context, key loop.Key) error {
	answer := g.inquiries.takeAnswer(key)
	kind := (*g.kinds.Load())[schema.ParseGroupKind(key.Namespace)]
	if kind == nil {
		return errPostponed
	}
	name, _ := cache.ParseObjectName(key.Name)
	obj, ok := kind.lookUp(name)
	switch {
	case !ok:
		return nil
	case objects.Deleting(obj):
		return g.finalize(ctx, obj, answer)
	}
	return g.collect(ctx, obj)
}

// changed wakes those whom a change concerns.
func (g *collector) changed(kind *watchedKind, old, now loop.Object) (keys []loop.Key) {
	switch {
	case now == nil:
		g.namespaces.Delete(old.GetUID())
		keys = itemKeys(g.dependents(old))
	case old == nil || !equality.Semantic.DeepEqual(old.GetOwnerReferences(), now.GetOwnerReferences()):
		g.namespaces.Store(now.GetUID(), now.GetNamespace())
		if len(now.GetOwnerReferences()) > 0 || objects.Deleting(now) {
			keys = append(keys, item{now, kind}.key())
		}
	case waitsForDependents(now) || orphansDependents(now):
		return []loop.Key{item{now, kind}.key()}
	default:
		return nil
	}
	if old != nil {
		for _, ref := range old.GetOwnerReferences() {
			if owner, ok := g.cachedOwner(old, ref); ok && waitsForDependents(owner) {
				keys = append(keys, owner.key())
			}
		}
	}
	return keys
}

// collect deletes an object that no living owner holds. If one does, it only drops the references to the others.
func (g *collector) collect(ctx context.Context, obj item) error {
	var living []metav1.OwnerReference
	var awaited bool
	var unknown error
	for _, ref := range obj.GetOwnerReferences() {
		owner, err := g.findOwner(ctx, obj, ref)
		switch {
		case err != nil:
			living, unknown = append(living, ref), errors.Join(unknown, err)
		case owner == nil:
		case waitsForDependents(owner):
			awaited = true
		default:
			living = append(living, ref)
		}
	}
	switch len(living) {
	case len(obj.GetOwnerReferences()):
		return unknown
	case 0:
		return obj.delete(ctx, g.propagation(obj, awaited))
	}
	return errors.Join(obj.patch(ctx, "ownerReferences", living), unknown)
}

func (g *collector) propagation(obj item, awaited bool) metav1.DeletionPropagation {
	switch finalizers := obj.GetFinalizers(); {
	case slices.Contains(finalizers, metav1.FinalizerOrphanDependents):
		return metav1.DeletePropagationOrphan
	case slices.Contains(finalizers, metav1.FinalizerDeleteDependents), awaited && len(g.dependents(obj)) > 0:
		return metav1.DeletePropagationForeground
	}
	return metav1.DeletePropagationBackground
}

// findOwner returns nil, and no error, only if the server says that the owner is gone.
func (g *collector) findOwner(ctx context.Context, obj item, ref metav1.OwnerReference) (metav1.Object, error) {
	kind := g.ownerKind(ref)
	switch {
	case kind == nil:
		return nil, errPostponed
	case kind.namespaced && obj.GetNamespace() == "":
		g.warnOfNamespace(ctx, obj, ref)
		return obj, nil // There is nowhere to look, so the object stays.
	}
	if cached, ok := g.cachedOwner(obj, ref); ok && !objects.Deleting(cached) {
		return cached, nil
	}
	if served, err := g.serves(ctx, kind, ref); err != nil || !served {
		// Nobody can be asked about an owner in such a version. So the object stays, until the versions change.
		g.postponed.Store(obj.key(), nil)
		if !kind.retired.Load() {
			return obj, err
		}
	}

	live, err := kind.get(ctx, kind.near(obj, ref.Name))
	switch {
	case apierrors.IsNotFound(err) || err == nil && live.UID != ref.UID:
		// A reference has no namespace of its own, so an owner in another one counts as gone.
		if namespace, ok := g.namespaces.Load(ref.UID); ok && kind.namespaced && namespace != obj.GetNamespace() {
			g.warnOfNamespace(ctx, obj, ref)
		}
		return nil, nil
	case err != nil:
		return nil, err
	}
	if _, watched := g.cachedOwner(obj, ref); !watched && !waitsForDependents(live) {
		return nil, errPostponed
	}
	return live, nil
}

func (g *collector) warnOfNamespace(ctx context.Context, obj item, ref metav1.OwnerReference) {
	about := &corev1.ObjectReference{
		APIVersion: obj.kind.resource.GroupVersion().String(), Kind: obj.kind.kind.Kind,
		Namespace: obj.GetNamespace(), Name: obj.GetName(), UID: obj.GetUID(),
	}
	g.Warn(ctx, about, "OwnerRefInvalidNamespace", "ownerRef [%s/%s, namespace: %s, name: %s, uid: %s] does not exist in namespace %q",
		ref.APIVersion, ref.Kind, obj.GetNamespace(), ref.Name, ref.UID, obj.GetNamespace())
}

func (g *collector) ownerKind(ref metav1.OwnerReference) *watchedKind {
	return (*g.kinds.Load())[schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind()]
}

func (g *collector) cachedOwner(obj metav1.Object, ref metav1.OwnerReference) (item, bool) {
	kind := g.ownerKind(ref)
	if kind == nil {
		return item{}, false
	}
	owner, ok := kind.lookUp(kind.near(obj, ref.Name))
	return owner, ok && owner.GetUID() == ref.UID
}

// dependents returns the objects that, as far as the caches know, name this owner.
func (g *collector) dependents(owner metav1.Object) (items []item) {
	for _, kind := range g.kinds.Load().served() {
		for _, obj := range kind.cache.OwnedBy(owner.GetUID()) {
			items = append(items, item{obj, kind})
		}
	}
	return items
}

func itemKeys(items []item) (keys []loop.Key) {
	for _, i := range items {
		keys = append(keys, i.key())
	}
	return keys
}
