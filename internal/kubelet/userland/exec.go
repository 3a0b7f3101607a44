package userland

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// The errors of Exec, beside those of the file system.
const (
	ErrNotFound     vfs.Errno = "not found"
	ErrFormat       vfs.Errno = "Exec format error"
	ErrArgsTooLarge vfs.Errno = "Argument list too long"
)

const (
	binaryMagic     = "\x7fELF "
	maxArgs         = 2 << 20
	maxInterpreters = 4
)

// Binary is the executable file of a Program. It holds only the name, so a copy of the file runs too.
func Binary(name string) vfs.File { return vfs.File{Data: []byte(binaryMagic + name), Mode: 0o755} }

// LookPath finds a command in a list of directories, as in $PATH.
func (p *Process) LookPath(name, dirs string) (string, error) {
	if strings.Contains(name, "/") {
		_, err := p.FS.Executable(name, 0)
		return name, err
	}
	const maxDirs = 256
	for _, dir := range strings.SplitN(dirs, ":", maxDirs) {
		if _, err := p.FS.Executable(path.Join(dir, name), 0); err == nil {
			return path.Join(dir, name), nil
		}
	}
	return "", ErrNotFound
}

// load finds the program for a command. For a script, that is the interpreter on its first line.
func (p *Process) load(args []string) (Program, []string, error) {
	if size(args)+size(p.Env) > maxArgs {
		return nil, nil, ErrArgsTooLarge
	}
	dirs, ok := lookupEnv(p.Env, "PATH")
	if !ok {
		dirs = "/usr/local/bin:/usr/bin:/bin"
	}
	file, err := p.LookPath(args[0], dirs)
	if p.container.spec.Image.Partial && (errors.Is(err, ErrNotFound) || errors.Is(err, vfs.ErrNotExist)) {
		return unsimulated(args[0]), args, nil
	}
	if err != nil {
		return nil, nil, err
	}
	for range maxInterpreters {
		head, err := p.FS.Executable(file, 256)
		if err != nil {
			return nil, nil, err
		}
		if name, ok := strings.CutPrefix(head, binaryMagic); ok {
			return p.container.program(name), args, nil
		}
		line, _, _ := strings.Cut(head, "\n")
		line, isScript := strings.CutPrefix(line, "#!")
		interpreter := strings.SplitN(strings.Trim(line, " \t"), " ", 2)
		if !isScript || interpreter[0] == "" {
			return nil, nil, ErrFormat
		}
		args, file = slices.Concat(interpreter, []string{file}, args[1:]), interpreter[0]
	}
	return nil, nil, vfs.ErrLoop
}

func (c *Container) program(name string) Program {
	if program, ok := c.spec.Image.Programs[name]; ok {
		return program
	}
	return unsimulated(name)
}

func unsimulated(name string) Program {
	return func(p *Process) int { return p.NotSimulated("the program " + name) }
}

func startError(name string, err error) error {
	reason := strings.ToLower(err.Error())
	switch {
	case errors.Is(err, ErrNotFound):
		reason = "executable file not found in $PATH"
	case errors.Is(err, vfs.ErrNotExist):
		reason = fmt.Sprintf("stat %s: %s", name, reason)
	}
	return fmt.Errorf("exec: %q: %s", name, reason)
}

// Exec replaces the process's program with a command. It returns only if that fails.
func (p *Process) Exec(args []string) error {
	p.Work(1)
	program, args, err := p.load(args)
	if err != nil {
		return err
	}
	p.Args, p.next = args, program
	runtime.Goexit()
	return nil
}

// startNext gives what Exec has loaded a fresh goroutine, so that no chain of them can grow a stack.
func (p *Process) startNext() {
	if p.next == nil || p.ended {
		return
	}
	for fd := range p.descriptors {
		if fd > LastInherited {
			p.File(fd).Close()
		}
	}
	p.dropHandlers()
	p.hold(-p.held)
	p.start(p.next)
	p.next, p.interrupted = nil, false
}

// Name is what the program is called in its messages.
func (p *Process) Name() string { return path.Base(p.Args[0]) }
