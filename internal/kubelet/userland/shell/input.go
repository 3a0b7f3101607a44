package shell

import (
	"errors"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// runInput reads commands from standard input, and runs each as soon as it is complete.
func (sh *shell) runInput() {
	if sh.interactive = sh.options["interactive"] || sh.p.Stdin().IsTerminal(); sh.interactive {
		sh.p.Handle(userland.SIGTERM, func() {})
		sh.catch(userland.SIGINT)
	}
	for text := ""; ; sh.jump = none {
		sh.prompt(text != "")
		line, err := sh.readLine()
		text += line
		switch {
		case errors.Is(err, userland.ErrInterrupted):
			text = ""
			sh.runTraps()
		case err == nil && !sh.isComplete(text):
		default:
			sh.evaluate(text, false)
			if text = ""; err != nil {
				return
			}
		}
	}
}

// readLine is interrupted only by a signal that has yet to be dealt with.
func (sh *shell) readLine() (line string, err error) {
	for {
		more, err := sh.p.Stdin().ReadLine()
		line += more
		if !errors.Is(err, userland.ErrInterrupted) || len(sh.pending) > 0 {
			return line, err
		}
	}
}

func (sh *shell) prompt(continued bool) {
	if !sh.interactive {
		return
	}
	user, dir, sign := sh.p.FS.User, sh.p.FS.Dir, "$ "
	if user.UID == 0 {
		sign = "# "
	}
	if home := sh.value("HOME"); len(home) > 1 && strings.HasPrefix(dir+"/", home+"/") {
		dir = "~" + dir[len(home):]
	}
	switch {
	case continued:
		sign = "> "
	case sh.variables["PS1"].IsSet():
		sign = sh.value("PS1")
	case sh.dialect == Ash:
		sign = dir + " " + sign
	case sh.dialect == Bash:
		name := "I have no name!"
		if account, ok := sh.p.Users().ByID(user.UID); ok {
			name = account.Name
		}
		sign = name + "@" + sh.p.Container().Hostname + ":" + dir + sign
	}
	sh.p.Eprintf("%s", sign)
}

func (sh *shell) read(names []string) int {
	raw := false
	for ; len(names) > 0 && strings.HasPrefix(names[0], "-"); names = names[1:] {
		switch {
		case names[0] == "-r":
			raw = true
		case names[0] == "-p" && len(names) > 1:
			if names = names[1:]; sh.p.Stdin().IsTerminal() {
				sh.p.Eprintf("%s", names[0])
			}
		default:
			return sh.refuse("read " + names[0])
		}
	}
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	line, err := sh.readLine()
	for err == nil && !raw && strings.HasSuffix(line, "\\\n") && len(line) <= maxVariable {
		var more string
		more, err = sh.readLine()
		line = strings.TrimSuffix(line, "\\\n") + more
	}
	if len(line) > maxVariable {
		sh.p.RunOutOfMemory()
	}
	values := expanded(sh, func(config *expand.Config, line string) ([]string, error) {
		return expand.ReadFields(config, line, len(names), raw), nil
	}, strings.TrimSuffix(line, "\n"))
	for i, value := range values {
		if !syntax.ValidName(names[i]) {
			return sh.fail(2, "read: %s: bad variable name", names[i])
		}
		sh.set(names[i], value)
	}
	return statusOf(err == nil)
}
