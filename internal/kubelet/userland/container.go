// Package userland runs the processes of simulated containers.
package userland

import (
	"errors"
	"io"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// A Clock tells containers the time.
type Clock interface {
	Now() time.Time
	// AfterFunc calls f once d has passed, unless stop is called first. F does not block.
	AfterFunc(d time.Duration, f func()) (stop func() bool)
}

// A Runtime holds what all containers of a cluster share: the clock, and one budget of the host's processor and memory.
type Runtime struct{}

// NewRuntime starts nothing.
func NewRuntime(clock Clock) *Runtime { return &Runtime{} }

// An Image is what a container starts from. It is shared, and never changed.
type Image struct {
	Entrypoint, Cmd []string
	Env             []string // NAME=value
	UID, GID        int64
	WorkingDir      string
	StopSignal      Signal
}

// A Spec describes a container.
type Spec struct {
	Image      *Image
	Mounts     []vfs.Mount // in any order; /etc/hosts, /etc/resolv.conf and /dev/termination-log are the caller's to mount
	Env        []string    // NAME=value, over the image's; HOSTNAME and HOME are added
	WorkingDir string      // empty for the image's
	UID, GID   *int64      // nil for the image's
	Groups     []int64
	Hostname   string
	Subdomain  string // what follows the hostname in the full name, if anything
	Address    string // the Pod's, for hostname -i

	ReadOnlyRoot bool
	MemoryLimit  int64 // in bytes; 0 for none
	CPULimit     int64 // in thousandths of a core; 0 for none

	// Processes, if set, is a running container whose processes this one sees and may signal.
	Processes *Container
	Network   Network
}

// A Container is one run of a container: a restart makes a new one.
type Container struct{}

// Create makes a container that has no process yet. The caller must Close it.
func (r *Runtime) Create(spec Spec) (*Container, error) { return nil, errors.ErrUnsupported }

// A Command is a process to start.
type Command struct {
	Args []string
	// Stdin may be nil, for none. It is read on a goroutine of its own, from the first time that the process reads,
	// until it fails or the process ends; the caller must make a Read that is then blocked return, before Close.
	Stdin io.Reader
	// Stdout and Stderr may be nil, and may be the same. Writes come one at a time, and none after OnExit.
	// A Write may block, if the caller makes it return before Close.
	Stdout, Stderr io.Writer
	// Terminal gives the process one: input is echoed and edited, ^C and ^D work, and all output goes to Stdout with \r\n.
	Terminal bool
	// OnExit, if set, is called once, on another goroutine than Start's or Signal's, so it may come before Start returns.
	OnExit func(Exit)
}

// An Exit is how a process ended.
type Exit struct {
	Code      int // 128 plus the signal, if one ended it
	OOMKilled bool
}

// Start starts a process. The first is the main one, PID 1: when it ends, all others are killed. Later ones are
// for exec, probes and hooks. For a program that is missing, the error is worded as runc's:
// exec: "x": executable file not found in $PATH.
func (c *Container) Start(cmd Command) (*Process, error) { return nil, errors.ErrUnsupported }

// Settled is closed once the main process first waits or has ended: by then a server listens.
func (c *Container) Settled() <-chan struct{} { return nil }

// Close kills all processes, waits for their goroutines, and frees the container's own files. OnExit must not call it.
func (c *Container) Close() {}

// Usage is a container's simulated use of its node.
type Usage struct {
	CPU    time.Duration // in all, since it was made: the rate is the difference between two readings
	Memory int64         // in bytes, now
}

// Usage adds up a base, the requests served and the time spent in busy loops, held to the CPULimit.
func (c *Container) Usage() Usage { return Usage{} }

// A Signal is one of Linux's, by number.
type Signal int

// The signals that have a meaning here.
const (
	SIGHUP  Signal = 1
	SIGINT  Signal = 2
	SIGQUIT Signal = 3
	SIGKILL Signal = 9
	SIGPIPE Signal = 13
	SIGTERM Signal = 15
)

// ParseSignal reads a name, with or without SIG, or a number.
func ParseSignal(name string) (Signal, bool) { return 0, false }

// A Process is a running program.
type Process struct{}

// Signal sends a signal, and does not block. PID 1 ignores those that it has no handler for, but SIGKILL.
func (p *Process) Signal(Signal) {}

// Kill ends the process and all that it started, as when a probe times out or an exec's client leaves.
func (p *Process) Kill() {}

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return nil }

// Exit is valid once Done is closed.
func (p *Process) Exit() Exit { return Exit{} }
