package loop

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"

	"github.com/minikubeapi/minikube-api/internal/broadcast"
)

const ownerIndex = "owner"

// informer is the store that a reflector lists and watches into. It wakes controllers in the same step as
// it takes a change, so no change is ever on its way between a cache and a queue.
type informer struct {
	selection
	group    *Group
	example  Object
	source   *cache.ListWatch
	optional bool // it was discovered, and may be broken or gone
	objects  cache.Indexer
	pool     *pool
	synced   atomic.Bool
	revision atomic.Int64
	changed  broadcast.Signal

	mu          sync.Mutex // held for the whole of a change
	subscribers []subscriber
}

type subscriber struct {
	controller *Controller
	rule       func(old, now Object) []Key
}

func newInformer(g *Group, s selection, example Object, source *cache.ListWatch) *informer {
	objects := cache.NewIndexer(cache.MetaNamespaceKeyFunc, cache.Indexers{
		cache.NamespaceIndex: cache.MetaNamespaceIndexFunc,
		ownerIndex: func(obj any) (owners []string, _ error) {
			for _, owner := range obj.(Object).GetOwnerReferences() {
				owners = append(owners, string(owner.UID))
			}
			return owners, nil
		},
	})
	return &informer{selection: s, group: g, example: example, source: source, objects: objects, pool: new(pool)}
}

func (i *informer) run(ctx context.Context) {
	if r, ok := ctx.Value(replicaKey{}).(*Replica); ok && !i.optional {
		i.pool = r.monitor.pool(i.selection)
		defer i.pool.join(i)()
	}
	source := &cache.ListWatch{
		ListWithContextFunc: func(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// A new leader must see all that the last one did, so a cached list will not do.
			options.ResourceVersion = ""
			return i.source.ListWithContext(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			w, err := i.source.WatchWithContext(ctx, options)
			if err != nil && options.SendInitialEvents != nil {
				// The reflector meets some errors here with a sleep that cannot be cancelled. A plain one makes it list.
				return nil, errors.New(err.Error())
			}
			return w, err
		},
	}
	cache.NewReflectorWithOptions(source, i.example, i, cache.ReflectorOptions{
		Name:    i.resource.Resource,
		Logger:  &klog.Logger{},
		Backoff: &wait.Backoff{Duration: 50 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 5, Cap: 500 * time.Millisecond},
	}).RunWithContext(ctx)
}

// HasSynced reports whether the first list has arrived.
func (i *informer) HasSynced() bool { return i.synced.Load() }

// subscribe shows the rule what is already there, and then each change.
func (i *informer) subscribe(c *Controller, rule func(old, now Object) []Key) {
	i.locked(func() {
		s := subscriber{c, rule}
		i.subscribers = append(i.subscribers, s)
		for _, obj := range typed[Object](i.objects.List()) {
			s.handle(obj.GetResourceVersion(), nil, obj)
		}
	})
}

// handle has no error to return: a rule that panics has been logged, and the other subscribers must still hear.
func (s subscriber) handle(cause string, old, now Object) {
	c := s.controller
	_ = recovered(c.group.logger, c.Component, func() error {
		c.wake(cause, s.rule(old, now))
		return nil
	})
}

func (i *informer) locked(f func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	f()
}

// change applies one step of the watch, which brings the cache to the given resourceVersion.
func (i *informer) change(resourceVersion string, apply func() error) (err error) {
	i.locked(func() {
		err = apply()
		i.revision.Store(revisionOf(resourceVersion))
		i.synced.Store(true)
	})
	i.changed.Notify()
	return err
}

func (i *informer) distribute(cause string, old, now Object) {
	for _, s := range i.subscribers {
		s.handle(cause, old, now)
	}
}

// Add, Update, Delete, Replace and Resync are what the reflector calls.

func (i *informer) Add(item any) error { return i.Update(item) }

func (i *informer) Update(item any) error {
	obj := item.(Object)
	obj.SetManagedFields(nil)
	return i.change(obj.GetResourceVersion(), func() error {
		old, _ := Informer[Object]{i}.Get(KeyOf(obj))
		kept, err := i.pool.keep(i, obj)
		i.distribute(obj.GetResourceVersion(), old, kept)
		return err
	})
}

func (i *informer) Delete(item any) error {
	obj := item.(Object)
	return i.change(obj.GetResourceVersion(), func() error {
		if old, ok := (Informer[Object]{i}).Get(KeyOf(obj)); ok {
			defer i.distribute(obj.GetResourceVersion(), old, nil)
		}
		return i.objects.Delete(obj)
	})
}

// Replace takes a whole list, and announces how it differs from the cache.
func (i *informer) Replace(items []any, resourceVersion string) error {
	return i.change(resourceVersion, func() error {
		before := map[Key]Object{}
		for _, old := range typed[Object](i.objects.List()) {
			before[KeyOf(old)] = old
		}
		listed := typed[Object](items)
		for _, obj := range listed {
			obj.SetManagedFields(nil)
		}
		err := i.objects.Replace(items, resourceVersion)
		for _, obj := range listed {
			old := before[KeyOf(obj)]
			if old != nil && old.GetUID() != obj.GetUID() {
				i.distribute(resourceVersion, old, nil)
				old = nil
			}
			if old == nil || old.GetResourceVersion() != obj.GetResourceVersion() {
				i.distribute(obj.GetResourceVersion(), old, obj)
			}
			delete(before, KeyOf(obj))
		}
		for _, old := range before {
			i.distribute(resourceVersion, old, nil)
		}
		return err
	})
}

func (i *informer) Resync() error { return nil }
