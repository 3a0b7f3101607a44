package loop

import (
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/util/workqueue"

	"github.com/minikubeapi/minikube-api/internal/broadcast"
)

// Key names what a reconciler should look at.
type Key = cache.ObjectName

// Reconciler brings one key closer to what is wanted. After an error it is called again.
type Reconciler func(ctx context.Context, key Key) error

// Controller is a queue of keys and the workers that reconcile them.
type Controller struct {
	Workers   int    // 4 unless its setup says otherwise
	Component string // the source of its Events: NAME-controller unless its setup says otherwise

	name      string
	group     *Group
	writer    func() *connection
	connected atomic.Bool
	working   atomic.Bool // its caches have filled
	needs     []*informer
	staleness staleness
	reconcile Reconciler
	queue     workqueue.TypedDelayingInterface[Key]
	// A failure may be over in a moment, so it is retried soon. A refusal lasts until someone acts.
	failures, refusals workqueue.TypedRateLimiter[Key]

	mu       sync.Mutex
	waiting  map[Key]string // for each key, the resourceVersion of the change that woke it
	alarms   map[Key]*alarm
	rests    map[Key]time.Time
	busy     int
	finished broadcast.Signal // a key has been reconciled
}

// Add makes a controller that writes as user. Its setup says what to [Watch], and returns the reconciler.
// All controllers are added before Run.
func (g *Group) Add(name, user string, setup func(*Controller) Reconciler) {
	c := &Controller{
		Workers:   4,
		Component: name + "-controller",
		name:      name,
		group:     g,
		queue:     workqueue.NewTypedDelayingQueue[Key](),
		failures:  workqueue.NewTypedItemExponentialFailureRateLimiter[Key](5*time.Millisecond, time.Second),
		refusals:  workqueue.NewTypedItemExponentialFailureRateLimiter[Key](100*time.Millisecond, 5*time.Second),
		waiting:   map[Key]string{},
		alarms:    map[Key]*alarm{},
		rests:     map[Key]time.Time{},
	}
	// Most controllers of most test clusters never write, so none connects until it does.
	c.writer = sync.OnceValue(func() *connection {
		writer := must(connect(g.credentials(user), g.name, &g.writes))
		c.connected.Store(true)
		return writer
	})
	c.reconcile = setup(c)
	g.controllers = append(g.controllers, c)
}

// Client reaches the API server as this controller.
func (c *Controller) Client() *kubernetes.Clientset { return c.writer().typed() }

// Metadata reaches objects of any kind, custom ones included, as this controller.
func (c *Controller) Metadata() metadata.Interface { return c.writer().metadata() }

// Wake queues keys, for the same cause as the reconcile that ctx belongs to, if any.
func (c *Controller) Wake(ctx context.Context, keys ...Key) { c.wake(originOf(ctx).cause, keys) }

// Continue is [Controller.Poll] for a short pause in the work of ctx's reconcile. A [Monitor] waits it out.
func (c *Controller) Continue(ctx context.Context, key Key, pause time.Duration) {
	c.markWaiting(key, originOf(ctx).cause)
	c.queue.AddAfter(key, pause)
}

func (c *Controller) wake(cause string, keys []Key) {
	for _, key := range keys {
		c.markWaiting(key, cause)
		c.queue.Add(key)
	}
}

func (c *Controller) markWaiting(key Key, cause string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A first list comes in no order, and what a new leader finds undone is most likely the latest change.
	if c.waiting[key] == "" || !c.working.Load() && revisionOf(cause) > revisionOf(c.waiting[key]) {
		c.waiting[key] = cause
	}
}

func (c *Controller) run(ctx context.Context) {
	var workers sync.WaitGroup
	// An empty cache would say that every Pod is missing, so work waits for the first list.
	if c.waitForCacheSync(ctx) == nil {
		c.working.Store(true)
		for range c.Workers {
			workers.Go(func() {
				for c.work(ctx) {
				}
			})
		}
	}
	<-ctx.Done()
	c.queue.ShutDown()
	c.stopAlarms()
	workers.Wait()
	if c.connected.Load() {
		c.writer().close()
	}
}

func (c *Controller) waitForCacheSync(ctx context.Context) error {
	for _, i := range c.needs {
		if err := i.changed.Wait(ctx, i.HasSynced); err != nil {
			return err
		}
	}
	return nil
}

// work reconciles one key, and reports whether to go on.
func (c *Controller) work(ctx context.Context) bool {
	key, closed := c.queue.Get()
	if closed || ctx.Err() != nil {
		return false
	}
	defer c.queue.Done(key)
	if c.resting(key) {
		return true
	}

	c.mu.Lock()
	cause := c.waiting[key]
	delete(c.waiting, key)
	c.busy++
	c.mu.Unlock()

	start, why := time.Now(), origin{cause, reconciles.Add(1)}
	err := c.staleness.guard(ctx, func() error {
		return recovered(c.group.logger, c.Component, func() error { return c.reconcile(withOrigin(ctx, why), key) })
	})
	c.log(ctx, key, why, time.Since(start), err)

	c.mu.Lock()
	switch {
	case err == nil:
		c.failures.Forget(key)
		c.refusals.Forget(key)
	case Refused(err):
		c.queue.AddAfter(key, c.refusals.When(key))
	default:
		c.waiting[key] = cause
		c.queue.AddAfter(key, c.failures.When(key))
	}
	c.busy--
	c.mu.Unlock()
	c.finished.Notify()
	return true
}

// Refused reports whether the server turned a request down for a reason that will last, such as a quota.
// The request then certainly changed nothing.
func Refused(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)
}

// idle is true if no key is queued, in hand, or due a retry after a failure. Timers do not count.
func (c *Controller) idle() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.waiting) == 0 && c.busy == 0
}

func (c *Controller) log(ctx context.Context, key Key, why origin, took time.Duration, err error) {
	if !c.group.logger.Enabled(ctx, slog.LevelDebug) || ctx.Err() != nil {
		return
	}
	attributes := []any{"controller", c.name, "key", key.String(), "cause", revisionOf(why.cause), "reconcile", why.reconcile, "took", took}
	if err != nil {
		attributes = append(attributes, "error", err.Error())
	}
	c.group.logger.DebugContext(ctx, "reconcile", attributes...)
}

// recovered turns a panic into an error, so that one odd object cannot end the program that hosts us.
func recovered(logger *slog.Logger, in string, f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			logger.Error("panic", "in", in, "value", value, "stack", string(debug.Stack()))
			err = fmt.Errorf("panic: %v", value)
		}
	}()
	return f()
}
