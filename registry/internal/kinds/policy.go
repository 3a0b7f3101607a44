package kinds

import (
	"cmp"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
)

func validatingAdmissionPolicyKind() *Kind {
	type policy = admissionv1.ValidatingAdmissionPolicy
	return Definition[*policy]{
		Version: admissionv1.SchemeGroupVersion, Resource: "validatingadmissionpolicies", Categories: inExtensions,
		ClusterWide: true, NeedResourceVersion: true, PlainFinalizers: true,
		Default: func(p *policy) {
			fillNil(&p.Spec.FailurePolicy, admissionv1.Fail)
			defaultMatch(p.Spec.MatchConstraints)
		},
		Generation: SpecChanged[*policy],
		Validate:   validatePolicy,
		Status:     &Part[*policy]{},
		Columns:    []string{"Name", "Validations", "ParamKind", "Age"},
		Cells: func(p *policy) []any {
			parameters := "<unset>"
			if kind := p.Spec.ParamKind; kind != nil {
				parameters = kind.APIVersion + "/" + kind.Kind
			}
			return []any{p.Name, len(p.Spec.Validations), parameters, age(p)}
		},
	}.Kind()
}

func defaultMatch(match *admissionv1.MatchResources) {
	if match == nil {
		return
	}
	fillNil(&match.MatchPolicy, admissionv1.Equivalent)
	fillNil(&match.NamespaceSelector, metav1.LabelSelector{})
	fillNil(&match.ObjectSelector, metav1.LabelSelector{})
	for _, rules := range [][]admissionv1.NamedRuleWithOperations{match.ResourceRules, match.ExcludeResourceRules} {
		for i := range rules {
			fillNil(&rules[i].Scope, admissionv1.AllScopes)
		}
	}
}

func validateMatchResources(at place, match *admissionv1.MatchResources) {
	oneOf(at.child("matchPolicy"), *match.MatchPolicy, admissionv1.Equivalent, admissionv1.Exact)
	at.child("namespaceSelector").selector(match.NamespaceSelector)
	at.child("labelSelector").selector(match.ObjectSelector)
	for at, rule := range each(at.child("resourceRules"), match.ResourceRules) {
		validateAdmissionRule(at, &rule.RuleWithOperations)
	}
	for at, rule := range each(at.child("excludeResourceRules"), match.ExcludeResourceRules) {
		validateAdmissionRule(at, &rule.RuleWithOperations)
	}
}

func validatePolicy(at place, p *admissionv1.ValidatingAdmissionPolicy) {
	at, spec := at.child("spec"), &p.Spec
	oneOf(at.child("failurePolicy"), *spec.FailurePolicy, admissionv1.Fail, admissionv1.Ignore)
	if spec.ParamKind != nil {
		at.child("paramKind", "apiVersion").needs(spec.ParamKind.APIVersion)
		at.child("paramKind", "kind").needs(spec.ParamKind.Kind)
	}
	if spec.MatchConstraints == nil {
		at.child("matchConstraints").required("")
	} else {
		needsSome(at.child("matchConstraints", "resourceRules"), spec.MatchConstraints.ResourceRules)
		validateMatchResources(at.child("matchConstraints"), spec.MatchConstraints)
	}
	if len(spec.Validations)+len(spec.AuditAnnotations) == 0 {
		at.child("validations").required("unless there are auditAnnotations")
		at.child("auditAnnotations").required("unless there are validations")
	}
	validateMatchConditions(at.child("matchConditions"), spec.MatchConditions, spec.ParamKind != nil)
	validatePolicyExpressions(at, spec)
}

func validatePolicyExpressions(at place, spec *admissionv1.ValidatingAdmissionPolicySpec) {
	scope := newExpressionScope(spec.ParamKind != nil)
	for at, variable := range each(at.child("variables"), spec.Variables) {
		at.child("name").needs(variable.Name, content.IsCIdentifier)
		scope.define(at.child("expression"), &validating.Variable{Name: variable.Name, Expression: variable.Expression})
	}
	for at, v := range each(at.child("validations"), spec.Validations) {
		scope.check(at.child("expression"), &validating.ValidationCondition{Expression: v.Expression})
		if v.MessageExpression != "" {
			scope.check(at.child("messageExpression"), &validating.MessageExpressionCondition{MessageExpression: v.MessageExpression})
		}
		if strings.Contains(strings.TrimSpace(v.Message), "\n") {
			at.child("message").invalid(v.Message, "must not contain line breaks")
		}
		nilOrOneOf(at.child("reason"), v.Reason, metav1.StatusReasonForbidden, metav1.StatusReasonInvalid, metav1.StatusReasonRequestEntityTooLarge)
	}
	keys := sets.New[string]()
	for at, annotation := range each(at.child("auditAnnotations"), spec.AuditAnnotations) {
		at.child("key").is(annotation.Key, labelKey)
		unique(at.child("key"), annotation.Key, keys)
		scope.check(at.child("valueExpression"), &validating.AuditAnnotationCondition{ValueExpression: annotation.ValueExpression})
	}
}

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
		return selectorCell(ref.Selector)
	default:
		return cmp.Or(ref.Namespace, "*") + "/" + ref.Name
	}
}
