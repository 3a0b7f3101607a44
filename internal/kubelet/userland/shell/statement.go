package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

const (
	maxDepth  = 1000
	frameCost = 2 << 10 // of the Go stack, for each level
)

// list runs statements. Here and below, last says that the shell would only exit afterwards, so a
// program may replace it, as in real shells. That is why sh -c 'sleep 3600' leaves no shell behind.
func (sh *shell) list(stmts []*syntax.Stmt, last bool) {
	for i, stmt := range stmts {
		if sh.jump != none {
			return
		}
		sh.statement(stmt, last && i == len(stmts)-1)
	}
}

func (sh *shell) statement(stmt *syntax.Stmt, last bool) {
	sh.p.Work(1)
	if sh.depth >= maxDepth {
		sh.fatal("maximum recursion depth reached")
		return
	}
	before := sh.temporary
	sh.depth++
	sh.keep(frameCost)
	if stmt.Background {
		sh.background(stmt)
	} else {
		sh.foreground(stmt, last)
	}
	sh.runTraps()
	sh.depth--
	sh.p.Free(sh.temporary - before)
	sh.temporary = before
}

// keep counts memory until the end of the statement.
func (sh *shell) keep(bytes int) {
	sh.temporary += bytes
	sh.p.Allocate(bytes)
}

func (sh *shell) foreground(stmt *syntax.Stmt, last bool) {
	if !stmt.Negated {
		if sh.redirected(stmt, last) && sh.status != 0 && sh.jump == none {
			sh.failed()
		}
		return
	}
	sh.conditions++
	sh.redirected(stmt, false)
	sh.conditions--
	if sh.jump == none {
		sh.status = statusOf(sh.status != 0)
	}
}

// failed applies set -e.
func (sh *shell) failed() {
	if sh.options["errexit"] && sh.conditions == 0 {
		sh.exit(sh.status)
	}
}

func statusOf(ok bool) int {
	if ok {
		return 0
	}
	return 1
}

// redirected runs a statement's command, and reports whether its status is its own, not that of a command within.
func (sh *shell) redirected(stmt *syntax.Stmt, last bool) bool {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		sh.call(call, stmt.Redirs, last)
		return true
	}
	saved, ok := sh.redirect(stmt.Redirs)
	own := !ok || sh.command(stmt.Cmd, last)
	sh.restore(saved)
	return own
}

func (sh *shell) command(cmd syntax.Command, last bool) (ownStatus bool) {
	switch cmd := cmd.(type) {
	case nil:
		sh.status = 0
	case *syntax.Block:
		sh.list(cmd.Stmts, last)
	case *syntax.BinaryCmd:
		return sh.binary(cmd, last)
	case *syntax.IfClause:
		sh.ifClause(cmd, last)
	case *syntax.WhileClause:
		sh.loop(cmd.Do, func() bool { return sh.holds(cmd.Cond...) != cmd.Until })
	case *syntax.ForClause:
		sh.forClause(cmd)
	case *syntax.CaseClause:
		sh.caseClause(cmd, last)
	case *syntax.FuncDecl:
		sh.define(cmd.Name.Value, cmd.Body)
	default:
		sh.status = sh.simple(cmd)
		return true
	}
	return false
}

func (sh *shell) simple(cmd syntax.Command) int {
	switch cmd := cmd.(type) {
	case *syntax.Subshell:
		return sh.wait(sh.subshell(func(sub *shell) { sub.list(cmd.Stmts, true) }))
	case *syntax.DeclClause:
		return sh.declareClause(cmd)
	case *syntax.TestClause:
		return statusOf(sh.testExpr(cmd.X))
	case *syntax.ArithmCmd:
		return statusOf(sh.arithmetic(cmd.X) != 0)
	case *syntax.LetClause:
		value := 0
		for _, expr := range cmd.Exprs {
			value = sh.arithmetic(expr)
		}
		return statusOf(value != 0)
	}
	return sh.refuse("the shell's time or coproc")
}

// holds runs a condition.
func (sh *shell) holds(stmts ...*syntax.Stmt) bool {
	sh.conditions++
	sh.list(stmts, false)
	sh.conditions--
	return sh.status == 0
}

func (sh *shell) binary(cmd *syntax.BinaryCmd, last bool) (ownStatus bool) {
	if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
		sh.pipeline(cmd)
		return true
	}
	if sh.holds(cmd.X) == (cmd.Op == syntax.AndStmt) && sh.jump == none {
		sh.statement(cmd.Y, last)
	}
	return false
}

func (sh *shell) pipeline(cmd *syntax.BinaryCmd) {
	r, w := sh.p.Pipe()
	start := func(stmt *syntax.Stmt, end userland.File, fd int) *userland.Process {
		child := sh.subshell(func(sub *shell) { sub.statement(stmt, true) })
		if child != nil {
			child.Install(fd, end)
		}
		end.Close()
		return child
	}
	left := start(cmd.X, w, 1)
	if left != nil && cmd.Op == syntax.PipeAll {
		left.Install(2, left.Stdout())
	}
	right := start(cmd.Y, r, 0)
	leftStatus := sh.wait(left)
	if sh.status = sh.wait(right); sh.status == 0 && sh.options["pipefail"] {
		sh.status = leftStatus
	}
}

func (sh *shell) background(stmt *syntax.Stmt) {
	job := sh.subshell(func(sub *shell) { sub.foreground(stmt, true) })
	if job == nil {
		return
	}
	nothing := sh.p.OpenText("")
	job.Install(0, nothing)
	nothing.Close()
	job.Handle(userland.SIGINT, nil)

	const remembered = 256
	if len(sh.jobs) >= remembered {
		sh.jobs = slices.DeleteFunc(sh.jobs, (*userland.Process).Finished)
	}
	sh.jobs, sh.lastJob, sh.status = append(sh.jobs, job), job.PID(), 0
}
