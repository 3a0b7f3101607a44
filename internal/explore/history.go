package explore

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/minikubeapi/minikube-api/internal/broadcast"
)

type object = unstructured.Unstructured

// An actor is whoever made a change.
type actor int

const (
	builtIn actor = iota // the cluster's own controllers, its nodes and its API server
	workload
	controller
)

// A change is what one revision did to one object.
type change struct {
	revision      int64
	step          int
	key           string
	before, after *object  // nil if there is none
	fields        []string // those that differ
	by            actor
	claimed       bool
}

// latest is the object as the change left it, or as it last was.
func (c change) latest() *object {
	if c.after == nil {
		return c.before
	}
	return c.after
}

// deletes reports whether this is where an object's deletion began.
func (c change) deletes() bool {
	return c.before != nil && c.before.GetDeletionTimestamp() == nil && (c.after == nil || c.after.GetDeletionTimestamp() != nil)
}

// A history is every change of one run, as etcd tells them, and who made each, as the requests do.
type history struct {
	etcd       *clientv3.Client
	invariants []Invariant
	world      map[string]*object // every object, if there are invariants; follow's own
	advanced   broadcast.Signal

	mu       sync.Mutex
	revision int64
	step     int
	changes  []change
	writes   []write
	broken   error // by the first revision at which an invariant did not hold
}

func newHistory(ctx context.Context, etcd *clientv3.Client, invariants []Invariant) (*history, error) {
	h := &history{etcd: etcd, invariants: invariants, world: map[string]*object{}}
	options := []clientv3.OpOption{clientv3.WithPrefix()}
	if len(invariants) == 0 {
		options = append(options, clientv3.WithCountOnly())
	}
	found, err := etcd.Get(ctx, "/registry/", options...)
	if err != nil {
		return nil, err
	}
	for _, kv := range found.Kvs {
		if key := string(kv.Key); matters(key) {
			h.world[key] = decode(kv.Value)
		}
	}
	h.revision = found.Header.Revision
	return h, nil
}

// matters leaves out Events and Leases, which are no part of the state.
func matters(key string) bool {
	return strings.HasPrefix(key, "/registry/") && !strings.HasPrefix(key, "/registry/events/") && !strings.HasPrefix(key, "/registry/leases/")
}

// decode reads JSON, or the protobuf in which the largest objects are stored.
func decode(value []byte) *object {
	decoded := &object{}
	if utiljson.Unmarshal(value, &decoded.Object) == nil {
		return decoded
	}
	if typed, kind, err := scheme.Codecs.UniversalDeserializer().Decode(value, nil, nil); err == nil {
		decoded.Object, _ = runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
		decoded.SetGroupVersionKind(*kind)
	}
	return decoded
}

// follow records changes until ctx ends. It watches every key, so that it learns of every revision.
func (h *history) follow(ctx context.Context, from int64) {
	for answer := range h.etcd.Watch(ctx, "", clientv3.WithPrefix(), clientv3.WithPrevKV(), clientv3.WithRev(from+1)) {
		var together []change
		for i, event := range answer.Events {
			if matters(string(event.Kv.Key)) {
				together = append(together, changeOf(event))
			}
			if revision := event.Kv.ModRevision; i+1 == len(answer.Events) || answer.Events[i+1].Kv.ModRevision != revision {
				h.advance(revision, together)
				together = nil
			}
		}
	}
}

func changeOf(event *clientv3.Event) change {
	c := change{revision: event.Kv.ModRevision, key: string(event.Kv.Key)}
	if event.PrevKv != nil {
		c.before = decode(event.PrevKv.Value)
	}
	if event.Type == clientv3.EventTypePut {
		c.after = decode(event.Kv.Value)
		c.fields = changedFields(c.before, c.after)
	} else if c.before == nil { // compacted since
		c.before = &object{}
	}
	return c
}

func (h *history) advance(revision int64, changes []change) {
	broken := h.check(changes)
	defer h.advanced.Notify()
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, c := range changes {
		c.step = h.step
		h.changes = append(h.changes, c)
	}
	if h.revision = revision; h.broken == nil {
		h.broken = broken
	}
}

func (h *history) check(changes []change) error {
	if len(h.invariants) == 0 || len(changes) == 0 {
		return nil
	}
	for _, c := range changes {
		if h.world[c.key] = c.after; c.after == nil {
			delete(h.world, c.key)
		}
	}
	var objects []*object
	for _, key := range slices.Sorted(maps.Keys(h.world)) {
		objects = append(objects, h.world[key])
	}
	for _, invariant := range h.invariants {
		if err := invariant(objects); err != nil {
			return fmt.Errorf("%w, after a change to %s", err, plainID(changes[0].latest()))
		}
	}
	return nil
}

// await returns once the history has reached a revision.
func (h *history) await(ctx context.Context, revision int64) error {
	return h.advanced.Wait(ctx, func() bool { return h.reached() >= revision })
}

// sync returns once the history has all that has happened so far.
func (h *history) sync(ctx context.Context) error {
	now, err := h.etcd.Get(ctx, "/", clientv3.WithCountOnly())
	if err != nil {
		return err
	}
	return h.await(ctx, now.Header.Revision)
}

func (h *history) reached() int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.revision
}

func (h *history) enter(step int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.step = step
}

func (h *history) allChanges() []change {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.changes)
}

func (h *history) brokenInvariant() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.broken
}

// awaitsRemoval reports whether, at a revision, an object that the workload had deleted was still there.
func (h *history) awaitsRemoval(revision int64) bool {
	waiting := map[string]bool{}
	for _, c := range h.allChanges() {
		switch {
		case c.revision > revision:
		case c.after == nil:
			delete(waiting, c.key)
		case c.by == workload && c.deletes():
			waiting[c.key] = true
		}
	}
	return len(waiting) > 0
}
