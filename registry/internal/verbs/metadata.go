package verbs

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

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
	obj.SetSelfLink("")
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
