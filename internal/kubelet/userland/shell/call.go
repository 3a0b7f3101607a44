package shell

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// call runs a simple command. Its words are expanded before its files are opened, as POSIX has it.
func (sh *shell) call(call *syntax.CallExpr, redirects []*syntax.Redirect, last bool) {
	sh.substitution = 0
	args := sh.fields(call.Args)
	hidden := map[string]expand.Variable{}
	for _, assign := range call.Assigns {
		if len(args) > 0 {
			sh.hide(assign.Name.Value, hidden)
			sh.mark(assign.Name.Value, exported)
		}
		sh.assign(assign)
	}
	sh.trace(call.Assigns, args)
	saved, ok := sh.redirect(redirects)
	switch {
	case !ok:
	case len(args) == 0:
		sh.status = sh.substitution
	case slices.Equal(args, []string{"exec"}): // Its redirections stay.
		for _, file := range saved {
			file.Close()
		}
		saved, sh.status = nil, 0
	case sh.functions[args[0]] != nil:
		sh.callFunction(sh.functions[args[0]], args[1:])
	default:
		sh.status = sh.execute(args, last)
	}
	sh.restore(saved)
	sh.reveal(hidden)
}

func (sh *shell) trace(assigns []*syntax.Assign, args []string) {
	if !sh.options["xtrace"] || sh.jump != none {
		return
	}
	var words []string
	for _, assign := range assigns {
		words = append(words, assign.Name.Value+"="+sh.value(assign.Name.Value))
		sh.keep(len(words[len(words)-1]))
	}
	for _, arg := range args {
		if sh.dialect != Dash && (arg == "" || strings.ContainsAny(arg, " \t\n'\"$*;&|<>()")) {
			arg = quote(arg)
		}
		words = append(words, arg)
	}
	sh.p.Eprintf("+ %s\n", strings.Join(words, " "))
}

func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

func (sh *shell) define(name string, body *syntax.Stmt) {
	cost := func(body *syntax.Stmt) int {
		if body == nil {
			return 0
		}
		return len(name) + treeCost*int(body.End().Offset()-body.Pos().Offset())
	}
	sh.recount(cost(sh.functions[name]), cost(body))
	if sh.functions[name], sh.status = body, 0; body == nil {
		delete(sh.functions, name)
	}
}

func (sh *shell) callFunction(body *syntax.Stmt, args []string) {
	params, loops, locals := sh.params, sh.loops, map[string]expand.Variable{}
	sh.params, sh.loops, sh.shadowed = args, 0, append(sh.shadowed, locals)
	sh.statement(body, false)
	sh.params, sh.loops, sh.shadowed = params, loops, sh.shadowed[:len(sh.shadowed)-1]
	sh.reveal(locals)
	if sh.jump == returning {
		sh.jump = none
	}
}

// execute runs a builtin or a program.
func (sh *shell) execute(args []string, last bool) int {
	if builtin := sh.builtin(args[0]); builtin != nil {
		return builtin(args[1:])
	}
	env := sh.environment()
	if last && len(sh.traps) == 0 {
		return sh.replace(sh.p, args, env)
	}
	return sh.wait(sh.fork(func(child *userland.Process) int { return sh.replace(child, args, env) }))
}

// replace makes p run a program, and returns only if it cannot.
func (sh *shell) replace(p *userland.Process, args, env []string) int {
	p.Env = env
	err := p.Exec(args)
	if errors.Is(err, userland.ErrFormat) { // A script need not name its interpreter.
		file, _ := p.LookPath(args[0], sh.value("PATH"))
		err = p.Exec(slices.Concat([]string{"/bin/sh", file}, args[1:]))
	}
	status, reason := 126, err.Error()
	if errors.Is(err, userland.ErrNotFound) || errors.Is(err, vfs.ErrNotExist) {
		status = 127
		if sh.dialect != Bash {
			reason = "not found"
		} else if errors.Is(err, userland.ErrNotFound) {
			reason = "command not found"
		}
	}
	p.Eprintf("%s: %s: %s\n", sh.name, args[0], reason)
	return status
}

func (sh *shell) exec(args []string) int {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return 0
	}
	if strings.HasPrefix(args[0], "-") {
		return sh.refuse("exec " + args[0])
	}
	return sh.abandon(sh.replace(sh.p, args, sh.environment()))
}
