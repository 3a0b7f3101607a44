package shell

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// A Dialect is one of the shells that images have.
type Dialect int

// Ash is BusyBox's sh, and Dash is Debian's.
const (
	Ash Dialect = iota
	Dash
	Bash
)

// A shell is the state of one shell process. A subshell has a copy.
type shell struct {
	p       *userland.Process
	dialect Dialect

	name       string // $0
	params     []string
	variables  map[string]expand.Variable
	shadowed   []map[string]expand.Variable // for each function being run, what its local variables hide
	functions  map[string]*syntax.Stmt
	options    map[string]bool
	held       int // bytes in the above
	paramsSize int // the part of that which set has put in params
	temporary  int // bytes in the words of the statements being run

	status       int // $?
	substitution int // the status of the last $(...) of this command
	pid, lastJob int
	jobs         []*userland.Process
	traps        map[userland.Signal]string
	pending      []userland.Signal

	interactive bool
	exiting     *int // the status, while the trap for EXIT runs
	jump        jump
	levels      int // of loops that a break or continue has yet to leave
	loops       int
	conditions  int // being tested, where set -e does not apply
	depth       int // of statements
}

// A jump is why statements are being skipped.
type jump int

const (
	none jump = iota
	breaking
	continuing
	returning
	abandoning // an interactive shell's line, where another shell would exit
)

func newShell(p *userland.Process, d Dialect) *shell {
	sh := &shell{
		p: p, dialect: d, name: p.Args[0], pid: p.PID(),
		variables: map[string]expand.Variable{}, functions: map[string]*syntax.Stmt{},
		options: map[string]bool{}, traps: map[userland.Signal]string{},
	}
	sh.importEnvironment()
	return sh
}

// Run is the program sh or bash.
func (d Dialect) Run(p *userland.Process) int {
	sh := newShell(p, d)
	args, ok := sh.setOptions(p.Args[1:], true)
	switch {
	case !ok:
	case sh.options["command"] && len(args) == 0:
		sh.status = sh.fail(2, "-c requires an argument")
	case sh.options["command"]:
		if len(args) > 1 {
			sh.name, sh.params = args[1], args[2:]
		}
		sh.evaluate(args[0], true)
	case len(args) > 0 && !sh.options["stdin"]:
		sh.runFile(args[0], args[1:])
	default:
		sh.params = args
		sh.runInput()
	}
	sh.exit(sh.status)
	return sh.status
}

func (sh *shell) runFile(name string, params []string) {
	script, err := sh.p.ReadFile(name)
	if err != nil {
		sh.status = sh.fail(2, "can't open '%s': %v", name, err)
		if sh.dialect == Bash {
			sh.status = 127
		}
		return
	}
	sh.name, sh.params = name, params
	sh.evaluate(script, false)
}

// subshell runs f in a child process, or returns nil if there can be none.
func (sh *shell) subshell(f func(*shell)) *userland.Process {
	sub := *sh
	sub.variables, sub.functions, sub.options = maps.Clone(sh.variables), maps.Clone(sh.functions), maps.Clone(sh.options)
	sub.traps, sub.jobs, sub.pending, sub.exiting = map[userland.Signal]string{}, nil, nil, nil
	sub.interactive, sub.depth, sub.temporary = false, 0, 0
	sub.shadowed = slices.Repeat([]map[string]expand.Variable{{}}, len(sh.shadowed)) // It never returns from those functions.
	return sh.fork(func(child *userland.Process) int {
		sub.p = child
		child.Allocate(sub.held)
		f(&sub)
		sub.exit(sub.status)
		return sub.status
	})
}

func (sh *shell) fork(program userland.Program) *userland.Process {
	child, err := sh.p.Fork(program)
	if err != nil {
		sh.fatal("can't fork: %v", err)
	}
	return child
}

// wait waits for a child in the foreground, which traps do not interrupt.
func (sh *shell) wait(child *userland.Process) int {
	for child != nil {
		if status, err := sh.p.Wait(child); err == nil {
			return status
		}
	}
	return sh.status
}

// exit does not return.
func (sh *shell) exit(status int) {
	if action, ok := sh.traps[onExit]; ok {
		delete(sh.traps, onExit)
		sh.status, sh.jump, sh.exiting = status, none, &status
		sh.evaluate(action, false)
	}
	sh.p.Quit(status)
}

// fail prints an error, and returns status.
func (sh *shell) fail(status int, format string, args ...any) int {
	sh.p.Eprintf("%s: %s\n", sh.name, fmt.Sprintf(format, args...))
	return status
}

// fatal is for an error that ends a script.
func (sh *shell) fatal(format string, args ...any) int {
	status := 2
	if sh.dialect == Bash {
		status = 1
	}
	return sh.abandon(sh.fail(status, format, args...))
}

// refuse ends a script, since to go on without a part of it would give a wrong result.
func (sh *shell) refuse(what string) int { return sh.abandon(sh.p.NotSimulated(what)) }

func (sh *shell) abandon(status int) int {
	if !sh.interactive {
		sh.exit(status)
	}
	sh.status, sh.jump = status, abandoning
	return status
}

// print writes a builtin's output, and returns its status.
func (sh *shell) print(text string) int {
	if _, err := io.WriteString(sh.p.Stdout(), text); err != nil {
		return sh.fail(1, "write error: %v", err)
	}
	return 0
}

// Builtin is the program, such as /bin/echo, that does what the builtin of that name does.
func Builtin(name string) userland.Program {
	return func(p *userland.Process) int {
		sh := newShell(p, Ash)
		return sh.builtin(name)(p.Args[1:])
	}
}
