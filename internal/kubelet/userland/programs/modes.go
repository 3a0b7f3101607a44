package programs

import (
	"cmp"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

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
