package kinds

import (
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/client-go/util/jsonpath"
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
		Status:     &Part[*policy]{Prepare: keepMetadata[*policy], Validate: validatePolicyStatus},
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
	at.child("objectSelector").selector(match.ObjectSelector)
	for at, rule := range each(at.child("resourceRules"), match.ResourceRules) {
		validateNamedRule(at, rule)
	}
	for at, rule := range each(at.child("excludeResourceRules"), match.ExcludeResourceRules) {
		validateNamedRule(at, rule)
	}
}

func validateNamedRule(at place, rule *admissionv1.NamedRuleWithOperations) {
	at.child("resourceNames").all(rule.ResourceNames, pathSegment)
	allUnique(at.child("resourceNames"), rule.ResourceNames)
	validateAdmissionRule(at, &rule.RuleWithOperations)
}

func validateParamKind(at place, kind *admissionv1.ParamKind) {
	at.child("kind").needs(strings.ToLower(kind.Kind), validation.IsDNS1035Label)
	at = at.child("apiVersion")
	if version, err := schema.ParseGroupVersion(kind.APIVersion); err != nil {
		at.invalid(kind.APIVersion, err.Error())
	} else if at.needs(kind.APIVersion); kind.APIVersion != "" {
		at.mayBe(version.Group, dnsSubdomain)
		at.is(version.Version, validation.IsDNS1035Label)
	}
}

func validatePolicyStatus(at place, p, _ *admissionv1.ValidatingAdmissionPolicy) {
	at.child("status", "conditions").conditions(p.Status.Conditions)
	for at, w := range each(at.child("status", "typeChecking", "expressionWarnings"), orEmpty(p.Status.TypeChecking).ExpressionWarnings) {
		at.child("warning").needs(w.Warning)
		at.child("fieldRef").needs(strings.TrimSpace(w.FieldRef), func(path string) []string {
			if err := jsonpath.New("").Parse("{" + path + "}"); err != nil {
				return []string{"must be a JSONPath: " + err.Error()}
			}
			return nil
		})
	}
}

func validatePolicy(at place, p *admissionv1.ValidatingAdmissionPolicy) {
	at, spec := at.child("spec"), &p.Spec
	oneOf(at.child("failurePolicy"), *spec.FailurePolicy, admissionv1.Fail, admissionv1.Ignore)
	if spec.ParamKind != nil {
		validateParamKind(at.child("paramKind"), spec.ParamKind)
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
	validatePolicyExpressions(at, p.Name, spec)
}

func validatePolicyExpressions(at place, name string, spec *admissionv1.ValidatingAdmissionPolicySpec) {
	scope := newExpressionScope(spec.ParamKind != nil)
	for at, variable := range each(at.child("variables"), spec.Variables) {
		at.child("name").needs(strings.TrimSpace(variable.Name))
		if strings.TrimSpace(variable.Name) != "" {
			at.child("name").is(variable.Name, celIdentifier)
		}
		scope.define(at.child("expression"), &validating.Variable{Name: variable.Name, Expression: variable.Expression})
	}
	for at, v := range each(at.child("validations"), spec.Validations) {
		scope.check(at.child("expression"), &validating.ValidationCondition{Expression: v.Expression})
		if v.MessageExpression != "" && strings.TrimSpace(v.MessageExpression) == "" {
			at.child("messageExpression").invalid(v.MessageExpression, "must not be blank")
		} else if v.MessageExpression != "" {
			scope.check(at.child("messageExpression"), &validating.MessageExpressionCondition{MessageExpression: v.MessageExpression})
		}
		if text := strings.TrimSpace(v.Message); strings.ContainsAny(text, "\r\n") || text == "" && v.Message != "" {
			at.child("message").invalid(v.Message, "must be one line, and not a blank one")
		}
		nilOrOneOf(at.child("reason"), v.Reason, metav1.StatusReasonForbidden, metav1.StatusReasonInvalid, metav1.StatusReasonRequestEntityTooLarge)
	}
	if len(spec.AuditAnnotations) > 20 {
		at.child("auditAnnotations").invalid(len(spec.AuditAnnotations), "may be at most 20")
	}
	keys := sets.New[string]()
	for at, annotation := range each(at.child("auditAnnotations"), spec.AuditAnnotations) {
		at.child("key").is(name+"/"+annotation.Key, labelKey) // as it stands in the audit log
		unique(at.child("key"), annotation.Key, keys)
		if len(strings.TrimSpace(annotation.ValueExpression)) > 5<<10 {
			at.child("valueExpression").required("must not be longer than 5 KiB")
			continue
		}
		scope.check(at.child("valueExpression"), &validating.AuditAnnotationCondition{ValueExpression: annotation.ValueExpression})
	}
}
