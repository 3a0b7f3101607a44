package shell

import (
	"slices"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// onExit is the number of trap's EXIT.
const onExit userland.Signal = 0

// catch notes a signal for runTraps. A shell acts on it only between commands, which is why
// a script that is in a long sleep is slow to stop, and one that is in wait is not.
func (sh *shell) catch(signal userland.Signal) {
	sh.p.Handle(signal, func() {
		if !slices.Contains(sh.pending, signal) {
			sh.pending = append(sh.pending, signal)
		}
		sh.p.Interrupt()
	})
}

func (sh *shell) runTraps() {
	for len(sh.pending) > 0 {
		signal := sh.pending[0]
		sh.pending = sh.pending[1:]
		if action, ok := sh.traps[signal]; ok {
			status, jump := sh.status, sh.jump
			sh.jump = none
			sh.evaluate(action, false)
			sh.status, sh.jump = status, max(jump, sh.jump)
		} else if sh.interactive { // It is ^C.
			sh.p.Eprintf("\n")
			sh.abandon(128 + int(signal))
		}
	}
}

func (sh *shell) trap(args []string) (status int) {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 || len(args[0]) > 1 && args[0][0] == '-' {
		return sh.refuse("listing traps")
	}
	action, names := args[0], args[1:]
	if len(args) == 1 {
		action, names = "-", args
	}
	for _, name := range names {
		signal, ok := userland.ParseSignal(name)
		switch {
		case slices.Contains([]string{"ERR", "DEBUG", "RETURN", "CHLD", "SIGCHLD"}, name):
			return sh.refuse("trap " + name)
		case !ok || sh.dialect == Dash && strings.HasPrefix(name, "SIG"):
			status = sh.fail(1, "trap: %s: bad trap", name)
		default:
			sh.setTrap(signal, action)
		}
	}
	return status
}

func (sh *shell) setTrap(signal userland.Signal, action string) {
	sh.recount(len(sh.traps[signal]), len(action))
	sh.traps[signal] = strings.Clone(action)
	switch {
	case action == "-":
		delete(sh.traps, signal)
		sh.p.Unhandle(signal)
	case action == "":
		sh.p.Handle(signal, nil)
	case signal != onExit:
		sh.catch(signal)
	}
}

func (sh *shell) waitBuiltin(args []string) (status int) {
	if len(args) == 0 {
		for len(sh.jobs) > 0 && len(sh.pending) == 0 {
			status = sh.waitForJob(0)
		}
		if len(sh.jobs) == 0 {
			return 0
		}
	}
	for _, arg := range args {
		pid, err := strconv.Atoi(arg)
		if err != nil {
			return sh.refuse("wait " + arg)
		}
		status = 127
		if i := slices.IndexFunc(sh.jobs, func(job *userland.Process) bool { return job.PID() == pid }); i >= 0 {
			status = sh.waitForJob(i)
		}
	}
	return status
}

func (sh *shell) waitForJob(i int) int {
	for len(sh.pending) == 0 {
		if status, err := sh.p.Wait(sh.jobs[i]); err == nil {
			sh.jobs = slices.Delete(sh.jobs, i, i+1)
			return status
		}
	}
	return 128 + int(sh.pending[0])
}

func (sh *shell) kill(args []string) (status int) {
	name := "TERM"
	switch {
	case len(args) > 1 && args[0] == "-s":
		name, args = args[1], args[2:]
	case len(args) > 0 && strings.HasPrefix(args[0], "-"):
		name, args = args[0][1:], args[1:]
	}
	signal, ok := userland.ParseSignal(name)
	switch {
	case name == "l" || signal.Stops():
		return sh.refuse("kill -" + name)
	case !ok:
		return sh.fail(1, "kill: invalid signal: %s", name)
	case len(args) == 0:
		return sh.fail(2, "kill: usage: kill [-s signal | -signal] pid ...")
	}
	for _, arg := range args {
		pid, err := strconv.Atoi(arg)
		if err != nil || pid <= 0 {
			return sh.refuse("kill " + arg)
		}
		if err := sh.p.Send(pid, signal); err != nil {
			status = sh.fail(1, "can't kill pid %d: %v", pid, err)
		}
	}
	return status
}
