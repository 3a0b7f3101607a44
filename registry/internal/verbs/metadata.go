package verbs

import (
	"context"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/warning"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// now is in whole seconds, as a stored timestamp is.
func now() metav1.Time { return metav1.Now().Rfc3339Copy() }

// stamp sets the metadata of a new object that is not its creator's to choose.
func stamp(obj kinds.Object, uid types.UID, created metav1.Time) {
	obj.SetUID(uid)
	obj.SetCreationTimestamp(created)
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
	seen := map[types.UID]metav1.OwnerReference{}
	for _, owner := range owners {
		if first, found := seen[owner.UID]; found && reflect.DeepEqual(first, owner) {
			warning.AddWarning(ctx, "", ".metadata.ownerReferences contains duplicate entries; only one was kept for the UID "+string(owner.UID))
			continue
		}
		kept, seen[owner.UID] = append(kept, owner), owner
	}
	obj.SetOwnerReferences(kept)
}
