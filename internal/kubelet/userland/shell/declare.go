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

// optionNames has the letter of each option that set knows.
var optionNames = map[string]string{"errexit": "e", "nounset": "u", "xtrace": "x", "noglob": "f", "allexport": "a", "pipefail": ""}

// startOptions are for the command line alone. There are no profiles for a login shell to read.
var startOptions = map[string]string{"command": "c", "stdin": "s", "interactive": "i", "login": "l"}

// setOptions applies the options at the start of args, and returns the rest.
func (sh *shell) setOptions(args []string, atStart bool) (rest []string, ok bool) {
	known := maps.Clone(optionNames)
	if atStart {
		maps.Copy(known, startOptions)
	}
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "+")) {
		word := args[0]
		if args = args[1:]; word == "--" || word == "-" {
			break
		}
		for letter := range strings.SplitSeq(strings.Replace(word[1:], "-login", "l", 1), "") {
			name := ""
			if letter == "o" && len(args) > 0 {
				name, args = args[0], args[1:]
			}
			for option := range known {
				if known[option] == letter {
					name = option
				}
			}
			if _, ok := known[name]; !ok {
				sh.refuse(strings.TrimSpace("the shell's option " + word + " " + name))
				return nil, false
			}
			sh.options[name] = word[0] == '-'
		}
	}
	return args, true
}

func (sh *shell) setBuiltin(args []string) int {
	if len(args) == 0 {
		return sh.listVariables("", expand.Variable.IsSet)
	}
	rest, ok := sh.setOptions(args, false)
	if !ok {
		return sh.status
	}
	if len(rest) > 0 || slices.Contains(args, "--") {
		sh.params = nil
		for _, param := range rest {
			sh.params = append(sh.params, strings.Clone(param))
		}
		size := sizeOf(sh.lookup("@"))
		sh.recount(sh.paramsSize, size)
		sh.paramsSize = size
	}
	return 0
}
