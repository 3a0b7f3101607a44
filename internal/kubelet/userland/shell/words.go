package shell

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/regex"
)

// fields expands the words of a command.
func (sh *shell) fields(words []*syntax.Word) []string {
	if sh.dialect != Bash {
		words = withoutBraces(words)
	}
	var fields []string
	for _, word := range words {
		fields = append(fields, expanded(sh, sh.split, word)...)
	}
	return fields
}

func (sh *shell) split(config *expand.Config, word *syntax.Word) (fields []string, _ error) {
	if sh.mayHaveEmptyFields(word) {
		value, err := expand.Literal(config, word)
		sh.keep(16 * len(value))
		return expand.ReadFields(config, value, -1, true), err
	}
	for field, err := range expand.FieldsSeq(config, word) {
		if err != nil {
			return nil, err
		}
		sh.p.Work(1)
		sh.keep(len(field) + 16)
		fields = append(fields, field)
	}
	return fields, nil
}

// mayHaveEmptyFields finds a lone $name under an IFS such as a comma. Of a,,b the library would make only two fields.
func (sh *shell) mayHaveEmptyFields(word *syntax.Word) bool {
	if len(word.Parts) != 1 || strings.Trim(sh.value("IFS"), " \t\n") == "" {
		return false
	}
	param, isParam := word.Parts[0].(*syntax.ParamExp)
	_, isCommand := word.Parts[0].(*syntax.CmdSubst)
	return isCommand || isParam && param.Index == nil && param.Param != nil && !strings.ContainsAny(param.Param.Value, "@*")
}

var escapeOrBrace = regexp.MustCompile(`(?s)\\.|\{`)

// withoutBraces escapes {1..3} and {a,b}, which the library always expands, and only Bash does.
func withoutBraces(words []*syntax.Word) (escaped []*syntax.Word) {
	for _, word := range words {
		plain := new(syntax.Word)
		for _, part := range word.Parts {
			if lit, ok := part.(*syntax.Lit); ok && strings.Contains(lit.Value, "{") {
				part = &syntax.Lit{Value: escapeOrBrace.ReplaceAllStringFunc(lit.Value, func(s string) string {
					return `\` + strings.TrimPrefix(s, `\`)
				})}
			}
			plain.Parts = append(plain.Parts, part)
		}
		escaped = append(escaped, plain)
	}
	return escaped
}

func (sh *shell) literal(word *syntax.Word) string { return expanded(sh, expand.Literal, word) }

func (sh *shell) arithmetic(expr syntax.ArithmExpr) int {
	if expr == nil {
		return 0
	}
	return expanded(sh, expand.Arithm, expr)
}

// matches is the test of case and of [[ == ]].
func (sh *shell) matches(word *syntax.Word, subject string) bool {
	for _, part := range word.Parts {
		if _, ok := part.(*syntax.ExtGlob); ok {
			sh.refuse("an extended pattern")
		}
	}
	glob := expanded(sh, expand.Pattern, word)
	expr, err := pattern.Regexp(glob, pattern.EntireString)
	if err != nil {
		return glob == subject
	}
	re, err := regex.Compile(sh.p, expr)
	return err == nil && re.Match(subject)
}
