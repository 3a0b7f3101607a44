package crd

import (
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// When a CEL rule fails, the release that we answer as names the type of what the rule is on, as in
// Invalid value: "object". The library names the value, or nothing. Operators' tests match these messages whole.

var subscript = regexp.MustCompile(`\[[^\]]*\]`)

// nameTypes rewords the errors that come from a schema's rules.
func nameTypes(errs field.ErrorList, root *structural.Structural) {
	if len(errs) == 0 {
		return
	}
	ruled := map[string]*structural.Structural{}
	findRules(root, nil, ruled)
	for _, err := range errs {
		_, omitted := err.BadValue.(field.OmitValueType)
		if s := ruled[subscript.ReplaceAllString(err.Field, "[]")]; s != nil && slices.ContainsFunc(s.XValidations, mayHaveSaid(err)) {
			err.BadValue = s.Type
		} else if omitted {
			err.BadValue = "object" // The rule is further up, and has a fieldPath.
		}
	}
}

// findRules collects the schemas that have rules, by their paths with no subscripts.
func findRules(s *structural.Structural, path *field.Path, found map[string]*structural.Structural) {
	if s == nil {
		return
	}
	if len(s.XValidations) > 0 {
		found[subscript.ReplaceAllString(path.String(), "[]")] = s
	}
	for name, property := range s.Properties {
		findRules(&property, path.Child(name), found)
	}
	if s.AdditionalProperties != nil {
		findRules(s.AdditionalProperties.Structural, path.Key("any"), found)
	}
	findRules(s.Items, path.Index(0), found)
}

func mayHaveSaid(err *field.Error) func(apiextensionsv1.ValidationRule) bool {
	return func(rule apiextensionsv1.ValidationRule) bool {
		if err.Type != field.ErrorTypeInvalid {
			return err.Type == field.ErrorTypeDuplicate && rule.Reason != nil && *rule.Reason == apiextensionsv1.FieldValueDuplicate
		}
		return err.Detail == strings.TrimSpace(rule.Message) || strings.HasPrefix(err.Detail, "failed rule: ") ||
			rule.MessageExpression != "" && !strings.Contains(err.Detail, " in body ") // That is how the other checks speak.
	}
}
