package userland

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// A Signal is one of Linux's, by number.
type Signal int

// The signals that have a meaning here.
const (
	SIGHUP   Signal = 1
	SIGINT   Signal = 2
	SIGQUIT  Signal = 3
	SIGKILL  Signal = 9
	SIGSEGV  Signal = 11
	SIGPIPE  Signal = 13
	SIGTERM  Signal = 15
	SIGWINCH Signal = 28
)

var signalNames = strings.Fields(`EXIT HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM
	STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS`)

// ParseSignal reads a name, with or without SIG, or a number. EXIT is 0, as for a shell.
func ParseSignal(name string) (Signal, bool) {
	n, err := strconv.Atoi(name)
	if err != nil {
		n = slices.Index(signalNames, strings.TrimPrefix(strings.ToUpper(name), "SIG"))
	}
	return Signal(n), n >= 0 && n < len(signalNames)
}

func (s Signal) status() int { return 128 + int(s) }

// Stops reports whether the signal would suspend a process, which is not simulated.
func (s Signal) Stops() bool { return s >= 19 && s <= 22 }

func (s Signal) isFatal() bool { return s != 0 && (s < 17 || s > 23) && s != SIGWINCH }

// Handle has f called for a signal, in place of its default action; a nil f ignores it. A handler runs
// on another's goroutine, so it must not make a system call that can wait.
func (p *Process) Handle(s Signal, f func()) { p.handlers[s] = f }

// Unhandle restores a signal's default action.
func (p *Process) Unhandle(s Signal) { delete(p.handlers, s) }

// dropHandlers leaves a new program only the signals that were ignored.
func (p *Process) dropHandlers() {
	maps.DeleteFunc(p.handlers, func(_ Signal, f func()) bool { return f != nil })
}

// deliver applies the rule that makes a careless container wait out its grace period: PID 1 gets only
// the signals that it handles.
func (p *Process) deliver(s Signal) {
	handler, handled := p.handlers[s]
	switch {
	case p.ended:
	case handled && s != SIGKILL:
		if handler != nil {
			handler()
		}
	case p.pid != 1 && s.isFatal():
		p.end(Exit{Code: s.status()})
	}
}

// ErrNoProcess is the answer to a signal for a PID that nobody has.
const ErrNoProcess vfs.Errno = "No such process"

// Send is the system call kill.
func (p *Process) Send(pid int, s Signal) error {
	p.Work(1)
	target := p.container.pids.processes[pid]
	if target == nil {
		return ErrNoProcess
	}
	if uid := p.FS.User.UID; uid != 0 && uid != target.FS.User.UID {
		return vfs.ErrNotPermitted
	}
	target.deliver(s)
	p.stopIfEnded()
	return nil
}

// Signal sends a signal, and does not block. PID 1 ignores those that it has no handler for, but SIGKILL.
func (p *Process) Signal(s Signal) {
	if s == SIGKILL {
		p.session.after(p.session.begun, func() { p.end(Exit{Code: s.status()}) })
		return
	}
	// A program that has only just started has no handlers yet.
	p.session.after(p.container.settled, func() { p.deliver(s) })
}

// ErrInterrupted is what a read or a Wait returns after Interrupt.
const ErrInterrupted vfs.Errno = "Interrupted system call"

// Interrupt is for a handler to call. It makes the present or the next wait for input or for a child fail.
func (p *Process) Interrupt() {
	p.interrupted = true
	p.wake()
}

func (p *Process) awaitOrInterrupt(q *waitQueue, ready func() bool) error {
	p.await(q, func() bool { return p.interrupted || ready() })
	if ready() {
		return nil
	}
	p.interrupted = false
	return ErrInterrupted
}
