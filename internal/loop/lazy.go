package loop

import (
	"context"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
)

// Lazy is a cache that most clusters never need. It is empty, and costs nothing, until it is started.
type Lazy[T Object] struct {
	Informer[T]
	start func()
}

// WatchLazily is [WatchChanges] for a [Lazy] cache, which the controller's work does not wait for. The rule may be nil.
func WatchLazily[T Object](c *Controller, rule func(old, now T) []Key) Lazy[T] {
	resource, _ := meta.UnsafeGuessKindToResource(KindOf[T]())
	i := c.group.newTypedInformer(selection{resource: resource}, example[T]())
	if rule != nil {
		i.subscribe(c, typedRule(rule))
	}
	return Lazy[T]{Informer[T]{i}, sync.OnceFunc(func() { c.group.startLate(i) })}
}

// Start begins to fill the cache, unless that has begun. The Group must be running.
func (l Lazy[T]) Start() { l.start() }

// Sync starts the cache, and waits for its first list.
func (l Lazy[T]) Sync(ctx context.Context) error {
	if l.start(); l.HasSynced() {
		return nil
	}
	return l.until(ctx, l.HasSynced)
}

// startLate starts an informer from any goroutine, unless the Group has stopped.
func (g *Group) startLate(i *informer) {
	g.life.Lock()
	defer g.life.Unlock()
	if g.running != nil {
		g.start(g.running, i)
	}
}
