package programs

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

func basename(p *userland.Process) int {
	args := flags.Parse(p, "+").Need(1).Args
	name := path.Base(args[0])
	if len(args) > 1 && args[1] != name {
		name = strings.TrimSuffix(name, args[1])
	}
	p.Print(name + "\n")
	return 0
}

func dirname(p *userland.Process) int {
	name := flags.Parse(p, "").Need(1).Args[0]
	dir, _ := path.Split(cmp.Or(strings.TrimRight(name, "/"), name))
	p.Print(cmp.Or(strings.TrimRight(dir, "/"), dir[:min(len(dir), 1)], ".") + "\n")
	return 0
}

func readlink(p *userland.Process) int {
	line := flags.Parse(p, "f").Need(1)
	return forEach(p, line.Args, func(name string) int {
		if line.Has("f") {
			return printRealpath(p, name)
		}
		info, _ := p.FS.Lstat(name)
		if info.Target == "" {
			return 1
		}
		p.Print(info.Target + "\n")
		return 0
	})
}

func realpath(p *userland.Process) int {
	return forEach(p, flags.Parse(p, "").Need(1).Args, func(name string) int { return printRealpath(p, name) })
}

func printRealpath(p *userland.Process, name string) int {
	resolved, err := p.FS.Realpath(name)
	if err != nil {
		return failOn(p, name, err)
	}
	p.Print(resolved + "\n")
	return 0
}

func which(p *userland.Process) int {
	return forEach(p, flags.Parse(p, "").Need(1).Args, func(name string) int {
		file, err := p.LookPath(name, p.Getenv("PATH"))
		if err != nil {
			return 1
		}
		p.Print(file + "\n")
		return 0
	})
}

func find(p *userland.Process) int {
	args := p.Args[1:]
	operands := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "!" || arg == "(" })
	if operands < 0 {
		operands = len(args)
	}
	tops, tests := args[:operands], map[string]string{}
	if len(tops) == 0 {
		tops = []string{"."}
	}
	for test := range slices.Chunk(args[operands:], 2) {
		if len(test) < 2 || len(test[1]) > 256 || tests[test[0]] != "" || !slices.Contains([]string{"-name", "-type", "-maxdepth"}, test[0]) {
			p.Refuse(test[0])
		}
		tests[test[0]] = test[1]
	}
	maxDepth := flags.Int(p, cmp.Or(tests["-maxdepth"], "4096"))
	return forEach(p, tops, func(top string) int {
		return walk(p, top, func(name string, info vfs.Info) bool {
			named, _ := path.Match(cmp.Or(tests["-name"], "*"), info.Name) // A bad pattern matches nothing.
			kind := strings.Replace(modeString(info.Mode)[:1], "-", "f", 1)
			if (named || tests["-name"] == "") && kind == cmp.Or(tests["-type"], kind) {
				p.Print(name + "\n")
			}
			return strings.Count(strings.TrimSuffix(name, "/"), "/")-strings.Count(strings.TrimSuffix(top, "/"), "/") < maxDepth
		}, nil)
	})
}
