package admission

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// guardAdminAccess keeps devices that others are using for the claims of namespaces that are labelled for it.
// Kubernetes counts this as validation, so it is no plugin that could be disabled.
func guardAdminAccess(c Config) plugin {
	namespaces := decoded.NewSet[*corev1.Namespace](c.Store)
	return func(ctx context.Context, r *Request) error {
		path := adminAccess(r.Object)
		if path == nil || path.String() == adminAccess(r.Old).String() {
			return nil
		}
		namespace, err := namespaces.Find(ctx, "", r.Object.GetNamespace())
		if err != nil || namespace.Labels[resourcev1.DRAAdminNamespaceLabelKey] == "true" {
			return err
		}
		return apierrors.NewInvalid(r.Object.GetObjectKind().GroupVersionKind().GroupKind(), r.Object.GetName(), field.ErrorList{
			field.Forbidden(path, "needs the namespace to have the label "+resourcev1.DRAAdminNamespaceLabelKey+"=true"),
		})
	}
}

// adminAccess returns where an object is given such access, or else asks for it. It is nil if neither is so.
func adminAccess(obj kinds.Object) *field.Path {
	var requests []resourcev1.DeviceRequest
	switch obj := obj.(type) {
	case *resourcev1.ResourceClaimTemplate:
		requests = obj.Spec.Spec.Devices.Requests
	case *resourcev1.ResourceClaim:
		requests = obj.Spec.Devices.Requests
		for i, result := range ptr.Deref(obj.Status.Allocation, resourcev1.AllocationResult{}).Devices.Results {
			if ptr.Deref(result.AdminAccess, false) {
				return field.NewPath("status", "allocation", "devices", "results").Index(i).Child("adminAccess")
			}
		}
	}
	for i, request := range requests {
		if request.Exactly != nil && ptr.Deref(request.Exactly.AdminAccess, false) {
			return field.NewPath("spec", "devices", "requests").Index(i).Child("adminAccess")
		}
	}
	return nil
}
