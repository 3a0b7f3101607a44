package verbs

import (
	"context"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apiserver/pkg/warning"

	"github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// stamp gives a new object its identity.
func stamp(ctx context.Context, obj kinds.Object) {
	obj.SetUID(uuid.NewUUID())
	obj.SetCreationTimestamp(clock.From(ctx).Stamp())
}

// wipeSystemFields clears the metadata of a new object that is not its creator's to choose. As in Kubernetes, an
// apply skips this, and can create an object that is already being deleted.
func wipeSystemFields(obj kinds.Object) {
	obj.SetUID("")
	obj.SetCreationTimestamp(metav1.Time{})
	obj.SetDeletionTimestamp(nil)
	obj.SetDeletionGracePeriodSeconds(nil)
	obj.SetSelfLink("")
}

// inherit carries over the metadata that no update can change or take away.
func inherit(obj, old kinds.Object) {
	obj.SetResourceVersion(old.GetResourceVersion())
	obj.SetGeneration(old.GetGeneration())
	obj.SetCreationTimestamp(old.GetCreationTimestamp())
	if obj.GetUID() == "" {
		obj.SetUID(old.GetUID())
	}
	if old.GetDeletionTimestamp() != nil {
		obj.SetDeletionTimestamp(old.GetDeletionTimestamp())
	}
	if obj.GetDeletionGracePeriodSeconds() == nil {
		obj.SetDeletionGracePeriodSeconds(old.GetDeletionGracePeriodSeconds())
	}
}

// dropRepeatedOwners forgives a controller that appends its reference each time it reconciles.
func dropRepeatedOwners(ctx context.Context, obj kinds.Object) {
	owners := obj.GetOwnerReferences()
	if len(owners) < 2 {
		return
	}
	var kept []metav1.OwnerReference
	seen := map[types.UID][]metav1.OwnerReference{}
	for _, owner := range owners {
		if slices.ContainsFunc(seen[owner.UID], func(earlier metav1.OwnerReference) bool { return reflect.DeepEqual(earlier, owner) }) {
			warning.AddWarning(ctx, "", ".metadata.ownerReferences contains duplicate entries; only one was kept for the UID "+string(owner.UID))
			continue
		}
		kept, seen[owner.UID] = append(kept, owner), append(seen[owner.UID], owner)
	}
	obj.SetOwnerReferences(kept)
}
