package programs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

func hostname(p *userland.Process) int {
	line, c := flags.Parse(p, "f|fqdn s|short d|domain i|ip-address I"), p.Container()
	name := c.Hostname
	switch short, _, _ := strings.Cut(name, "."); {
	case len(line.Args) > 0:
		return p.Fail(1, "sethostname: %v", vfs.ErrNotPermitted)
	case line.Has("ip-address") || line.Has("I"):
		name = c.Address
	case line.Has("domain"):
		name = c.Subdomain
	case line.Has("short"):
		name = short
	case line.Has("fqdn") && c.Subdomain != "":
		name += "." + c.Subdomain
	}
	p.Print(name + "\n")
	return 0
}

func uname(p *userland.Process) int {
	line := flags.Parse(p, "a s n r m")
	var facts []string
	for _, fact := range [][2]string{{"s", "Linux"}, {"n", p.Container().Hostname}, {"r", "simulated"}, {"m", "x86_64"}} {
		if line.Has(fact[0]) || line.Has("a") {
			facts = append(facts, fact[1])
		}
	}
	p.Print(cmp.Or(strings.Join(facts, " "), "Linux") + "\n")
	return 0
}

func mount(p *userland.Process) int {
	if len(p.Args) > 1 {
		p.Refuse("with arguments")
	}
	c := p.Container()
	for _, m := range slices.Concat([]vfs.Mount{{Path: "/", ReadOnly: c.ReadOnlyRoot}}, c.Mounts) {
		access := "rw"
		if m.ReadOnly {
			access = "ro"
		}
		p.Printf("none on %s type simulated (%s)\n", m.Path, access)
	}
	return 0
}

func whoami(p *userland.Process) int {
	account, ok := p.Users().ByID(p.FS.User.UID)
	if !ok {
		return p.Fail(1, worded(p, "unknown uid %d", "cannot find name for user ID %d"), p.FS.User.UID)
	}
	p.Print(account.Name + "\n")
	return 0
}

func id(p *userland.Process) int {
	line, user := flags.Parse(p, "u g G n"), p.FS.User
	if len(line.Args) > 0 {
		p.Refuse("with a user's name")
	}
	isBrief := line.Has("u") || line.Has("g") || line.Has("G")
	show := func(accounts userland.Accounts, separator string, ids ...int64) string {
		var shown []string
		for _, n := range ids {
			text := strconv.FormatInt(n, 10)
			if account, ok := accounts.ByID(n); ok && !isBrief {
				text += "(" + account.Name + ")"
			} else if line.Has("n") {
				text = accounts.Name(n)
			}
			shown = append(shown, text)
		}
		return strings.Join(shown, separator)
	}
	others := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(user.Groups))), func(g int64) bool { return g == user.GID })
	all := slices.Insert(others, 0, user.GID)
	uid, gid := show(p.Users(), "", user.UID), show(p.Groups(), "", user.GID)
	switch {
	case line.Has("u"):
		p.Print(uid + "\n")
	case line.Has("g"):
		p.Print(gid + "\n")
	case line.Has("G"):
		p.Print(show(p.Groups(), " ", all...) + "\n")
	default:
		p.Printf("uid=%s gid=%s groups=%s\n", uid, gid, show(p.Groups(), ",", all...))
	}
	return 0
}

func printenv(p *userland.Process) int {
	names := flags.Parse(p, "").Args
	if len(names) == 0 {
		return printEnvironment(p)
	}
	return forEach(p, names, func(name string) int {
		if !slices.ContainsFunc(p.Env, hasName(name)) {
			return 1
		}
		p.Print(p.Getenv(name) + "\n")
		return 0
	})
}

func hasName(name string) func(string) bool {
	return func(pair string) bool { return strings.HasPrefix(pair, name+"=") }
}

func printEnvironment(p *userland.Process) int {
	for _, pair := range p.Env {
		p.Print(pair + "\n")
	}
	return 0
}

func env(p *userland.Process) int {
	line := flags.Parse(p, "+i u=")
	if line.Has("i") {
		p.Env = nil
	}
	for _, name := range line.All("u") {
		p.Work(1)
		p.Env = slices.DeleteFunc(slices.Clone(p.Env), hasName(name))
	}
	pairs := 0
	for pairs < len(line.Args) && strings.Contains(line.Args[pairs], "=") {
		pairs++
	}
	if p.Env = userland.SetEnv(p.Env, line.Args[:pairs]...); pairs == len(line.Args) {
		return printEnvironment(p)
	}
	return execute(p, line.Args[pairs:])
}

func clearScreen(p *userland.Process) int {
	p.Print("\x1b[H\x1b[J")
	return 0
}
