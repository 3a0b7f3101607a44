package shell

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

var echoOption = regexp.MustCompile(`^-[neE]+$`)

func (sh *shell) echo(args []string) int {
	newline, escapes := "\n", sh.dialect == Dash
	for len(args) > 0 && (args[0] == "-n" || sh.dialect != Dash && echoOption.MatchString(args[0])) {
		if strings.Contains(args[0], "n") {
			newline = ""
		}
		if strings.ContainsAny(args[0], "eE") {
			escapes = strings.LastIndex(args[0], "e") > strings.LastIndex(args[0], "E")
		}
		args = args[1:]
	}
	line := strings.Join(args, " ")
	if !escapes {
		return sh.print(line + newline)
	}
	return sh.printf([]string{"%b" + newline, line})
}

func (sh *shell) printf(args []string) int {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return sh.fail(2, "printf: usage: printf format [arg ...]")
	}
	format, args := args[0], args[1:]
	if format == "-v" {
		return sh.refuse("printf -v")
	}
	for {
		out, used, err := expand.Format(nil, format, args)
		if err != nil {
			return sh.refuse("printf with the format " + format)
		}
		sh.p.Allocate(len(out))
		status := sh.print(out)
		sh.p.Free(len(out))
		if args = args[used:]; status != 0 || used == 0 || len(args) == 0 {
			return status
		}
	}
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
