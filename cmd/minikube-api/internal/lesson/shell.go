package lesson

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// gracePeriod is how long a program has to end once it is asked to.
const gracePeriod = 2 * time.Second

// A shell runs one lesson's commands, and keeps its variables and background jobs between them.
type shell struct {
	interpreter *interp.Runner
	endJobs     context.CancelFunc
}

func newShell(ctx context.Context, dir string, env []string) (*shell, error) {
	jobs, endJobs := context.WithCancel(ctx)
	interpreter, err := interp.New(
		interp.Dir(dir),
		interp.Env(expand.ListEnviron(env...)),
		interp.BackgroundContext(jobs),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return runProgram }),
	)
	if err != nil {
		endJobs()
		return nil, err
	}
	interpreter.Reset()
	return &shell{interpreter: interpreter, endJobs: endJobs}, nil
}

func (s *shell) close() {
	s.endJobs()
	s.interpreter.WaitBackground()
}

// run runs a script and gives show each line as it is printed. An error means that it was cut short.
func (s *shell) run(ctx context.Context, script *syntax.File, show func(string)) (outcome, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	out := &output{show: show, overflow: cancel}
	err := interp.StdIO(nil, out, out)(s.interpreter)
	// One statement at a time: to the interpreter, the end of a file is the end of the shell.
	for _, statement := range script.Stmts {
		if err = s.interpreter.Run(ctx, statement); s.interpreter.Exited() {
			break
		}
	}
	got := outcome{lines: out.close()}
	if status, ok := errors.AsType[interp.ExitStatus](err); ok {
		got.status, err = int(status), nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return got, err
}

// runProgram gives each program a process group, so that ending it also ends what it started.
func runProgram(ctx context.Context, args []string) error {
	call := interp.HandlerCtx(ctx)
	path, err := interp.LookPathDir(call.Dir, call.Env, args[0])
	if err != nil {
		fmt.Fprintln(call.Stderr, err)
		return interp.ExitStatus(127)
	}
	program := exec.CommandContext(ctx, path)
	program.Args, program.Dir, program.Env = args, call.Dir, exported(call.Env)
	program.Stdin, program.Stdout, program.Stderr = call.Stdin, call.Stdout, call.Stderr
	program.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	program.Cancel = func() error { return syscall.Kill(-program.Process.Pid, syscall.SIGTERM) }
	program.WaitDelay = gracePeriod
	if err := program.Start(); err != nil {
		fmt.Fprintln(call.Stderr, err)
		return interp.ExitStatus(126)
	}
	if err := program.Wait(); ctx.Err() != nil || errors.Is(err, exec.ErrWaitDelay) {
		_ = syscall.Kill(-program.Process.Pid, syscall.SIGKILL)
	}
	switch status := program.ProcessState.Sys().(syscall.WaitStatus); {
	case status.Signaled():
		return interp.ExitStatus(128 + status.Signal())
	case status.ExitStatus() != 0:
		return interp.ExitStatus(status.ExitStatus())
	}
	return nil
}

func exported(env expand.Environ) []string {
	pairs := []string{}
	for name := range env.Each {
		// Each also yields values that were since replaced or unset.
		if variable := env.Get(name); variable.Exported && variable.IsSet() {
			pairs = append(pairs, name+"="+variable.String())
		}
	}
	return pairs
}
