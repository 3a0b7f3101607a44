package crd

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	"k8s.io/apiextensions-apiserver/pkg/generated/openapi"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresourcedefinition"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/warning"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
)

type crd = apiextensionsv1.CustomResourceDefinition

const crdFolder = "apiextensions.k8s.io/customresourcedefinitions"

// crdKind is the kind of the definitions themselves.
var crdKind = sync.OnceValue(func() *kinds.Kind {
	kind := kinds.Definition[*crd]{
		Version: apiextensionsv1.SchemeGroupVersion, Resource: "customresourcedefinitions", Folder: crdFolder,
		ShortNames: []string{"crd", "crds"}, Categories: []string{"api-extensions"},
		ClusterWide: true, NeedResourceVersion: true,
		Default:    apiextensionsv1.SetObjectDefaults_CustomResourceDefinition,
		Prepare:    recordStorageVersion,
		Generation: kinds.SpecChanged[*crd],
		Status:     &kinds.Part[*crd]{},
		Deletion:   kinds.Deletion{Begin: beginDeletion},
		Schemas:    openapi.GetOpenAPIDefinitions,
	}.Kind()
	kind.Codec = crdCodec{kind.Codec}
	kind.Validate = validateCRD(crdRules{customresourcedefinition.NewStrategy(nil)})
	status := kind.Parts["status"]
	status.Validate = validateCRDStatus
	kind.Parts["status"] = status
	return kind
})

// recordStorageVersion keeps the list of every version that etcd may hold. Validation refuses to
// drop such a version, and only a person, who knows that all is migrated, shortens the list.
func recordStorageVersion(c, _ *crd) {
	stored := c.Status.StoredVersions
	if name, err := apihelpers.GetCRDStorageVersion(c); err == nil && !slices.Contains(stored, name) {
		c.Status.StoredVersions = append(slices.Clone(stored), name)
	}
}

func validateCRD(rules strategy) func(ctx context.Context, obj, old kinds.Object) field.ErrorList {
	return func(ctx context.Context, obj, old kinds.Object) field.ErrorList {
		after, before, errs := internalForms(obj, old)
		if errs != nil {
			return errs
		}
		spareSelectableFields(after.(*apiextensions.CustomResourceDefinition))
		return validate(ctx, rules, after, before)
	}
}

// spareSelectableFields leaves them unchecked if a schema cannot be made structural, which is refused anyway.
// The library would panic on the two together, as Kubernetes does.
func spareSelectableFields(c *apiextensions.CustomResourceDefinition) {
	for _, schema := range schemasOf(c) {
		if _, err := structural.NewStructural(schema); err != nil {
			c.Spec.SelectableFields = nil
			for i := range c.Spec.Versions {
				c.Spec.Versions[i].SelectableFields = nil
			}
		}
	}
}

func validateCRDStatus(ctx context.Context, obj, old kinds.Object) field.ErrorList {
	after, before, errs := internalForms(obj, old)
	if errs != nil {
		return errs
	}
	return customresourcedefinition.NewStatusStrategy(nil).ValidateUpdate(ctx, after, before)
}

// internalForms returns the CRDs in the unversioned form that the library's rules are written for.
func internalForms(obj, old kinds.Object) (after, before runtime.Object, errs field.ErrorList) {
	convert := func(obj kinds.Object) runtime.Object {
		out := &apiextensions.CustomResourceDefinition{}
		if err := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(obj.(*crd), out, nil); err != nil {
			errs = append(errs, field.InternalError(field.NewPath("spec"), err))
		}
		return out
	}
	after = convert(obj)
	if old != nil {
		before = convert(old)
	}
	return after, before, errs
}

// strategy is the library's name for the rules of a kind.
type strategy interface {
	Validate(ctx context.Context, obj runtime.Object) field.ErrorList
	ValidateUpdate(ctx context.Context, obj, old runtime.Object) field.ErrorList
	WarningsOnCreate(ctx context.Context, obj runtime.Object) []string
	WarningsOnUpdate(ctx context.Context, obj, old runtime.Object) []string
}

// validate checks a create or an update, and passes on the warnings about one that is valid.
func validate(ctx context.Context, rules strategy, obj, old runtime.Object) (errs field.ErrorList) {
	var warnings []string
	if old == nil {
		errs, warnings = rules.Validate(ctx, obj), rules.WarningsOnCreate(ctx, obj)
	} else {
		errs, warnings = rules.ValidateUpdate(ctx, obj, old), rules.WarningsOnUpdate(ctx, obj, old)
	}
	if len(errs) == 0 {
		for _, text := range warnings {
			warning.AddWarning(ctx, "", text)
		}
	}
	return errs
}

// crdCodec also loads v1beta1, which kube-apiserver no longer serves but still stores.
type crdCodec struct{ kinds.Codec }

var betaCodec = sync.OnceValue(func() kinds.Codec {
	return kinds.Definition[*apiextensionsv1beta1.CustomResourceDefinition]{
		Version: apiextensionsv1beta1.SchemeGroupVersion, Resource: "customresourcedefinitions",
		Default: apiextensionsv1beta1.SetObjectDefaults_CustomResourceDefinition,
	}.Kind().Codec
})

func (c crdCodec) Load(value []byte) (kinds.Object, error) {
	obj, err := c.Codec.Load(value)
	if err == nil {
		return obj, nil
	}
	if beta, betaErr := betaCodec().Load(value); betaErr == nil {
		return c.fromBeta(beta.(*apiextensionsv1beta1.CustomResourceDefinition))
	}
	return nil, err
}

// Kubernetes too stores a CRD as JSON, whatever its size.

func (crdCodec) Normalize(obj kinds.Object) kinds.Object { return obj }

func (crdCodec) Store(_ context.Context, obj kinds.Object) ([]byte, error) { return json.Marshal(obj) }

func (c crdCodec) fromBeta(beta *apiextensionsv1beta1.CustomResourceDefinition) (kinds.Object, error) {
	internal, out := &apiextensions.CustomResourceDefinition{}, &crd{}
	if err := apiextensionsv1beta1.Convert_v1beta1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(beta, internal, nil); err != nil {
		return nil, err
	}
	if err := apiextensionsv1.Convert_apiextensions_CustomResourceDefinition_To_v1_CustomResourceDefinition(internal, out, nil); err != nil {
		return nil, err
	}
	c.Default(out)
	return out, nil
}
