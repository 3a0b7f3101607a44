package crd

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/minikubeapi/minikube-api/internal/kubeversion"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// The library judges CRDs as a later release of Kubernetes does, and takes no argument that says otherwise.
// This file and release_messages.go hold all that we do differently for that reason.

type internalCRD = apiextensions.CustomResourceDefinition

// crdRules are the library's, with fewer CEL functions and fewer warnings.
type crdRules struct{ strategy }

func (r crdRules) Validate(ctx context.Context, obj runtime.Object) field.ErrorList {
	if errs := r.strategy.Validate(ctx, obj); len(errs) > 0 {
		return errs
	}
	return checkFunctions(obj.(*internalCRD), &internalCRD{})
}

func (r crdRules) ValidateUpdate(ctx context.Context, obj, old runtime.Object) field.ErrorList {
	if errs := r.strategy.ValidateUpdate(ctx, obj, old); len(errs) > 0 {
		return errs
	}
	return checkFunctions(obj.(*internalCRD), old.(*internalCRD))
}

func (r crdRules) WarningsOnCreate(ctx context.Context, obj runtime.Object) []string {
	return r.WarningsOnUpdate(ctx, obj, &internalCRD{})
}

func (crdRules) WarningsOnUpdate(_ context.Context, obj, old runtime.Object) (warnings []string) {
	for _, format := range sets.List(unknownFormats(obj.(*internalCRD)).Difference(unknownFormats(old.(*internalCRD)))) {
		warnings = append(warnings, fmt.Sprintf("unrecognized format %q", format))
	}
	return warnings
}

// schemasOf returns a CRD's schemas by their paths. In this form, one that all versions share stands at the top.
func schemasOf(c *internalCRD) map[*field.Path]*apiextensions.JSONSchemaProps {
	schemas := map[*field.Path]*apiextensions.JSONSchemaProps{}
	if shared := c.Spec.Validation; shared != nil && shared.OpenAPIV3Schema != nil {
		schemas[field.NewPath("spec", "validation", "openAPIV3Schema")] = shared.OpenAPIV3Schema
	}
	for i, v := range c.Spec.Versions {
		if v.Schema != nil && v.Schema.OpenAPIV3Schema != nil {
			schemas[field.NewPath("spec", "versions").Index(i).Child("schema", "openAPIV3Schema")] = v.Schema.OpenAPIV3Schema
		}
	}
	return schemas
}

func visitSchemas(c *internalCRD, visit func(*apiextensions.JSONSchemaProps)) {
	for _, schema := range schemasOf(c) {
		crdvalidation.SchemaHas(schema, func(s *apiextensions.JSONSchemaProps) bool { visit(s); return false })
	}
}

func unknownFormats(c *internalCRD) sets.Set[string] {
	unknown := sets.New[string]()
	visitSchemas(c, func(s *apiextensions.JSONSchemaProps) {
		if s.Type == "string" && s.Format != "" && !knownFormat(s.Format) {
			unknown.Insert(s.Format)
		}
	})
	return unknown
}

func knownFormat(format string) bool {
	return len(validation.GetUnrecognizedFormats(spec.StrFmtProperty(format), kubeversion.Previous())) == 0
}

// checksOf compiles a schema's checks. Only the formats of strings are among them: int32 does not bound a number.
func checksOf(props *apiextensions.JSONSchemaProps) validation.SchemaValidator {
	schema := &spec.Schema{}
	if props != nil {
		// Only a malformed $ref fails, and with any $ref the shape is unusable and nothing gets this far.
		_ = validation.ConvertJSONSchemaPropsWithPostProcess(props, schema, func(s *spec.Schema) error {
			if s.Format != "" && !knownFormat(s.Format) {
				s.Format = ""
			}
			return nil
		})
	}
	return validation.NewSchemaValidatorFromOpenAPI(schema)
}

// laterFunctions are the names, such as sort, that a stored expression may call and a new one may not.
var laterFunctions = sync.OnceValue(func() (names []string) {
	for name := range kinds.CEL().StoredExpressionsEnv().Functions() {
		if !kinds.CEL().NewExpressionsEnv().HasFunction(name) {
			names = append(names, name)
		}
	}
	return names
})

// checkFunctions refuses a new expression that calls one of the laterFunctions. Compiling is slow, so it is done
// again only where the text has such a name in it.
func checkFunctions(c, old *internalCRD) (errs field.ErrorList) {
	suspects := expressionsOf(c).Difference(expressionsOf(old))
	maps.DeleteFunc(suspects, func(text string, _ sets.Empty) bool {
		return text == "" || !slices.ContainsFunc(laterFunctions(), func(name string) bool { return strings.Contains(text, name) })
	})
	if len(suspects) == 0 {
		return nil
	}
	for path, props := range schemasOf(c) {
		if tree, err := structural.NewStructural(props); err == nil {
			errs = append(errs, recompile(path, tree, true, suspects)...)
		}
	}
	slices.SortFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Field, b.Field) })
	return errs
}

func expressionsOf(c *internalCRD) sets.Set[string] {
	expressions := sets.New[string]()
	visitSchemas(c, func(s *apiextensions.JSONSchemaProps) {
		for _, rule := range s.XValidations {
			expressions.Insert(rule.Rule, rule.MessageExpression)
		}
	})
	return expressions
}

func recompile(path *field.Path, s *structural.Structural, root bool, suspects sets.Set[string]) (errs field.ErrorList) {
	if s == nil {
		return nil
	}
	for i, rule := range s.XValidations {
		if !suspects.HasAny(rule.Rule, rule.MessageExpression) {
			continue
		}
		alone, at := *s, path.Child("x-kubernetes-validations").Index(i)
		alone.XValidations = s.XValidations[i : i+1]
		results, err := cel.Compile(&alone, model.SchemaDeclType(s, root || s.XEmbeddedResource), celconfig.PerCallLimit, kinds.CEL(), cel.NewExpressionsEnvLoader())
		switch {
		case err != nil:
			errs = append(errs, field.InternalError(at, err))
		case results[0].Error != nil && suspects.Has(rule.Rule):
			errs = append(errs, field.Invalid(at.Child("rule"), rule.Rule, results[0].Error.Detail))
		case results[0].MessageExpressionError != nil && suspects.Has(rule.MessageExpression):
			errs = append(errs, field.Invalid(at.Child("messageExpression"), rule.MessageExpression, results[0].MessageExpressionError.Detail))
		}
	}
	for name, property := range s.Properties {
		errs = append(errs, recompile(path.Child("properties").Key(name), &property, false, suspects)...)
	}
	if s.AdditionalProperties != nil {
		errs = append(errs, recompile(path.Child("additionalProperties"), s.AdditionalProperties.Structural, false, suspects)...)
	}
	return append(errs, recompile(path.Child("items"), s.Items, false, suspects)...)
}
