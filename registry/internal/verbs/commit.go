package verbs

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/minikubeapi/minikube-api/registry/internal/admission"
	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// catchUpTime is how long a request waits for the cache to reach a revision that it needs.
const catchUpTime = 3 * time.Second

// A change is a write that has passed every check, and lacks only etcd's consent.
type change struct {
	Target
	obj     kinds.Object
	remove  bool
	with    []store.Op         // other keys that change in the same transaction
	request *admission.Request // what quota is charged for, if anything
	parents parents
	dryRun  bool
	applied bool // it is an apply, which is worth nothing without its managedFields
}

// A plan works out the change to make to the stored object, which is nil if there is none. It may be run many times.
type plan func(old kinds.Object) (*change, error)

// guarded is optimistic concurrency: no lock is taken, and whoever loses a race plans again.
func (v *Verbs) guarded(ctx context.Context, t Target, plan plan) (Result, error) {
	// The cache is nearly always right, and the commit will tell if it is not.
	current, confirmed := v.Store.Cached(t.key()), false
	for {
		result, err := v.attempt(ctx, t, current, plan)
		if conflict, lost := errors.AsType[*store.Conflict](err); lost {
			if conflict.Key == t.key() {
				current, confirmed = conflict.Current, true
			}
			continue
		}
		if confirmed || result.Revision != 0 || errors.Is(err, store.ErrNoQuorum) || errors.Is(err, store.ErrOutcomeUnknown) {
			return result, err
		}
		// A refusal, or "nothing to do", never reached etcd, and so far rests on the cache's word alone.
		latest, unconfirmed := v.Store.Get(ctx, t.key())
		if unconfirmed != nil {
			return Result{}, unconfirmed
		}
		if revisionOf(latest) == revisionOf(current) {
			return result, err
		}
		current, confirmed = latest, true
	}
}

func (v *Verbs) attempt(ctx context.Context, t Target, current *store.Entry, plan plan) (Result, error) {
	var old kinds.Object
	if current != nil {
		var err error
		if old, err = decoded.Decode(ctx, t.Kind, current); err != nil {
			return Result{}, err
		}
	}
	c, err := plan(old)
	if err != nil {
		return Result{}, err
	}
	return v.commit(ctx, c, current)
}

func revisionOf(entry *store.Entry) int64 {
	if entry == nil {
		return 0
	}
	return entry.Revision
}

// commit makes the change if the key still holds current, and otherwise returns a *store.Conflict.
func (v *Verbs) commit(ctx context.Context, c *change, current *store.Entry) (result Result, err error) {
	op := store.Op{Key: c.key(), Revision: revisionOf(current)}
	result = Result{Object: c.obj, Created: current == nil, Removed: c.remove}
	if !c.dryRun {
		c.obj.SetSelfLink("") // It is obsolete. Kubernetes leaves this to its storage.
	}
	if !c.remove {
		result.Object = c.Kind.Codec.Normalize(c.obj)
		if op.Value, err = encode(ctx, c.Kind, result.Object); err != nil {
			return Result{}, err
		}
		op.Memo = decoded.Draft(c.Kind, result.Object, op.Value)
	}
	if current == nil || !bytes.Equal(op.Value, current.Value) {
		result.Revision, err = v.transact(ctx, c, op)
	}
	if errors.Is(err, store.ErrTooLarge) && !c.applied && len(c.obj.GetManagedFields()) > 0 {
		c.obj.SetManagedFields(nil) // The client did not ask for them, so they must not be why it is refused.
		return v.commit(ctx, c, current)
	}
	if err != nil {
		return Result{}, err
	}
	if result.Revision != 0 {
		v.Definitions.AfterWrite(ctx, c.Kind)
	}
	if c.Kind.Custom && !c.remove {
		// The storage version may hold less than was sent, and the answer should not pretend otherwise.
		if stored, err := decoded.Decode(ctx, c.Kind, &store.Entry{Key: op.Key, Value: op.Value}); err == nil {
			result.Object = stored
		}
	}
	// An update that takes off the last finalizer stores nothing, so its answer has the version that it replaced.
	version := c.obj.GetResourceVersion()
	if result.Revision != 0 && (!c.remove || c.request == nil) {
		version = formatRevision(result.Revision)
	}
	result.Object.SetResourceVersion(version)
	return result, nil
}

// transact sends the object, its claims, its quota charges and the guards on its parents to etcd as one.
func (v *Verbs) transact(ctx context.Context, c *change, op store.Op) (int64, error) {
	if c.request != nil {
		defer v.Admission.AwaitTurn(ctx, c.request)()
	}
	for {
		guards, err := c.parents.guards(ctx, v.Store, c.Name)
		if err != nil {
			return 0, err
		}
		var charges []store.Op
		if c.request != nil {
			if charges, err = v.Admission.Charge(ctx, c.request); err != nil {
				return 0, err
			}
		}
		if c.dryRun {
			return 0, v.commitDryRun(ctx, op)
		}
		revision, err := v.Store.Commit(ctx, slices.Concat([]store.Op{op}, c.with, charges, guards)...)
		conflict, lost := errors.AsType[*store.Conflict](err)
		if !lost || conflict.Key == op.Key {
			return revision, err
		}
		if c.parents.refresh(conflict) {
			continue
		}
		// The other keys were read from the cache, so another try is pointless until it has caught up.
		if err := v.Store.Await(ctx, conflict.Revision, catchUpTime); err != nil {
			return 0, err
		}
		if !slices.ContainsFunc(charges, func(charge store.Op) bool { return charge.Key == conflict.Key }) {
			return 0, conflict
		}
	}
}

// commitDryRun fails as the commit would, and writes nothing.
func (v *Verbs) commitDryRun(ctx context.Context, op store.Op) error {
	latest, err := v.Store.Get(ctx, op.Key)
	if err == nil && revisionOf(latest) != op.Revision {
		return &store.Conflict{Key: op.Key, Current: latest}
	}
	return err
}

// encode leaves out the resourceVersion, which is etcd's to give, and is kept beside the value.
func encode(ctx context.Context, kind *kinds.Kind, obj kinds.Object) ([]byte, error) {
	defer obj.SetResourceVersion(obj.GetResourceVersion())
	obj.SetResourceVersion("")
	return kind.Codec.Store(ctx, obj)
}

func formatRevision(revision int64) string {
	if revision == 0 {
		return ""
	}
	return strconv.FormatInt(revision, 10)
}
