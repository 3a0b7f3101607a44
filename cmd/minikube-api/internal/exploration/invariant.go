package exploration

import (
	"fmt"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/minikubeapi/minikube-api/internal/explore"
)

// compile turns an expression about the list "objects" into an invariant.
func compile(rule string) (explore.Invariant, error) {
	env, err := cel.NewEnv(cel.Variable("objects", cel.ListType(cel.DynType)), cel.OptionalTypes())
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(rule)
	if issues.Err() != nil {
		return nil, fmt.Errorf("the invariant is not CEL: %w", issues.Err())
	}
	if kind := ast.OutputType(); kind != cel.BoolType && kind != cel.DynType {
		return nil, fmt.Errorf("the invariant %s must be true or false, and is of type %s", rule, kind)
	}
	program, err := env.Program(ast)
	if err != nil {
		return nil, fmt.Errorf("the invariant %s: %w", rule, err)
	}
	return func(objects []*unstructured.Unstructured) error {
		list := make([]any, len(objects))
		for i, object := range objects {
			list[i] = object.Object
		}
		switch result, _, err := program.Eval(map[string]any{"objects": list}); {
		case err != nil:
			return fmt.Errorf("%s cannot be evaluated (%w)", rule, err)
		case result != types.True:
			return fmt.Errorf("%s is %v", rule, result)
		}
		return nil
	}, nil
}
