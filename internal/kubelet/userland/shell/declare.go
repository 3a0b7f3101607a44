package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// declareClause is export, readonly, local or declare where the parser knows them, and their words are not split.
func (sh *shell) declareClause(clause *syntax.DeclClause) int {
	var args []string
	var arrays []*syntax.Assign
	for _, a := range clause.Args {
		switch {
		case a.Name == nil:
			args = append(args, sh.fields([]*syntax.Word{a.Value})...)
		case a.Naked:
			args = append(args, a.Name.Value)
		case a.Array != nil || a.Index != nil || a.Append:
			args, arrays = append(args, a.Name.Value), append(arrays, a)
		default:
			args = append(args, a.Name.Value+"="+expanded(sh, expand.AssignValue, a.Value))
			sh.keep(len(args[len(args)-1]))
		}
	}
	args = append([]string{clause.Variant.Value}, args...)
	sh.trace(nil, args)
	status := sh.execute(args, false)
	for _, a := range arrays {
		sh.assign(a)
	}
	return status
}

// declare returns one of the builtins that give variables an attribute.
func (sh *shell) declare(builtin string, attribute func(*expand.Variable)) func([]string) int {
	return func(args []string) int {
		if builtin == "local" && len(sh.shadowed) == 0 {
			return sh.fatal("local: not in a function")
		}
		if builtin == "export" && (len(args) == 0 || args[0] == "-p") {
			return sh.listVariables("export ", func(v expand.Variable) bool { return v.Exported })
		}
		for _, arg := range args {
			name, value, hasValue := strings.Cut(arg, "=")
			switch {
			case arg == "-a" || arg == "--":
				continue
			case strings.HasPrefix(arg, "-"):
				return sh.refuse(builtin + " " + arg)
			case !syntax.ValidName(name):
				return sh.fatal("%s: %s: bad variable name", builtin, name)
			case attribute == nil && len(sh.shadowed) > 0:
				sh.makeLocal(name)
			}
			if hasValue {
				sh.set(name, value)
			}
			if attribute != nil {
				sh.mark(name, attribute)
			}
		}
		return 0
	}
}

func (sh *shell) makeLocal(name string) {
	locals := sh.shadowed[len(sh.shadowed)-1]
	if _, already := locals[name]; !already {
		sh.hide(name, locals)
		if sh.dialect != Dash {
			sh.update(name, expand.Variable{Exported: sh.variables[name].Exported})
		}
	}
}

func (sh *shell) listVariables(prefix string, listed func(expand.Variable) bool) (status int) {
	for _, name := range slices.Sorted(maps.Keys(sh.variables)) {
		if v := sh.variables[name]; listed(v) && status == 0 {
			status = sh.print(prefix + name + "=" + quote(v.String()) + "\n")
		}
	}
	return status
}

func (sh *shell) unset(args []string) int {
	functions := false
	for _, name := range args {
		switch {
		case name == "-f" || name == "-v":
			functions = name == "-f"
		case functions:
			sh.define(name, nil)
		case !syntax.ValidName(name):
			return sh.refuse("unset " + name)
		default:
			sh.update(name, expand.Variable{})
		}
	}
	return 0
}
