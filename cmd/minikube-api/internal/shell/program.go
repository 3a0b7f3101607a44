package shell

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"syscall"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/system"
)

// gracePeriod is how long a program has to end once it is asked to.
const gracePeriod = 2 * time.Second

// foreground is the key, in a command's context, of a context that Ctrl-C does not end. Such a command has the terminal.
type foreground struct{}

func runProgram(ctx context.Context, args []string) error {
	call := interp.HandlerCtx(ctx)
	path, err := interp.LookPathDir(call.Dir, call.Env, args[0])
	if err != nil {
		fmt.Fprintln(call.Stderr, err)
		return interp.ExitStatus(127)
	}
	// A program in the foreground stays in our process group, where it may read the terminal and gets Ctrl-C from
	// it, to heed or not. Any other has a group of its own, so that ending it also ends what it started.
	lasting, inForeground := ctx.Value(foreground{}).(context.Context)
	if inForeground {
		ctx = lasting
	}
	program := exec.CommandContext(ctx, path)
	program.Args, program.Dir, program.Env = args, call.Dir, exported(call.Env)
	program.Stdin, program.Stdout, program.Stderr = call.Stdin, call.Stdout, call.Stderr
	if !inForeground {
		program.SysProcAttr = system.OwnGroup()
	}
	send := func(signal syscall.Signal) error {
		if inForeground {
			return program.Process.Signal(signal)
		}
		return system.SignalGroup(program.Process, signal)
	}
	program.Cancel = func() error { return send(syscall.SIGTERM) }
	program.WaitDelay = gracePeriod
	if err := program.Start(); err != nil {
		fmt.Fprintln(call.Stderr, err)
		return interp.ExitStatus(126)
	}
	if err := program.Wait(); ctx.Err() != nil || errors.Is(err, exec.ErrWaitDelay) {
		_ = send(syscall.SIGKILL)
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
