package kinds

import (
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/minikubeapi/minikube-api/internal/kubeversion"
)

// CEL returns the functions that expressions may call. A new expression gets only those of the previous release, so
// that a cluster which is rolled back can still run it. The library builds the set on first use, which is slow.
func CEL() *environment.EnvSet { return environment.MustBaseEnvSet(kubeversion.Previous()) }

// laterOverloads are the forms of functions that a stored expression may call and a new one may not.
var laterOverloads = sync.OnceValue(func() sets.Set[string] {
	later, allowed := sets.New[string](), CEL().NewExpressionsEnv()
	for name, function := range CEL().StoredExpressionsEnv().Functions() {
		for _, overload := range function.OverloadDecls() {
			if !allowed.HasFunction(name) {
				later.Insert(overload.ID())
			}
		}
	}
	return later
})

// expressionScope compiles the CEL of a policy or a webhook when it is written. A mistake is then
// reported to its author, and not to everyone whose requests it would have judged.
type expressionScope struct {
	compiler *cel.CompositedCompiler
	declared cel.OptionalVariableDeclarations
	err      error
}

func newExpressionScope(hasParams bool) expressionScope {
	compiler, err := cel.NewCompositedCompiler(CEL())
	return expressionScope{compiler, cel.OptionalVariableDeclarations{HasParams: hasParams, HasAuthorizer: true}, err}
}

func (s expressionScope) check(at place, expression cel.ExpressionAccessor) {
	s.compile(at, expression.GetExpression(), func() cel.CompilationResult {
		return s.compiler.CompileCELExpression(expression, s.declared, environment.NewExpressions)
	})
}

// define checks a variable, and lets later expressions use it.
func (s expressionScope) define(at place, variable cel.NamedExpressionAccessor) {
	s.compile(at, variable.GetExpression(), func() cel.CompilationResult {
		return s.compiler.CompileAndStoreVariable(variable, s.declared, environment.NewExpressions)
	})
}

func (s expressionScope) compile(at place, text string, compile func() cel.CompilationResult) {
	if s.err != nil {
		at.note(field.InternalError(at.path, s.err))
	} else if strings.TrimSpace(text) == "" {
		at.required("")
	} else if result := compile(); result.Error != nil {
		at.invalid(text, result.Error.Detail)
	}
}

func validateMatchConditions(at place, conditions []admissionv1.MatchCondition, hasParams bool) {
	if len(conditions) == 0 {
		return // CEL takes a while to load, and most webhooks have no use for it.
	}
	at.tooMany(len(conditions), 64)
	scope, names := newExpressionScope(hasParams), sets.New[string]()
	for at, condition := range each(at, conditions) {
		at.child("name").needs(condition.Name, labelKey)
		if condition.Name != "" {
			unique(at.child("name"), condition.Name, names)
		}
		scope.check(at.child("expression"), (*matchconditions.MatchCondition)(condition))
	}
}

// celIdentifier is a name that an expression can use.
func celIdentifier(name string) []string {
	if escaped, _ := apiservercel.Escape(name); escaped == "__"+name+"__" {
		return []string{"is a reserved word"}
	}
	return content.IsCIdentifier(name)
}
