package shell

import (
	"errors"
	"io"
	"io/fs"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// An expansion is one call of the library. Whatever the library asks for is counted here as work and as
// memory, so an expansion without end is slowed and killed like any other computation.
type expansion struct {
	sh      *shell
	config  expand.Config
	held    int
	largest int    // of the variables read
	operand string // see guardOperands
}

// expanded calls one of the library's functions. After an error, the shell has exited or is abandoning its line.
func expanded[In, Out any](sh *shell, f func(*expand.Config, In) (Out, error), in In) (out Out) {
	if sh.jump == abandoning {
		return out
	}
	e := &expansion{sh: sh}
	e.config = expand.Config{Env: e, CmdSubst: e.substitute, NoUnset: sh.options["nounset"]}
	if !sh.options["noglob"] {
		e.config.ReadDir2 = e.readDir
	}
	out, err := f(&e.config, in)
	sh.p.Free(e.held)
	_, isProcess := errors.AsType[expand.UnexpectedProcessError](err)
	switch {
	case err == nil || sh.jump == abandoning:
	case isProcess:
		sh.refuse("process substitution")
	case errors.Is(err, vfs.ErrNotSimulated):
		sh.refuse("a pattern in /proc or /sys")
	case strings.Contains(err.Error(), "expansion would exceed"): // The library does not export its limits.
		sh.p.RunOutOfMemory()
	default:
		sh.fatal("%v", err)
	}
	return out
}

func (e *expansion) count(bytes int) {
	e.held += bytes
	e.sh.p.Allocate(bytes)
	e.sh.p.Work(bytes >> 8)
}

// Get implements expand.Environ.
func (e *expansion) Get(name string) expand.Variable {
	if name == operandName {
		return text(e.operand)
	}
	if user, ok := strings.CutPrefix(name, "HOME "); ok {
		// Without an answer, the library would look among the host's users.
		if account, ok := e.sh.p.Users().ByName(user); ok {
			return text(account.Home)
		}
		return text("~" + user)
	}
	v := e.sh.lookup(name)
	size := sizeOf(v)
	e.largest = max(e.largest, size)
	e.count(size)
	if size > variableCost+16 {
		e.checkStack() // Arithmetic evaluates a value that is itself an expression.
	}
	return v
}

// Each implements expand.Environ.
func (e *expansion) Each(f func(string, expand.Variable) bool) {
	for name, v := range e.sh.variables {
		if e.count(len(name)); !f(name, v) {
			return
		}
	}
}

// Set implements expand.WriteEnviron.
func (e *expansion) Set(name string, v expand.Variable) error {
	v.Exported = e.sh.variables[name].Exported
	e.sh.update(name, v)
	return nil
}

// checkStack ends the process before the library's recursion can overflow the Go stack.
func (e *expansion) checkStack() {
	const maxFrames = 16 * maxDepth
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		e.sh.p.Fatal(2, "expression nested too deeply")
	}
}

func (e *expansion) substitute(w io.Writer, cmd *syntax.CmdSubst) error {
	e.checkStack()
	if !cmd.Left.IsValid() {
		return e.expandOperand(cmd)
	}
	sh := e.sh
	if cmd.TempFile || cmd.ReplyVar {
		sh.refuse("${ command; }")
		return nil
	}
	r, out := sh.p.Pipe()
	child := sh.subshell(func(sub *shell) { sub.substituted(cmd.Stmts) })
	if child != nil {
		child.Install(1, out)
	}
	out.Close()
	output, _ := sh.p.ReadAll(r) // A pipe cannot fail.
	r.Close()
	e.held += len(output)
	sh.substitution = sh.wait(child)
	_, err := io.WriteString(w, output)
	return err
}

// substituted runs the statements of a $(...), of which $(<file) is a special case.
func (sh *shell) substituted(stmts []*syntax.Stmt) {
	if sh.dialect != Dash {
		sh.options["errexit"] = false
	}
	if len(stmts) != 1 || stmts[0].Cmd != nil || sh.dialect != Bash {
		sh.list(stmts, true)
	} else if _, ok := sh.redirect(stmts[0].Redirs); ok {
		sh.status = sh.execute([]string{"cat"}, true)
	}
}

func (e *expansion) readDir(dir string) (entries []fs.DirEntry, err error) {
	e.sh.p.Work(1)
	infos, err := e.sh.p.FS.ReadDir(dir)
	if errors.Is(err, vfs.ErrAccess) || err != nil && dir == e.sh.value("PWD") { // They only match nothing.
		return nil, nil
	}
	for _, info := range infos {
		entries = append(entries, dirEntry{e.sh.p, info})
	}
	e.count(len(infos) * (len(dir) + variableCost))
	return entries, err
}

type dirEntry struct {
	process *userland.Process
	info    vfs.Info
}

// Name counts as work, since the library matches a pattern against each.
func (d dirEntry) Name() string {
	d.process.Work(1)
	return d.info.Name
}

func (d dirEntry) IsDir() bool                { return d.info.Mode.IsDir() }
func (d dirEntry) Type() fs.FileMode          { return d.info.Mode.Type() }
func (d dirEntry) Info() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }
