package verbs

import (
	"context"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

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
	return obj, t.Kind.Scale.Set(obj, shown.(*autoscalingv1.Scale).Spec.Replicas)
}

// replicaOwners translates between the owners of an object's replicas and those of its Scale's.
func (t Target) replicaOwners(obj kinds.Object) *managedfields.ScaleHandler {
	var path fieldpath.Path
	for _, name := range t.Kind.Scale.ReplicasPath {
		path = append(path, fieldpath.FieldNameElement(name))
	}
	// The handler drops the owners whose version it is not told of.
	paths := managedfields.ResourcePathMappings{t.Kind.GVK.GroupVersion().String(): path}
	for _, owner := range obj.GetManagedFields() {
		paths[owner.APIVersion] = path
	}
	return managedfields.NewScaleHandler(obj.GetManagedFields(), t.Kind.GVK.GroupVersion(), paths)
}
