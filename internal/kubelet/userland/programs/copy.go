package programs

import (
	"errors"
	"path"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// eachPair calls f for each source, and the name that it gets at the destination, which is the last operand.
func eachPair(p *userland.Process, line flags.Line, f func(from, to string) int) int {
	last := len(line.Need(2).Args) - 1
	sources, destination := line.Args[:last], line.Args[last]
	info, _ := p.FS.Stat(destination) // It need not exist.
	if len(sources) > 1 && !info.Mode.IsDir() {
		return failOn(p, destination, vfs.ErrNotDir)
	}
	return forEach(p, sources, func(from string) int {
		if info.Mode.IsDir() {
			return f(from, path.Join(destination, path.Base(from)))
		}
		return f(from, destination)
	})
}

type copier struct {
	p                           *userland.Process
	recursive, follow, preserve bool
}

func cp(p *userland.Process) int {
	line := flags.Parse(p, "r|recursive R a|archive p L|dereference f|force")
	c := copier{p: p, recursive: line.Has("recursive") || line.Has("R") || line.Has("archive"), preserve: line.Has("p") || line.Has("archive")}
	c.follow = !c.recursive || line.Has("dereference")
	return eachPair(p, line, c.copy)
}

func (c copier) copy(from, to string) int {
	p, stat := c.p, c.p.FS.Lstat
	if c.follow {
		stat = p.FS.Stat
	}
	info, err := stat(from)
	if err != nil {
		return cannot(p, "stat", from, err)
	}
	source, _ := p.FS.Realpath(from)
	target, errTarget := p.FS.Realpath(to)
	status := 0
	switch {
	case info.Target != "":
		if existing, _ := p.FS.Lstat(to); !existing.Mode.IsDir() {
			_ = p.FS.Remove(to) // Symlink reports what is wrong.
		}
		err = p.FS.Symlink(info.Target, to)
	case errTarget == nil && source == target:
		return p.Fail(1, "'%s' and '%s' are the same file", from, to)
	case !info.Mode.IsDir():
		if status = c.copyFile(from, to); status == 0 && errTarget != nil {
			err = p.FS.Chmod(to, info.Mode.Perm()&^p.FS.Umask)
		}
	case !c.recursive:
		return p.Fail(1, "omitting directory '%s'", from)
	default:
		status = c.copyDirectory(from, source, to)
	}
	if err != nil {
		return cannot(p, "create", to, err)
	}
	if c.preserve && info.Target == "" { // As far as the user may.
		_, _, _ = p.FS.Chmod(to, info.Mode), p.FS.Touch(to, info.Modified), p.FS.Chown(to, info.UID, info.GID)
	}
	return status
}

func (c copier) copyFile(from, to string) int {
	in, err := c.p.Open(from, vfs.Reading)
	if err != nil {
		return cannot(c.p, "open", from, err)
	}
	defer in.Close()
	out, err := c.p.Open(to, vfs.Replacing)
	if err != nil {
		return cannot(c.p, "create", to, err)
	}
	defer out.Close()
	copyAll(c.p, out, in)
	return 0
}

func (c copier) copyDirectory(from, source, to string) int {
	p := c.p
	entries, err := p.FS.ReadDir(from)
	if err != nil {
		return cannot(p, "open", from, err)
	}
	if parent, _ := p.FS.Realpath(path.Dir(to)); strings.HasPrefix(parent+"/", source+"/") {
		return p.Fail(1, "cannot copy a directory, '%s', into itself", from)
	}
	if existing, _ := p.FS.Stat(to); !existing.Mode.IsDir() {
		if err := p.FS.Mkdir(to); err != nil {
			return cannot(p, "create directory", to, err)
		}
	}
	status := 0
	for _, entry := range entries {
		p.Work(1)
		status = max(status, c.copy(from+"/"+entry.Name, to+"/"+entry.Name))
	}
	return status
}

func mv(p *userland.Process) int {
	return eachPair(p, flags.Parse(p, "f|force"), func(from, to string) int {
		switch err := p.FS.Rename(from, to); {
		case err == nil:
			return 0
		case !errors.Is(err, vfs.ErrCrossDevice):
			return cannot(p, "rename", from, err)
		}
		if status := (copier{p: p, recursive: true, preserve: true}).copy(from, to); status != 0 {
			return status
		}
		return removeAll(p, from)
	})
}

func ln(p *userland.Process) int {
	line := flags.Parse(p, "s|symbolic f|force")
	if !line.Has("symbolic") {
		p.Refuse("without -s")
	}
	return eachPair(p, line, func(target, name string) int {
		if line.Has("force") {
			_ = p.FS.Remove(name) // Symlink reports what is wrong.
		}
		if err := p.FS.Symlink(target, name); err != nil {
			return failOn(p, name, err)
		}
		return 0
	})
}
