package shell

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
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
	line := strings.Join(args, " ") + newline
	if escapes {
		line = sh.unescape(line, echoEscape)
	}
	return sh.print(line)
}

// An octal escape may start with an extra 0 for echo, and not in a format.
var (
	echoEscape   = regexp.MustCompile(`(?s)\\(0?[0-7]{1,3}|x[[:xdigit:]]{1,2}|[abefnrtv\\]|c.*)`)
	formatEscape = regexp.MustCompile(`\\([0-7]{1,3}|x[[:xdigit:]]{1,2}|[abefnrtv\\"])`)
	conversion   = regexp.MustCompile(`%[-+ #0]*\d{0,4}(\.\d{0,4})?.?`)
)

func (sh *shell) unescape(text string, escape *regexp.Regexp) string {
	return escape.ReplaceAllStringFunc(text, func(found string) string {
		sh.p.Work(0)
		digits, base := found[1:], 8
		switch i := strings.IndexByte(`abefnrtv\"`, found[1]); {
		case i >= 0:
			return "\a\b\x1b\f\n\r\t\v\\\""[i : i+1]
		case found[1] == 'c': // It drops the rest.
			return ""
		case found[1] == 'x':
			digits, base = found[2:], 16
		}
		code, _ := strconv.ParseUint(digits, base, 16) // The pattern has checked them.
		return string([]byte{byte(code)})
	})
}

// printf uses its format as often as the arguments need.
func (sh *shell) printf(args []string) int {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return sh.fail(2, "printf: usage: printf format [arg ...]")
	}
	if args[0] == "-v" {
		return sh.refuse("printf -v")
	}
	f := formatter{sh: sh, args: args[1:]}
	for {
		left := len(f.args)
		if f.apply(args[0]); f.broken || len(f.args) == 0 || len(f.args) == left {
			return f.status
		}
	}
}

type formatter struct {
	sh     *shell
	args   []string
	status int
	broken bool
}

func (f *formatter) apply(format string) {
	const chunk = 4096
	var out string
	for format != "" && !f.broken {
		at := conversion.FindStringIndex(format)
		if at == nil {
			at = []int{len(format), len(format)}
		}
		out += f.sh.unescape(format[:at[0]], formatEscape) + f.convert(format[at[0]:at[1]])
		if format = format[at[1]:]; !f.broken && (format == "" || len(out) > chunk) {
			if f.sh.print(out) != 0 {
				f.status, f.broken = 1, true
			}
			out = ""
		}
	}
}

func (f *formatter) convert(spec string) string {
	if f.sh.p.Work(1); spec == "" || spec == "%%" {
		return spec[:len(spec)/2]
	}
	arg := ""
	if len(f.args) > 0 {
		arg, f.args = f.args[0], f.args[1:]
	}
	var value any
	var err error
	prefix, verb := spec[:len(spec)-1], spec[len(spec)-1:]
	switch verb {
	case "s":
		value = arg
	case "b":
		value, verb = f.sh.unescape(arg, echoEscape), "s"
	case "c":
		value, verb = arg[:min(1, len(arg))], "s"
	case "d", "i", "u":
		value, err = strconv.ParseInt(cmp.Or(strings.TrimSpace(arg), "0"), 0, 64)
		verb = "d"
	case "o", "x", "X":
		value, err = strconv.ParseUint(cmp.Or(arg, "0"), 0, 64)
	case "f", "e":
		value, err = strconv.ParseFloat(cmp.Or(arg, "0"), 64)
	default:
		f.status, f.broken = f.sh.refuse("printf "+spec), true
		return ""
	}
	if err != nil {
		f.status = f.sh.fail(1, "invalid number '%s'", arg)
	}
	return fmt.Sprintf(prefix+verb, value)
}
