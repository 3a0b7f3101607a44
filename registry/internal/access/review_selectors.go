package access

import (
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// An access review may ask about a list with selectors. RBAC takes no notice of them, but they must be well formed.

func checkSelectors(about *authorizationv1.ResourceAttributes) (problems field.ErrorList) {
	if about == nil {
		return nil
	}
	oneForm := func(name, raw string, requirements int) *field.Path {
		path := field.NewPath("spec", "resourceAttributes", name)
		if raw != "" && requirements > 0 {
			problems = append(problems, field.Invalid(path.Child("rawSelector"), raw, "cannot be given together with requirements"))
		} else if raw == "" && requirements == 0 {
			problems = append(problems, field.Required(path.Child("requirements"), "unless there is a rawSelector"))
		}
		return path.Child("requirements")
	}
	// An unknown operator passes, since it may come from a newer client.
	if s := about.FieldSelector; s != nil {
		path := oneForm("fieldSelector", s.RawSelector, len(s.Requirements))
		for i, r := range s.Requirements {
			options := metavalidation.FieldSelectorValidationOptions{AllowUnknownOperatorInRequirement: true}
			problems = append(problems, metavalidation.ValidateFieldSelectorRequirement(r, options, path.Index(i))...)
		}
	}
	if s := about.LabelSelector; s != nil {
		path := oneForm("labelSelector", s.RawSelector, len(s.Requirements))
		for i, r := range s.Requirements {
			options := metavalidation.LabelSelectorValidationOptions{AllowUnknownOperatorInRequirement: true}
			problems = append(problems, metavalidation.ValidateLabelSelectorRequirement(r, options, path.Index(i))...)
		}
	}
	return problems
}

// unreadableSelector says which selector no list could have, if there is one.
func unreadableSelector(about *authorizationv1.ResourceAttributes) string {
	if about == nil {
		return ""
	}
	if s := about.FieldSelector; s != nil {
		_, err := fields.ParseSelector(s.RawSelector)
		readable := err == nil
		for _, r := range s.Requirements {
			readable = readable && len(r.Values) == 1 && (r.Operator == metav1.FieldSelectorOpIn || r.Operator == metav1.FieldSelectorOpNotIn)
		}
		if !readable {
			return "spec.resourceAttributes.fieldSelector cannot be parsed, and was ignored"
		}
	}
	if s := about.LabelSelector; s != nil {
		_, rawErr := labels.Parse(s.RawSelector)
		if _, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: s.Requirements}); err != nil || rawErr != nil {
			return "spec.resourceAttributes.labelSelector cannot be parsed, and was ignored"
		}
	}
	return ""
}
