package userland

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// An Image is what a container starts from. It is shared, and never changed.
type Image struct {
	Entrypoint, Cmd []string
	Env             []string // NAME=value
	UID, GID        int64
	UserName        string // if it gives its user by name, which a kubelet cannot check
	WorkingDir      string
	StopSignal      Signal
	Version         string // of its server, for those that tell theirs

	Files    *vfs.Volume
	Programs map[string]Program // by the name in a Binary; one that is not here is not simulated
	Busybox  bool               // its common programs word their messages as BusyBox does, and not as GNU's
	Partial  bool               // it stands in for an unknown image, so a program that it lacks is not simulated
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
type Container struct {
	runtime *Runtime
	spec    Spec
	layer   *vfs.Volume // its own changes to the image
	files   vfs.View
	env     []string
	settled chan struct{}

	// Guarded by the processor.
	pids      *pidNamespace
	main      *Process
	processes map[*Process]bool // with threads
	held      int64

	mu         sync.Mutex // guards what follows, and may be taken with the processor
	meter      meter
	first      *session
	stopped    bool // no process may start
	closed     bool // nor any goroutine
	goroutines sync.WaitGroup
}

// Create makes a container that has no process yet. The caller must Close it.
func (r *Runtime) Create(spec Spec) (*Container, error) {
	c := &Container{
		runtime: r, spec: spec, layer: spec.Image.Files.Overlay(), settled: make(chan struct{}),
		pids: &pidNamespace{processes: map[int]*Process{}}, processes: map[*Process]bool{},
		meter: meter{Usage: Usage{Memory: baseMemory}, read: r.clock.Now(), cpuLimit: spec.CPULimit, memoryLimit: spec.MemoryLimit},
	}
	if spec.Processes != nil {
		c.pids = spec.Processes.pids
	}
	c.layer.Add(map[string]vfs.File{"etc/hostname": {Data: []byte(spec.Hostname + "\n"), Mode: 0o644}}, r.clock.Now())
	dir := path.Join("/", cmp.Or(spec.WorkingDir, spec.Image.WorkingDir))
	shm := vfs.Mount{Path: "/dev/shm", Volume: vfs.NewVolume(fs.ModeSticky|0o777, 0)}
	c.spec.Mounts = append([]vfs.Mount{shm}, spec.Mounts...)
	files, err := vfs.New(vfs.Mount{Volume: c.layer, ReadOnly: spec.ReadOnlyRoot}, c.spec.Mounts, dir, &r.disk, r.clock.Now)
	if err != nil {
		return nil, err
	}
	user, home := identity(spec)
	c.files = vfs.View{FS: files, User: user, Dir: dir, Umask: 0o022}
	c.env = SetEnv(nil, slices.Concat(spec.Image.Env, []string{"HOSTNAME=" + spec.Hostname}, spec.Env)...)
	if _, ok := lookupEnv(c.env, "HOME"); !ok {
		c.env = append(c.env, "HOME="+home)
	}
	return c, nil
}

// identity fills in what a spec leaves open from the image's /etc/passwd, as containerd does.
func identity(spec Spec) (user vfs.User, home string) {
	user, home = vfs.User{UID: spec.Image.UID, GID: spec.Image.GID, Groups: spec.Groups}, "/"
	if spec.UID != nil {
		user.UID, user.GID = *spec.UID, 0
	}
	passwd, _ := spec.Image.Files.Overlay().ReadFile("etc/passwd") // An image need not have one.
	if account, ok := parseAccounts(string(passwd)).ByID(user.UID); ok {
		user.GID, home = account.GID, account.Home
	}
	if spec.GID != nil {
		user.GID = *spec.GID
	}
	return user, home
}

// SetEnv returns env with each NAME=value in the place of the earlier value of that name, or else at the end.
func SetEnv(env []string, pairs ...string) []string {
	var merged []string
	places := map[string]int{}
	for _, pair := range slices.Concat(env, pairs) {
		name, _, _ := strings.Cut(pair, "=")
		if i, ok := places[name]; ok {
			merged[i] = pair
			continue
		}
		places[name] = len(merged)
		merged = append(merged, pair)
	}
	return merged
}

func lookupEnv(env []string, name string) (string, bool) {
	for _, pair := range env {
		if key, value, _ := strings.Cut(pair, "="); key == name {
			return value, true
		}
	}
	return "", false
}

// Start starts a process, and does not wait for the processor. The first is the main one, PID 1: when it ends,
// all others are killed. It may have no Args, and then only waits for SIGKILL. Later ones are for exec, probes and
// hooks. For a program that is missing, the error is worded as runc's: exec: "x": executable file not found in $PATH.
func (c *Container) Start(cmd Command) (*Process, error) {
	s := &session{Command: cmd, container: c, writing: make(chan struct{}, 1), begun: make(chan struct{}), done: make(chan struct{})}
	p := &Process{Env: c.env, FS: c.files, runtime: c.runtime, container: c, session: s}
	program, args, err := Program(func(*Process) int { return Idle }), []string{"init"}, error(nil)
	if len(cmd.Args) > 0 {
		if program, args, err = p.load(cmd.Args); err != nil {
			return nil, startError(cmd.Args[0], err)
		}
	}
	p.Args, s.leader = args, p

	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.stopped:
		return nil, errors.New("container is not running")
	case c.first == nil:
		c.first, s.settled = s, c.settled
	case len(cmd.Args) == 0:
		return nil, errors.New("no command specified")
	}
	c.goroutines.Go(func() { s.begin(program) })
	return p, nil
}

// Settled is closed once the main process first waits or has ended: by then a server listens.
func (c *Container) Settled() <-chan struct{} { return c.settled }

// Close kills all processes, waits for their goroutines, and frees the container's own files. OnExit must not call it.
func (c *Container) Close() {
	c.runtime.lock()
	c.kill(Exit{Code: SIGKILL.status()})
	delete(c.runtime.containers, c)
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.runtime.unlock()

	c.goroutines.Wait()
	c.layer.Release()
	c.spec.Mounts[0].Volume.Release() // /dev/shm
}

// kill ends every process, and lets no other start.
func (c *Container) kill(exit Exit) {
	c.mu.Lock()
	c.stopped = true
	c.mu.Unlock()
	if c.main != nil && !c.main.ended {
		c.main.end(exit)
	}
	for p := range c.processes {
		p.end(exit)
	}
}

// spawn runs f on a goroutine that Close waits for. After Close it does nothing, and reports so.
func (c *Container) spawn(f func()) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		c.goroutines.Go(f)
	}
	return !c.closed
}

// interrupt runs f with the processor, soon. It is how the world outside reaches a container without waiting.
func (c *Container) interrupt(f func()) {
	c.spawn(func() { c.locked(f) })
}

func (c *Container) locked(f func()) {
	c.runtime.lock()
	defer c.runtime.unlock()
	f()
}
