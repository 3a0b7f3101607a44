package crd

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/uuid"
	registrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// Bootstrap returns the APIServices of the built-in groups, with priorities that fall in discovery's order.
func Bootstrap() (services []kinds.Object) {
	var versions []schema.GroupVersion
	for _, kind := range append(slices.Clone(kinds.Builtin().All()), crdKind()) {
		if version := kind.GVK.GroupVersion(); !slices.Contains(versions, version) && version != registrationv1.SchemeGroupVersion {
			services = append(services, kinds.LocalAPIService(version, "onstart", int32(18000-100*len(versions)), 15))
			versions = append(versions, version)
		}
	}
	return services
}

// register keeps an APIService for each version of each group that a CRD serves, and for no other.
// It also marks those that name a Service as unavailable.
func (d *Definitions) register(ctx context.Context, kind *kinds.Kind) error {
	missing := map[string]schema.GroupVersion{}
	for _, served := range d.Catalog().All() {
		if served.Custom {
			missing[kind.Key("", served.GVK.Version+"."+served.GVK.Group)] = served.GVK.GroupVersion()
		}
	}
	var ops []store.Op
	for _, service := range decoded.SetOf[*registrationv1.APIService](d.store, kind).List("") {
		key := kind.Key("", service.Name)
		revision, _ := strconv.ParseInt(service.ResourceVersion, 10, 64) // The cache put it there.
		if _, wanted := missing[key]; !wanted && service.Labels[kinds.AutoManaged] == "true" && len(service.Finalizers) == 0 {
			ops = append(ops, store.Op{Key: key, Revision: revision})
		} else if service = service.DeepCopy(); service.Spec.Service != nil && kinds.SetAvailability(service) {
			service.ResourceVersion = ""
			value, err := kind.Codec.Store(ctx, service)
			if err != nil {
				return err
			}
			ops = append(ops, store.Op{Key: key, Revision: revision, Value: value})
		}
		delete(missing, key)
	}
	for key, version := range missing {
		service := kinds.LocalAPIService(version, "true", 1000, 100)
		service.UID, service.CreationTimestamp = uuid.NewUUID(), clock.From(ctx).Stamp()
		value, err := kind.Codec.Store(ctx, service)
		if err != nil {
			return err
		}
		ops = append(ops, store.Op{Key: key, Value: value})
	}
	for _, op := range ops {
		// A conflict is another server's doing the same, and the cache will hear of it.
		if _, err := d.store.Commit(ctx, op); err != nil && !errors.As(err, new(*store.Conflict)) {
			return err
		}
	}
	return nil
}
