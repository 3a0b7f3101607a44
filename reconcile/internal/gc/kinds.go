package gc

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/metadata"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

const (
	// startDelay delays the first discovery, so that dozens of watches do not compete with a new cluster's first requests.
	startDelay = 100 * time.Millisecond
	// A custom kind may hang on its conversion webhook. It gets customTimeout, and after that is left alone for quarantine.
	customTimeout = 2 * time.Second
	quarantine    = 3 * time.Second
	// remembrance is how long a kind is known after it has gone: ample for the dependents of its last objects to follow.
	remembrance = 5 * time.Minute
	// listingCost is how many objects could be counted in the time that it takes to list one.
	listingCost = 5
)

var (
	discoveryKey = loop.Key{Name: "discovery"}
	definitions  = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
)

// watchedKinds is replaced, never changed. It keeps for a time the kinds that are no longer served, since
// objects may still name owners of those kinds.
type watchedKinds map[schema.GroupKind]*watchedKind

func (w watchedKinds) served() []*watchedKind {
	return slices.DeleteFunc(slices.Collect(maps.Values(w)), func(kind *watchedKind) bool { return kind.retired.Load() })
}

// watchedKind is one kind, and a cache of its objects' metadata.
type watchedKind struct {
	servedKind
	client    metadata.Interface
	cache     loop.Informer[loop.Object]
	stop      context.CancelFunc
	retired   atomic.Bool
	retiredAt time.Time // for discovery alone
	failedAt  atomic.Pointer[time.Time]
}

// discover watches the kinds that have appeared, and lets go of those that have not stayed.
func (g *collector) discover(ctx context.Context) error {
	kinds := maps.Clone(*g.kinds.Load())
	if len(kinds) == 0 {
		select {
		case <-time.After(startDelay):
		case <-ctx.Done():
		}
	}
	served, err := discoverKinds(ctx, g.Controller)
	// Events own nothing, and outnumber everything else.
	served = slices.DeleteFunc(served, func(s servedKind) bool { return s.resource.Resource == "events" && !s.custom() })

	maps.DeleteFunc(kinds, func(_ schema.GroupKind, kind *watchedKind) bool {
		return kind.retired.Load() && time.Since(kind.retiredAt) > remembrance
	})
	for _, kind := range kinds.served() {
		if err == nil && !slices.Contains(served, kind.servedKind) {
			g.retire(ctx, kind)
		}
	}
	for _, s := range served {
		if kind := kinds[s.kind]; kind == nil || kind.retired.Load() {
			kinds[s.kind] = g.watch(ctx, s)
		}
	}
	g.kinds.Store(&kinds)
	for key := range g.postponed.Range {
		g.Wake(ctx, key.(loop.Key))
	}

	// Discovery may trail the definition that woke us.
	if crds := kinds[schema.GroupKind{Group: definitions.Group, Kind: "CustomResourceDefinition"}]; crds != nil &&
		len(crds.cache.All()) != int(objects.Count(served, servedKind.custom)) {
		g.Poll(discoveryKey, 2*time.Second)
	}
	return err
}

func (g *collector) watch(ctx context.Context, s servedKind) *watchedKind {
	kind := &watchedKind{servedKind: s, client: g.Metadata()}
	ctx, kind.stop = context.WithCancel(ctx)
	kind.cache = loop.WatchResource(ctx, g.Controller, s.resource, func(old, now loop.Object) []loop.Key {
		keys := g.changed(kind, old, now)
		if s.resource == definitions {
			keys = append(keys, discoveryKey)
		}
		return keys
	})
	return kind
}

// retire stops a watch, which may have ended before it told of the last deletions.
func (g *collector) retire(ctx context.Context, kind *watchedKind) {
	kind.stop()
	kind.retired.Store(true)
	kind.retiredAt = time.Now()
	for _, obj := range kind.cache.All() {
		g.Wake(ctx, g.changed(kind, obj, nil)...)
	}
}

func (s servedKind) custom() bool {
	return s.resource != definitions && s.kind.Group != "apiregistration.k8s.io" && !scheme.Scheme.Recognizes(s.kind.WithVersion(s.resource.Version))
}

// near returns where an object's owner of this kind and name must be.
func (s servedKind) near(obj metav1.Object, name string) loop.Key {
	if !s.namespaced {
		return loop.Key{Name: name}
	}
	return loop.Key{Namespace: obj.GetNamespace(), Name: name}
}

func (k *watchedKind) lookUp(name loop.Key) (item, bool) {
	obj, ok := k.cache.Get(name)
	return item{obj, k}, ok && !k.retired.Load()
}

// call makes one request. For a custom kind, any failure but the server's refusal becomes errPostponed.
func (k *watchedKind) call(ctx context.Context, namespace string, request func(context.Context, metadata.ResourceInterface) error) error {
	client := k.client.Resource(k.resource).Namespace(namespace)
	if !k.custom() {
		return request(ctx, client)
	}
	if failed := k.failedAt.Load(); failed != nil && time.Since(*failed) < quarantine {
		return errPostponed
	}
	ctx, cancel := context.WithTimeout(ctx, customTimeout)
	defer cancel()
	err := request(ctx, client)
	if err == nil || apierrors.IsNotFound(err) || apierrors.IsConflict(err) || loop.Refused(err) {
		return err
	}
	k.failedAt.Store(new(time.Now()))
	return errPostponed
}

// get says NotFound only if the object is gone. A version that is no longer served gives a 404 too.
func (k *watchedKind) get(ctx context.Context, name loop.Key) (obj *metav1.PartialObjectMetadata, err error) {
	err = k.call(ctx, name.Namespace, func(ctx context.Context, client metadata.ResourceInterface) (err error) {
		obj, err = client.Get(ctx, name.Name, metav1.GetOptions{})
		return err
	})
	status, _ := errors.AsType[*apierrors.StatusError](err)
	if !apierrors.IsNotFound(err) || !k.custom() ||
		!apierrors.IsUnexpectedServerError(err) && status.ErrStatus.Details != nil && status.ErrStatus.Details.Name == name.Name {
		return obj, err
	}
	if _, err := k.client.Resource(definitions).Get(ctx, k.resource.GroupResource().String(), metav1.GetOptions{}); err != nil {
		return nil, err // Without its definition, no object of the kind is left.
	}
	return nil, errPostponed
}

func (k *watchedKind) list(ctx context.Context, namespace string) (listed []loop.Object, err error) {
	err = k.call(ctx, namespace, func(ctx context.Context, client metadata.ResourceInterface) error {
		list, err := client.List(ctx, metav1.ListOptions{})
		if err != nil {
			return err
		}
		for n := range list.Items {
			listed = append(listed, &list.Items[n])
		}
		return nil
	})
	return listed, err
}

// delete, like patch, fails if the object has changed since it was judged: it may have gained an owner.
func (i item) delete(ctx context.Context, policy metav1.DeletionPropagation) error {
	return i.kind.call(ctx, i.GetNamespace(), func(ctx context.Context, client metadata.ResourceInterface) error {
		return client.Delete(ctx, i.GetName(), metav1.DeleteOptions{
			Preconditions:     &metav1.Preconditions{UID: new(i.GetUID()), ResourceVersion: new(i.GetResourceVersion())},
			PropagationPolicy: &policy,
		})
	})
}

func (i item) patch(ctx context.Context, field string, value any) error {
	return i.kind.call(ctx, i.GetNamespace(), func(ctx context.Context, client metadata.ResourceInterface) error {
		_, err := client.Patch(ctx, i.GetName(), types.MergePatchType, objects.MetadataPatch(i, field, value), metav1.PatchOptions{})
		return err
	})
}

// serves reports whether the server has an owner's kind in the version that the reference names.
func (g *collector) serves(ctx context.Context, kind *watchedKind, ref metav1.OwnerReference) (bool, error) {
	if ref.APIVersion == kind.resource.GroupVersion().String() || kind.retired.Load() {
		return true, nil
	}
	list, err := g.Client().ServerResourcesForGroupVersionWithContext(ctx, ref.APIVersion)
	if err != nil {
		return false, objects.IgnoreGone(err)
	}
	return slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == kind.resource.Resource }), nil
}
