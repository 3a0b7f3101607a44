package admission

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// guardOwners closes two ways round RBAC. Whoever sets an object's owners can have the garbage collector delete
// it, and whoever sets blockOwnerDeletion can keep the owner from going, as a finalizer would.
func guardOwners(c Config) plugin {
	return func(ctx context.Context, r *Request) error {
		if r.Object == nil || r.Kind.Resource == "pods" && r.Subresource == "status" {
			return nil
		}
		var before []metav1.OwnerReference
		if r.Old != nil {
			before = r.Old.GetOwnerReferences()
		}
		after := r.Object.GetOwnerReferences()
		if equality.Semantic.DeepEqual(before, after) {
			return nil
		}
		if r.Old != nil && !c.allows(ctx, onObject("delete", r.Kind, r.Subresource, r.Namespace, r.Name)) {
			return r.forbidden("cannot set an ownerRef on a resource you can't delete")
		}
		for _, owner := range after {
			blocks := func(o metav1.OwnerReference) bool {
				return o.UID == owner.UID && ptr.Deref(o.BlockOwnerDeletion, false)
			}
			if blocks(owner) && !slices.ContainsFunc(before, blocks) {
				if err := mayBlock(ctx, c, r, owner); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

func mayBlock(ctx context.Context, c Config, r *Request, owner metav1.OwnerReference) error {
	if c.allows(ctx, authorizer.AttributesRecord{Verb: "update", APIGroup: "*", Resource: "*", Subresource: "finalizers"}) {
		return nil
	}
	kind := findKind(c.Catalog(), schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind))
	switch {
	case kind == nil:
		return r.forbidden("cannot set blockOwnerDeletion in this case because cannot find RESTMapping for APIVersion %s Kind %s",
			owner.APIVersion, owner.Kind)
	case !c.allows(ctx, onObject("update", kind, "finalizers", r.Namespace, owner.Name)):
		return r.forbidden("cannot set blockOwnerDeletion if an ownerReference refers to a resource you can't set finalizers on")
	}
	return nil
}

func onObject(verb string, kind *kinds.Kind, subresource, namespace, name string) authorizer.AttributesRecord {
	action := authorizer.AttributesRecord{
		Verb: verb, APIGroup: kind.GVK.Group, APIVersion: kind.GVK.Version, Resource: kind.Resource, Subresource: subresource, Name: name,
	}
	if kind.Namespaced {
		action.Namespace = namespace
	}
	return action
}

// allows asks RBAC whether the request's user may also do something else.
func (c Config) allows(ctx context.Context, action authorizer.AttributesRecord) bool {
	action.User, _ = request.UserFrom(ctx)
	action.ResourceRequest = true
	decision, _, _ := c.Authorizer.Authorize(ctx, action)
	return decision == authorizer.DecisionAllow
}

// findKind returns the stored kind of that name, or nil.
func findKind(catalog *kinds.Catalog, gvk schema.GroupVersionKind) *kinds.Kind {
	for _, kind := range catalog.All() {
		if kind.GVK == gvk && kind.Prefix != "" {
			return kind
		}
	}
	return nil
}
