package programs

import (
	"cmp"
	"errors"
	"io/fs"
	"math/rand/v2"
	"path"
	"regexp"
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

func chmod(p *userland.Process) int {
	return changeFiles(p, func(name string, info vfs.Info, change string) error {
		return p.FS.Chmod(name, changeMode(p, info.Mode, change))
	})
}

var symbolicMode = regexp.MustCompile(`^([ugoa]*)([-+=])([rwx]*)$`)

func changeMode(p *userland.Process, mode fs.FileMode, change string) fs.FileMode {
	if bits, err := strconv.ParseUint(change, 8, 12); err == nil {
		return vfs.FromOctal(uint32(bits))
	}
	bits := func(letters string) (sum fs.FileMode) {
		for _, letter := range letters {
			sum |= map[rune]fs.FileMode{'u': 0o700, 'g': 0o70, 'o': 0o7, 'a': 0o777, 'r': 0o444, 'w': 0o222, 'x': 0o111}[letter]
		}
		return sum
	}
	for clause := range strings.SplitSeq(change, ",") {
		parts := symbolicMode.FindStringSubmatch(clause)
		if parts == nil {
			p.Refuse("with the mode " + change)
		}
		who := cmp.Or(bits(parts[1]), fs.ModePerm&^p.FS.Umask)
		switch parts[2] {
		case "+":
			mode |= who & bits(parts[3])
		case "-":
			mode &^= who & bits(parts[3])
		default:
			mode = mode&^who | who&bits(parts[3])
		}
	}
	return mode
}

func chown(p *userland.Process) int {
	users, groups := p.Users(), p.Groups()
	number := func(accounts userland.Accounts, name string, otherwise int64) int64 {
		if account, ok := accounts.ByName(name); ok {
			return account.ID
		}
		n, err := strconv.ParseUint(cmp.Or(name, strconv.FormatInt(otherwise, 10)), 10, 32)
		if err != nil {
			p.Fatal(1, "unknown user or group %s", name)
		}
		return int64(n)
	}
	return changeFiles(p, func(name string, info vfs.Info, owner string) error {
		user, group, _ := strings.Cut(owner, ":")
		return p.FS.Chown(name, number(users, user, info.UID), number(groups, group, info.GID))
	})
}

// changeFiles is the command line that chmod and chown share: [-R] CHANGE FILE...
func changeFiles(p *userland.Process, apply func(name string, info vfs.Info, change string) error) (status int) {
	line := flags.Parse(p, "R|recursive").Need(2)
	walked := forEach(p, line.Args[1:], func(top string) int {
		return walk(p, top, func(name string, link vfs.Info) bool {
			if link.Target != "" && name != top {
				return false
			}
			info, err := p.FS.Stat(name)
			if err == nil {
				err = apply(name, info, line.Args[0])
			}
			if err != nil {
				status = failOn(p, name, err)
			}
			return line.Has("recursive")
		}, nil)
	})
	return max(status, walked)
}

// syncDisks has nothing to do, since no write is held back.
func syncDisks(*userland.Process) int { return 0 }
