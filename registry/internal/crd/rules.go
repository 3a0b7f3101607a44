package crd

import (
	"context"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// writeStrategy also keeps spec and status apart, and counts generations.
type writeStrategy interface {
	strategy
	PrepareForCreate(ctx context.Context, obj runtime.Object)
	PrepareForUpdate(ctx context.Context, obj, old runtime.Object)
}

func (v *version) rules() (whole kinds.Rules, parts map[string]kinds.Rules) {
	strategies := sync.OnceValues(v.strategies)
	whole = v.rulesOf(func() writeStrategy { whole, _ := strategies(); return whole })
	whole.FieldManager = v.fieldManager("", "status")
	if !v.hasStatus() {
		return whole, nil
	}
	status := v.rulesOf(func() writeStrategy { _, status := strategies(); return status })
	status.FieldManager = v.fieldManager("status", "spec")
	return whole, map[string]kinds.Rules{"status": status}
}

func (v *version) rulesOf(strategy func() writeStrategy) kinds.Rules {
	return kinds.Rules{
		Prepare: func(ctx context.Context, obj, old kinds.Object) {
			if old == nil {
				strategy().PrepareForCreate(ctx, obj)
				return
			}
			obj.SetGeneration(old.GetGeneration())
			strategy().PrepareForUpdate(ctx, obj, old)
		},
		Validate: func(ctx context.Context, obj, old kinds.Object) field.ErrorList {
			errs := validate(ctx, strategy(), obj, old)
			nameTypes(errs, v.shape().tree)
			if old != nil {
				errs = append(errs, apivalidation.ValidateFinalizers(obj.GetFinalizers(), field.NewPath("metadata", "finalizers"))...)
			}
			return errs
		},
	}
}

// strategies compiles the schema's checks and its CEL rules. An update is checked only where it changes
// something (Kubernetes calls that ratcheting), so a stricter schema does not freeze the old objects.
func (v *version) strategies() (whole, status writeStrategy) {
	shape := v.shape()
	var statusSpec *apiextensions.CustomResourceSubresourceStatus
	var statusChecks validation.SchemaValidator
	if v.hasStatus() {
		statusSpec = &apiextensions.CustomResourceSubresourceStatus{}
		if shape.props != nil {
			if props, found := shape.props.Properties["status"]; found {
				statusChecks = checksOf(&props)
			}
		}
	}
	namespaced := v.resource.crd.Spec.Scope == apiextensionsv1.NamespaceScoped
	strategy := customresource.NewStrategy(nil, namespaced, v.gvk, checksOf(shape.props), statusChecks, shape.tree,
		statusSpec, (*apiextensions.CustomResourceSubresourceScale)(v.scale()), nil)
	return strategy, customresource.NewStatusStrategy(strategy)
}
