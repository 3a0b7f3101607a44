package kinds

import (
	"cmp"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

func validatingAdmissionPolicyBindingKind() *Kind {
	type binding = admissionv1.ValidatingAdmissionPolicyBinding
	return Definition[*binding]{
		Version: admissionv1.SchemeGroupVersion, Resource: "validatingadmissionpolicybindings", Categories: inExtensions,
		ClusterWide: true, NeedResourceVersion: true, PlainFinalizers: true,
		Default:    func(b *binding) { defaultMatch(b.Spec.MatchResources) },
		Generation: SpecChanged[*binding],
		Validate:   validatePolicyBinding,
		Columns:    []string{"Name", "PolicyName", "ParamRef", "Age"},
		Cells:      func(b *binding) []any { return []any{b.Name, b.Spec.PolicyName, paramRefCell(b.Spec.ParamRef), age(b)} },
	}.Kind()
}

func validatePolicyBinding(at place, b *admissionv1.ValidatingAdmissionPolicyBinding) {
	at, spec := at.child("spec"), &b.Spec
	at.child("policyName").needs(spec.PolicyName, dnsSubdomain)
	if spec.MatchResources != nil {
		validateMatchResources(at.child("matchResources"), spec.MatchResources)
	}
	if at, ref := at.child("paramRef"), spec.ParamRef; ref != nil {
		needsOneOf(at.child("parameterNotFoundAction"), *orEmpty(ref.ParameterNotFoundAction), admissionv1.DenyAction, admissionv1.AllowAction)
		at.child("name").mayBe(ref.Name, pathSegment)
		at.child("selector").selector(ref.Selector)
		if ref.Name == "" && ref.Selector == nil {
			at.required("one of name or selector must be specified")
		}
		for _, name := range []string{"name", "selector"} {
			at.child(name).forbiddenIf(ref.Name != "" && ref.Selector != nil, "name and selector are mutually exclusive")
		}
	}
	at, actions := at.child("validationActions"), spec.ValidationActions
	needsSome(at, actions)
	seen := sets.New[admissionv1.ValidationAction]()
	for at, action := range each(at, actions) {
		oneOf(at, *action, admissionv1.Audit, admissionv1.Deny, admissionv1.Warn)
		unique(at, *action, seen)
	}
	if seen.HasAll(admissionv1.Deny, admissionv1.Warn) {
		at.invalid(actions, "must not contain both Deny and Warn, which would say everything twice")
	}
}

func paramRefCell(ref *admissionv1.ParamRef) string {
	switch {
	case ref == nil:
		return "<unset>"
	case ref.Name == "":
		return ref.Selector.String()
	default:
		return cmp.Or(ref.Namespace, "*") + "/" + ref.Name
	}
}
