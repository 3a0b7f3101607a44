package programs

import (
	"cmp"
	"errors"
	"io/fs"
	"math/rand/v2"
	"path"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

func touch(p *userland.Process) int {
	return forEach(p, flags.Parse(p, "").Need(1).Args, func(name string) int {
		err := p.FS.Touch(name, p.Now())
		if errors.Is(err, vfs.ErrNotExist) {
			err = p.WriteFile(name, "", vfs.Appending)
		}
		switch {
		case err == nil:
			return 0
		case p.Container().Image.Busybox:
			return failOn(p, name, err)
		}
		return cannot(p, "touch", name, err)
	})
}

func mkdir(p *userland.Process) int {
	line := flags.Parse(p, "p|parents m|mode=").Need(1)
	create := p.FS.Mkdir
	if line.Has("parents") {
		create = func(name string) error { return mkdirAll(p, name) }
	}
	return forEach(p, line.Args, func(name string) int {
		err := create(name)
		if err == nil && line.Has("mode") {
			err = p.FS.Chmod(name, changeMode(p, fs.ModePerm, line.String("mode", "")))
		}
		if err != nil {
			return cannot(p, "create directory", name, err)
		}
		return 0
	})
}

func mkdirAll(p *userland.Process, name string) error {
	p.Work(1)
	info, err := p.FS.Stat(name)
	if info.Mode.IsDir() {
		return nil
	}
	if parent := path.Dir(path.Clean(name)); errors.Is(err, vfs.ErrNotExist) && parent != name {
		if err := mkdirAll(p, parent); err != nil {
			return err
		}
	}
	return p.FS.Mkdir(name)
}

func mktemp(p *userland.Process) int {
	line := flags.Parse(p, "d|directory")
	name := path.Join(cmp.Or(p.Getenv("TMPDIR"), "/tmp"), "tmp.")
	if len(line.Args) > 0 {
		name = strings.TrimRight(line.Args[0], "X")
	}
	name += strconv.FormatUint(rand.Uint64(), 36)
	p.FS.Umask = 0o077
	var err error
	if line.Has("directory") {
		err = p.FS.Mkdir(name)
	} else {
		err = p.WriteFile(name, "", vfs.Replacing)
	}
	if err != nil {
		return failOn(p, name, err)
	}
	p.Print(name + "\n")
	return 0
}

func rm(p *userland.Process) int {
	line := flags.Parse(p, "f|force r|recursive R")
	if !line.Has("force") {
		line.Need(1)
	}
	return forEach(p, line.Args, func(name string) int {
		info, err := p.FS.Lstat(name)
		switch {
		case errors.Is(err, vfs.ErrNotExist) && line.Has("force"):
			return 0
		case err != nil:
			return cannot(p, "remove", name, err)
		case path.Base(name) == "." || path.Base(name) == "..":
			return cannot(p, "remove", name, vfs.ErrInvalid)
		case info.Mode.IsDir() && !line.Has("recursive") && !line.Has("R"):
			return cannot(p, "remove", name, vfs.ErrIsDir)
		}
		return removeAll(p, name)
	})
}

func removeAll(p *userland.Process, top string) (status int) {
	walked := walk(p, top, func(string, vfs.Info) bool { return true }, func(name string) {
		if err := p.FS.Remove(name); err != nil {
			status = cannot(p, "remove", name, err)
		}
	})
	return max(status, walked)
}

func rmdir(p *userland.Process) int {
	return forEach(p, flags.Parse(p, "").Need(1).Args, func(name string) int {
		info, err := p.FS.Lstat(name)
		if err == nil && !info.Mode.IsDir() {
			err = vfs.ErrNotDir
		} else if err == nil {
			err = p.FS.Remove(name)
		}
		if err != nil {
			return cannot(p, "remove", name, err)
		}
		return 0
	})
}

// syncDisks has nothing to do, since no write is held back.
func syncDisks(*userland.Process) int { return 0 }
