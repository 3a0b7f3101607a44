package shell

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

func (sh *shell) cd(args []string) int {
	dir := sh.value("HOME")
	if len(args) > 0 {
		dir = args[0]
	}
	if dir == "-" {
		dir = sh.value("OLDPWD")
		sh.print(dir + "\n")
	} else if strings.HasPrefix(dir, "-") {
		return sh.refuse("cd " + dir)
	}
	files := &sh.p.FS
	target := path.Clean(dir)
	if !path.IsAbs(dir) {
		target = path.Join(files.Dir, dir)
	}
	switch err := files.Access(target+"/", vfs.Execute); {
	case err != nil && sh.dialect == Bash:
		return sh.fail(1, "cd: %s: %v", dir, err)
	case err != nil:
		return sh.fail(2, "cd: can't cd to %s: %v", dir, err)
	}
	sh.export("OLDPWD", files.Dir)
	sh.export("PWD", target)
	files.Dir = target
	return 0
}

func (sh *shell) pwd(args []string) int {
	if !slices.Contains(args, "-P") {
		return sh.print(sh.p.FS.Dir + "\n")
	}
	dir, err := sh.p.FS.Realpath(".")
	if err != nil {
		return sh.fail(1, "pwd: %v", err)
	}
	return sh.print(dir + "\n")
}

func (sh *shell) umask(args []string) int {
	if len(args) == 0 {
		return sh.print(fmt.Sprintf("%04o\n", uint32(sh.p.FS.Umask)))
	}
	mask, err := strconv.ParseUint(args[0], 8, 9)
	if err != nil {
		return sh.refuse("umask " + args[0])
	}
	sh.p.FS.Umask = fs.FileMode(mask)
	return 0
}
