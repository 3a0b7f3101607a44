package programs

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/regex"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// execute replaces the program with a command, or returns the status of its failure.
func execute(p *userland.Process, args []string) int {
	err := p.Exec(args)
	if errors.Is(err, userland.ErrNotFound) || errors.Is(err, vfs.ErrNotExist) {
		cannot(p, "execute", args[0], vfs.ErrNotExist)
		return 127
	}
	cannot(p, "execute", args[0], err)
	return 126
}

// spawn starts a command as a child.
func spawn(p *userland.Process, args []string) *userland.Process {
	child, err := p.Fork(func(child *userland.Process) int { return execute(child, args) })
	if err != nil {
		p.Fatal(1, "can't fork: %v", err)
	}
	return child
}

// wait is for a process with no handlers, which nothing interrupts.
func wait(p, child *userland.Process) int {
	status, _ := p.Wait(child)
	return status
}

func nohup(p *userland.Process) int {
	p.Handle(userland.SIGHUP, nil)
	return execute(p, flags.Parse(p, "+").Need(1).Args)
}

func timeout(p *userland.Process) int {
	line := flags.Parse(p, "+s|signal=").Need(2)
	signal, ok := userland.ParseSignal(line.String("signal", "TERM"))
	if !ok {
		return p.Fail(125, "unknown signal '%s'", line.String("signal", ""))
	}
	limit := cmp.Or(flags.Duration(p, line.Args[0]), flags.Forever)
	child := spawn(p, line.Args[1:])
	p.After(limit, p.Interrupt)
	if status, err := p.Wait(child); err == nil {
		return status
	}
	_ = p.Send(child.PID(), signal) // It may just have ended.
	if status := wait(p, child); p.Container().Image.Busybox {
		return status
	}
	return 124
}

func xargs(p *userland.Process) (status int) {
	line := flags.Parse(p, "+n= I= r")
	command := line.Args
	if len(command) == 0 {
		command = []string{"echo"}
	}
	input, _ := p.ReadAll(p.Stdin()) // What cannot be read gives no arguments.
	if strings.ContainsAny(input, `"'\`) {
		p.Refuse("with quotes in its input")
	}
	p.Allocate(16 * len(input))
	run := func(args []string) {
		if code := wait(p, spawn(p, args)); code >= userland.StatusNotSimulated {
			p.Quit(code)
		} else if code != 0 {
			status = 123
		}
	}
	words := strings.Fields(input)
	switch mark := line.String("I", ""); {
	case mark != "":
		for item := range strings.FieldsFuncSeq(input, func(r rune) bool { return r == '\n' }) {
			var args []string
			for _, arg := range command {
				p.Allocate(strings.Count(arg, mark) * len(item))
				args = append(args, strings.ReplaceAll(arg, mark, strings.TrimSpace(item)))
			}
			run(args)
		}
	case len(words) == 0 && !line.Has("r"):
		run(command)
	default:
		for batch := range slices.Chunk(words, max(1, line.Int("n", 4096))) {
			run(slices.Concat(command, batch))
		}
	}
	return status
}

// ps has BusyBox's columns, and lists every process whatever it is asked, as BusyBox does.
func ps(p *userland.Process) int {
	for _, arg := range p.Args[1:] {
		if strings.Trim(arg, "-aAefuwx") != "" {
			p.Refuse(arg)
		}
	}
	users := p.Users()
	p.Print("PID   USER     TIME  COMMAND\n")
	for _, other := range p.Processes() {
		command := strings.ReplaceAll(strings.Join(other.Args, " "), "\n", " ")
		p.Printf("%5d %-8s  0:00 %s\n", other.PID(), users.Name(other.FS.User.UID), command)
	}
	return 0
}

func pidof(p *userland.Process) int {
	names := flags.Parse(p, "").Args
	var pids []string
	for _, other := range slices.Backward(p.Processes()) {
		if slices.Contains(names, other.Name()) {
			pids = append(pids, strconv.Itoa(other.PID()))
		}
	}
	if len(pids) == 0 {
		return 1
	}
	p.Print(strings.Join(pids, " ") + "\n")
	return 0
}

// killall takes a name, and pkill a pattern.
func killall(p *userland.Process) int {
	args, signal, ok := p.Args[1:], userland.SIGTERM, true
	if len(args) > 0 && strings.HasPrefix(args[0], "-") {
		signal, ok = userland.ParseSignal(args[0][1:])
		args = args[1:]
	}
	if !ok || signal.Stops() || len(args) != 1 {
		p.Refuse(strings.Join(p.Args[1:], " "))
	}
	expr := args[0]
	if p.Name() == "killall" {
		expr = "^" + regexp.QuoteMeta(expr) + "$"
	}
	re, err := regex.Compile(p, expr)
	if err != nil {
		return p.Fail(2, "bad regex: %v", err)
	}
	status := 1
	for _, other := range p.Processes() {
		if other != p && re.Match(other.Name()) && p.Send(other.PID(), signal) == nil {
			status = 0
		}
	}
	if status != 0 && p.Name() == "killall" {
		p.Fail(status, "%s: no process killed", args[0])
	}
	return status
}
