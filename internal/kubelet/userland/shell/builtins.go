package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// builtin returns the builtin of a name, or nil.
func (sh *shell) builtin(name string) func(args []string) int {
	switch name {
	case ":", "true", "false":
		return func([]string) int { return statusOf(name != "false") }
	case "echo":
		return sh.echo
	case "printf":
		return sh.printf
	case "read":
		return sh.read
	case "test":
		return sh.test
	case "[":
		return sh.bracket
	case "cd":
		return sh.cd
	case "pwd":
		return sh.pwd
	case "umask":
		return sh.umask
	case "export":
		return sh.declare(name, exported)
	case "readonly":
		return sh.declare(name, readOnly)
	case "local":
		return sh.declare(name, nil)
	case "unset":
		return sh.unset
	case "set":
		return sh.setBuiltin
	case "shift":
		return sh.shift
	case "exit", "return", "break", "continue":
		return func(args []string) int { return sh.leave(name, args) }
	case "eval":
		return sh.eval
	case ".":
		return sh.source
	case "exec":
		return sh.exec
	case "command":
		return sh.commandBuiltin
	case "type":
		return func(args []string) int { return sh.describe(args, true) }
	case "trap":
		return sh.trap
	case "wait":
		return sh.waitBuiltin
	case "kill":
		return sh.kill
	}
	return sh.rareBuiltin(name)
}

var (
	missingBuiltins     = strings.Fields("alias bg fg getopts hash jobs times ulimit unalias")
	missingBashBuiltins = strings.Fields("bind builtin caller compgen complete dirs disown enable fc help history let logout mapfile popd pushd readarray shopt suspend")
)

func (sh *shell) rareBuiltin(name string) func([]string) int {
	switch {
	case name == "source" && sh.dialect != Dash:
		return sh.source
	case (name == "declare" || name == "typeset") && sh.dialect == Bash:
		return sh.declare(name, nil)
	case slices.Contains(missingBuiltins, name) || sh.dialect == Bash && slices.Contains(missingBashBuiltins, name):
		return func([]string) int { return sh.refuse("the shell's " + name) }
	}
	return nil
}

// count reads a builtin's optional number.
func (sh *shell) count(args []string, otherwise int) int {
	if len(args) == 0 {
		return otherwise
	}
	n, err := strconv.Atoi(args[0])
	if err != nil {
		return sh.abandon(sh.fail(2, "Illegal number: %s", args[0]))
	}
	return n
}

func (sh *shell) leave(builtin string, args []string) int {
	switch {
	case builtin == "exit":
		sh.exit(sh.count(args, *cmp.Or(sh.exiting, &sh.status)))
	case builtin == "return":
		sh.jump = returning
		return sh.count(args, sh.status) & 0xff
	case sh.loops > 0:
		if sh.jump = breaking; builtin == "continue" {
			sh.jump = continuing
		}
		sh.levels = min(max(sh.count(args, 1), 1), sh.loops)
	}
	return 0
}

func (sh *shell) shift(args []string) int {
	n := sh.count(args, 1)
	if n < 0 || n > len(sh.params) {
		if sh.dialect == Dash {
			return sh.fatal("shift: can't shift that many")
		}
		return 1
	}
	sh.params = sh.params[n:]
	return 0
}

func (sh *shell) eval(args []string) int {
	script := strings.Join(args, " ")
	if strings.TrimSpace(script) == "" {
		return 0
	}
	sh.evaluate(script, false)
	return sh.status
}

func (sh *shell) source(args []string) int {
	if len(args) == 0 {
		return sh.fail(2, ".: filename argument required")
	}
	script, err := sh.p.ReadFile(args[0])
	defer sh.p.Free(len(script))
	switch {
	case err != nil && sh.dialect == Bash:
		return sh.fail(1, "%s: %v", args[0], err)
	case err != nil:
		return sh.fatal(".: can't open '%s': %v", args[0], err)
	}
	params := sh.params
	if len(args) > 1 {
		sh.params = args[1:]
	}
	status := sh.eval([]string{script})
	if len(args) > 1 {
		sh.params = params
	}
	if sh.jump == returning {
		sh.jump = none
	}
	return status
}

func (sh *shell) commandBuiltin(args []string) int {
	for len(args) > 0 && args[0] == "command" { // Not by recursion: there may be very many.
		args = args[1:]
	}
	switch {
	case len(args) == 0:
		return 0
	case args[0] == "-v" || args[0] == "-V":
		return sh.describe(args[1:], args[0] == "-V")
	case strings.HasPrefix(args[0], "-"):
		return sh.refuse("command " + args[0])
	}
	return sh.execute(args, false)
}

// describe is type, or command -v if it is not verbose.
func (sh *shell) describe(names []string, verbose bool) (status int) {
	for _, name := range names {
		file, err := sh.p.LookPath(name, sh.value("PATH"))
		kind := file
		switch {
		case strings.HasPrefix(name, "-"):
			return sh.refuse("type " + name)
		case sh.functions[name] != nil:
			file, kind = name, "a function"
		case sh.builtin(name) != nil:
			file, kind = name, "a shell builtin"
		case err != nil:
			if status = 127; sh.dialect == Bash {
				status = 1
			}
			if verbose {
				sh.p.Eprintf("%s: not found\n", name)
			}
			continue
		}
		if verbose {
			file = name + " is " + kind
		}
		status = cmp.Or(status, sh.print(file+"\n"))
	}
	return status
}
