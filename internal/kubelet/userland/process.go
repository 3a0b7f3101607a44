package userland

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// A Program is the code of a process. It returns the exit status, or Idle.
type Program func(p *Process) int

// Idle, as a Program's result, leaves the process alive without a goroutine, until it is ended by a signal or by Terminate.
const Idle = -1

// An Exit is how a process ended.
type Exit struct {
	Code      int // 128 plus the signal, if one ended it
	OOMKilled bool
}

// A Process is a running program. Signal, Kill, Done and Exit are for whoever started it. All else is
// for programs, which hold the processor.
type Process struct {
	Args []string
	Env  []string // replaced, and never changed in place
	FS   vfs.View

	runtime   *Runtime
	container *Container
	session   *session

	pid, parentPID int
	started        time.Time
	owner          *Process // of a thread
	descriptors    map[int]*description
	lastFD         int
	handlers       map[Signal]func() // a nil one ignores its signal
	cleanups       map[*func()]bool
	held, occupied int64
	next           Program // what Exec has loaded

	runningSince time.Time
	steps        int
	blocked      bool
	wakeup       chan struct{}
	interrupted  bool

	ended    bool // it runs no further
	finished bool // and all that it held is released
	exit     Exit
	waiters  waitQueue
}

// A pidNamespace is the processes that can see each other.
type pidNamespace struct {
	processes map[int]*Process
	last      int
}

const maxProcesses = 256 // in a container, with threads

// ErrTooManyProcesses is the end of a fork bomb.
const ErrTooManyProcesses vfs.Errno = "Resource temporarily unavailable"

func (c *Container) isFull() bool { return len(c.processes) >= maxProcesses }

func (p *Process) register() {
	c := p.container
	p.started, p.wakeup, p.lastFD = p.Now(), make(chan struct{}, 1), LastInherited
	p.descriptors, p.handlers, p.cleanups = map[int]*description{}, map[Signal]func(){}, map[*func()]bool{}
	c.processes[p] = true
	if p.owner == nil {
		c.pids.last++
		p.pid = c.pids.last
		c.pids.processes[p.pid] = p
	}
}

// start runs a program on a new goroutine, once the caller has left the processor.
func (p *Process) start(program Program) {
	p.session.addRunnable(1)
	p.container.spawn(func() {
		p.takeProcessor()
		defer p.leaveProcessor()
		defer p.session.addRunnable(-1)
		defer p.startNext()
		status := p.run(program)
		if status != Idle {
			p.Terminate(status)
		}
		p.Free(goroutineCost)
	})
}

// run keeps a fault in a program from becoming the host's.
func (p *Process) run(program Program) (status int) {
	defer func() {
		if fault := recover(); fault != nil {
			p.report(fmt.Sprintf("internal error in %s: %v", p.Name(), fault))
			status = SIGSEGV.status()
		}
	}()
	p.Allocate(goroutineCost + size(p.Args) + size(p.Env))
	p.Work(5)
	return program(p)
}

func size(list []string) (bytes int) {
	for _, s := range list {
		bytes += len(s) + 16
	}
	return bytes
}

// Fork starts a copy of the process that runs program. The child does not run before the parent's next
// system call, so the parent may first change its fields and Install its files.
func (p *Process) Fork(program Program) (*Process, error) {
	p.Work(1)
	return p.clone(nil, program)
}

// Go runs f as a thread, which has no PID and ends with the process. A handler may call it.
func (p *Process) Go(f func(thread *Process)) error {
	_, err := p.clone(p, func(thread *Process) int { f(thread); return 0 })
	return err
}

func (p *Process) clone(owner *Process, program Program) (*Process, error) {
	if p.ended || p.container.isFull() {
		return nil, ErrTooManyProcesses
	}
	child := &Process{
		Args: p.Args, Env: p.Env, FS: p.FS,
		runtime: p.runtime, container: p.container, session: p.session, parentPID: p.pid, owner: owner,
	}
	child.register()
	for fd := range LastInherited + 1 {
		child.Install(fd, p.File(fd))
	}
	maps.Copy(child.handlers, p.handlers)
	child.dropHandlers()
	child.start(program)
	return child, nil
}

// PID is the process's number.
func (p *Process) PID() int { return p.pid }

// ParentPID is 0 for a process that was started from outside the container.
func (p *Process) ParentPID() int { return p.parentPID }

// Started is when the process began.
func (p *Process) Started() time.Time { return p.started }

// Processes lists those that this one can see, by PID.
func (p *Process) Processes() []*Process {
	return slices.SortedFunc(maps.Values(p.container.pids.processes), func(a, b *Process) int { return a.pid - b.pid })
}

// Container describes the container that the process is in.
func (p *Process) Container() Spec { return p.container.spec }

// Getenv returns the value of a variable, or nothing.
func (p *Process) Getenv(name string) string {
	value, _ := lookupEnv(p.Env, name)
	return value
}
