package verbs

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// allocate gives an object the unique values that it lacks, and returns the writes that claim them.
func (v *Verbs) allocate(w *Write, obj, old kinds.Object) ([]store.Op, error) {
	kind := w.Kind
	if kind.Allocation == nil {
		return nil, nil
	}
	if err := kind.Allocation.Assign(v.cluster(w), obj, old); err != nil {
		return nil, err
	}
	return v.moveClaims(claimsOf(kind, old), claimsOf(kind, obj)), nil
}

// release returns the writes that free all that an object holds.
func (v *Verbs) release(kind *kinds.Kind, obj kinds.Object) []store.Op {
	return v.moveClaims(claimsOf(kind, obj), nil)
}

// moveClaims returns the writes that lead from one set of claims to another.
func (v *Verbs) moveClaims(held, wanted map[string][]byte) (ops []store.Op) {
	for key, value := range wanted {
		if held[key] == nil {
			ops = append(ops, store.Op{Key: key, Value: value})
		}
	}
	for key := range held {
		if wanted[key] == nil {
			ops = append(ops, store.Op{Key: key, Revision: revisionOf(v.Store.Cached(key))})
		}
	}
	return ops
}

func claimsOf(kind *kinds.Kind, obj kinds.Object) map[string][]byte {
	if kind.Allocation == nil || obj == nil {
		return nil
	}
	return kind.Allocation.Claims(obj)
}

// cluster is what a kind's rules may see of the other objects.
func (v *Verbs) cluster(w *Write) kinds.Cluster {
	return kinds.Cluster{
		ServiceCIDR: v.ServiceCIDR,
		DryRun:      w.DryRun,
		Claimed:     func(key string) bool { return v.Store.Cached(key) != nil },
		List:        v.listCurrent,
	}
}

func (v *Verbs) listCurrent(ctx context.Context, resource schema.GroupVersionResource, namespace string) ([]kinds.Object, error) {
	kind := kinds.Builtin().Find(resource)
	page, err := v.Store.List(ctx, kind.Key(namespace, ""))
	if err != nil {
		return nil, err
	}
	items, err := decoded.ReadAll(ctx, kind, page.Entries)
	objs := make([]kinds.Object, len(items))
	for i, item := range items {
		objs[i] = item.Object()
	}
	return objs, err
}
