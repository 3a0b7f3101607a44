package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// optionNames has the letter of each option that set knows.
var optionNames = map[string]string{"errexit": "e", "nounset": "u", "xtrace": "x", "noglob": "f", "allexport": "a", "pipefail": ""}

// startOptions are for the command line alone. There are no profiles for a login shell to read.
var startOptions = map[string]string{"command": "c", "stdin": "s", "interactive": "i", "login": "l"}

// setOptions applies the options at the start of args, and returns the rest.
func (sh *shell) setOptions(args []string, atStart bool) (rest []string, ok bool) {
	known := maps.Clone(optionNames)
	if atStart {
		maps.Copy(known, startOptions)
	}
	for len(args) > 0 && (strings.HasPrefix(args[0], "-") || strings.HasPrefix(args[0], "+")) {
		word := args[0]
		if args = args[1:]; word == "--" || word == "-" {
			break
		}
		for letter := range strings.SplitSeq(strings.Replace(word[1:], "-login", "l", 1), "") {
			name := ""
			if letter == "o" && len(args) > 0 {
				name, args = args[0], args[1:]
			}
			for option := range known {
				if known[option] == letter {
					name = option
				}
			}
			if _, ok := known[name]; !ok {
				sh.refuse(strings.TrimSpace("the shell's option " + word + " " + name))
				return nil, false
			}
			sh.options[name] = word[0] == '-'
		}
	}
	return args, true
}

func (sh *shell) setBuiltin(args []string) int {
	if len(args) == 0 {
		return sh.listVariables("", expand.Variable.IsSet)
	}
	rest, ok := sh.setOptions(args, false)
	if !ok {
		return sh.status
	}
	if len(rest) > 0 || slices.Contains(args, "--") {
		sh.params = nil
		for _, param := range rest {
			sh.params = append(sh.params, strings.Clone(param))
		}
		size := sizeOf(sh.lookup("@"))
		sh.recount(sh.paramsSize, size)
		sh.paramsSize = size
	}
	return 0
}

func (sh *shell) optionLetters() (letters string) {
	for name, letter := range optionNames {
		if sh.options[name] {
			letters += letter
		}
	}
	return string(slices.Sorted(slices.Values([]rune(letters))))
}
