package verbs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/managedfields"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// GetScale returns an object's Scale.
func (v *Verbs) GetScale(ctx context.Context, t Target, resourceVersion string) (kinds.Object, error) {
	item, err := v.Get(ctx, t, resourceVersion)
	if err != nil {
		return nil, err
	}
	scale, err := t.toView(item.Object())
	if err == nil && scale.(*autoscalingv1.Scale).Spec.Replicas == kinds.NoReplicas {
		return nil, apierrors.NewInternalError(errors.New(t.replicasField() + " does not exist"))
	}
	return scale, err
}

// toView returns a stored object as this URL presents it. A Scale is never stored: it is a view of one field.
func (t Target) toView(obj kinds.Object) (kinds.Object, error) {
	if t.Subresource != "scale" {
		return obj, nil
	}
	scale, err := t.Kind.Scale.Get(obj)
	if err != nil {
		return nil, err
	}
	scale.SetGroupVersionKind(t.View().GVK)
	scale.ObjectMeta = metav1.ObjectMeta{
		Name: obj.GetName(), Namespace: obj.GetNamespace(), UID: obj.GetUID(),
		ResourceVersion: obj.GetResourceVersion(), CreationTimestamp: obj.GetCreationTimestamp(),
	}
	return scale, nil
}

// toViewWithOwners also gives a Scale the managedFields that a write must respect.
func (t Target) toViewWithOwners(obj kinds.Object) (kinds.Object, error) {
	shown, err := t.toView(obj)
	if scale, ok := shown.(*autoscalingv1.Scale); ok {
		scale.ManagedFields, err = t.replicaOwners(obj).ToSubresource()
	}
	return shown, err
}

// fromView returns the object to store, given what the client made of its view of old.
func (t Target) fromView(ctx context.Context, shown, old kinds.Object) (kinds.Object, error) {
	if t.Subresource != "scale" {
		return shown, nil
	}
	replicas := shown.(*autoscalingv1.Scale).Spec.Replicas
	if replicas == kinds.NoReplicas {
		return nil, apierrors.NewBadRequest(t.replicasField() + " cannot be empty")
	}
	if err := t.checkUID(shown, old); err != nil {
		return nil, err
	}
	if !t.Kind.Custom { // A custom object's own validation looks at its replicas.
		if err := invalid(t.View(), t.Name, t.View().Validate(ctx, shown, nil)); err != nil {
			return nil, err
		}
	}
	owners, err := t.replicaOwners(old).ToParent(shown.GetManagedFields())
	if err != nil {
		return nil, err
	}
	obj := old.DeepCopyObject().(kinds.Object)
	obj.SetManagedFields(owners)
	if version := shown.GetResourceVersion(); version != "" {
		obj.SetResourceVersion(version)
	}
	return obj, t.Kind.Scale.Set(obj, replicas)
}

func (t Target) replicasField() string {
	return fmt.Sprintf("the spec replicas field %q", "."+strings.Join(t.Kind.Scale.ReplicasPath, "."))
}

// replicaOwners translates between the owners of an object's replicas and those of its Scale's.
func (t Target) replicaOwners(obj kinds.Object) *managedfields.ScaleHandler {
	// The handler drops the owners whose version it is not told of.
	scale := t.Kind.Scale
	paths := scale.ReplicasPaths
	if len(paths) == 0 {
		paths = map[string][]string{t.Kind.GVK.GroupVersion().String(): scale.ReplicasPath}
		for _, owner := range obj.GetManagedFields() {
			paths[owner.APIVersion] = scale.ReplicasPath
		}
	}
	return managedfields.NewScaleHandler(obj.GetManagedFields(), t.Kind.GVK.GroupVersion(), kinds.PathMappings(paths))
}
