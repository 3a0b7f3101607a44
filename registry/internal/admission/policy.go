package admission

import (
	"sync"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// boundPolicy says what to check, in CEL. A policy does nothing until a binding says where, with which
// parameters, and what follows from a failure.
type boundPolicy struct {
	*registrationv1.ValidatingAdmissionPolicy
	scope     scope
	bindings  []binding
	validator func() validating.Validator
}

type binding struct {
	*registrationv1.ValidatingAdmissionPolicyBinding
	scope scope
}

// bind returns the policies that have a binding.
func bind(specs []*registrationv1.ValidatingAdmissionPolicy, bindings []*registrationv1.ValidatingAdmissionPolicyBinding) (bound []*boundPolicy) {
	byPolicy := map[string][]binding{}
	for _, b := range bindings {
		narrower := newScope(ptr.Deref(b.Spec.MatchResources, registrationv1.MatchResources{}))
		if len(narrower.rules) == 0 {
			narrower.rules = everyRequest
		}
		byPolicy[b.Spec.PolicyName] = append(byPolicy[b.Spec.PolicyName], binding{b, narrower})
	}
	for _, spec := range specs {
		if bindings := byPolicy[spec.Name]; bindings != nil {
			bound = append(bound, &boundPolicy{
				ValidatingAdmissionPolicy: spec, bindings: bindings,
				scope:     newScope(ptr.Deref(spec.Spec.MatchConstraints, registrationv1.MatchResources{})),
				validator: sync.OnceValue(func() validating.Validator { return compile(spec.Name, spec.Spec) }),
			})
		}
	}
	return bound
}

// compile cannot fail: an expression that is wrong fails when it runs, and the failurePolicy decides.
func compile(name string, spec registrationv1.ValidatingAdmissionPolicySpec) validating.Validator {
	compiler, err := cel.NewCompositedCompiler(kinds.CEL())
	if err != nil {
		return validating.NewValidator(nil, nil, nil, nil, spec.FailurePolicy, err)
	}
	inputs := cel.OptionalVariableDeclarations{HasParams: spec.ParamKind != nil, HasAuthorizer: true}
	for _, v := range spec.Variables {
		compiler.CompileAndStoreVariable(&validating.Variable{Name: v.Name, Expression: v.Expression}, inputs, environment.StoredExpressions)
	}
	program := func(expressions []cel.ExpressionAccessor) cel.ConditionEvaluator {
		return compiler.CompileCondition(expressions, inputs, environment.StoredExpressions)
	}

	var checks, messages, annotations []cel.ExpressionAccessor
	for _, v := range spec.Validations {
		checks = append(checks, &validating.ValidationCondition{Expression: v.Expression, Message: v.Message, Reason: v.Reason})
		var message cel.ExpressionAccessor
		if v.MessageExpression != "" {
			message = &validating.MessageExpressionCondition{MessageExpression: v.MessageExpression}
		}
		messages = append(messages, message)
	}
	for _, a := range spec.AuditAnnotations {
		annotations = append(annotations, &validating.AuditAnnotationCondition{Key: a.Key, ValueExpression: a.ValueExpression})
	}
	var conditions matchconditions.Matcher
	if len(spec.MatchConditions) > 0 {
		conditions = matchconditions.NewMatcher(program(conditionsOf(spec.MatchConditions)), spec.FailurePolicy, "policy", "validate", name)
	}
	return validating.NewValidator(program(checks), conditions, program(annotations), program(messages), spec.FailurePolicy, nil)
}
