package verbs

import (
	"context"
	"maps"
	"slices"

	"github.com/minikubeapi/minikube-api/registry/internal/access"
	"github.com/minikubeapi/minikube-api/registry/internal/admission"
	"github.com/minikubeapi/minikube-api/registry/internal/crd"
	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// Bootstrap stores whichever are missing of the objects that every cluster has. They go straight to etcd, together.
func (v *Verbs) Bootstrap(ctx context.Context) error {
	if err := v.Guard.UpgradeRoles(ctx); err != nil {
		return err
	}
	claims := map[string][]byte{}
	var ops []store.Op
	for _, obj := range slices.Concat(kinds.Bootstrap(ctx, v.ServiceCIDR), access.Bootstrap(), admission.Bootstrap(), crd.Bootstrap()) {
		kind := kinds.Of(obj)
		key := kind.Key(obj.GetNamespace(), obj.GetName())
		if v.Store.Cached(key) != nil {
			continue
		}
		stamp(ctx, obj)
		value, err := encode(ctx, kind, obj)
		if err != nil {
			return err
		}
		ops = append(ops, store.Op{Key: key, Value: value, Memo: decoded.Draft(kind, obj, value)})
		maps.Copy(claims, claimsOf(kind, obj))
	}
	// Objects that were restored from a real cluster's snapshot hold values that we have no claims for.
	for _, kind := range kinds.Builtin().All() {
		if kind.Allocation == nil {
			continue
		}
		for _, obj := range decoded.SetOf[kinds.Object](v.Store, kind).List("") {
			maps.Copy(claims, claimsOf(kind, obj))
		}
	}
	for key, value := range claims {
		ops = append(ops, store.Op{Key: key, Value: value})
	}
	return v.Store.Seed(ctx, ops)
}
