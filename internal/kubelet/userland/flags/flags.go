// Package flags reads the command lines of simulated programs. A program lists the flags that it
// simulates, and any other ends it with a message that says so: none is silently ignored.
package flags

import (
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// A Line is a command line that has been read. A flag is asked for by the last of its names.
type Line struct {
	Args []string // the operands

	process *userland.Process
	values  map[string][]string
}

// Parse reads the process's arguments. The spec is a list such as "v q|quiet O|output=", in which = marks
// a flag that takes a value. If it starts with +, flags end at the first operand.
func Parse(p *userland.Process, spec string) Line { return ParseArgs(p, spec, p.Args[1:]) }

// ParseArgs is Parse for given arguments.
func ParseArgs(p *userland.Process, spec string, args []string) Line {
	set := pflag.NewFlagSet(p.Name(), pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	spec, ordered := strings.CutPrefix(spec, "+")
	set.SetInterspersed(!ordered)
	for _, flag := range strings.Fields(spec) {
		flag, takesValue := strings.CutSuffix(flag, "=")
		short, name, _ := strings.Cut(flag, "|")
		if name == "" {
			name = short
		}
		if len(short) > 1 {
			short = ""
		}
		if set.StringP(name, short, "", ""); !takesValue {
			set.Lookup(name).NoOptDefVal = "true"
		}
	}
	line := Line{process: p, values: map[string][]string{}}
	err := set.ParseAll(args, func(flag *pflag.Flag, value string) error {
		line.values[flag.Name] = append(line.values[flag.Name], value)
		return nil
	})
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		dashes := "--"
		if unknown.GetSpecifiedShortnames() != "" {
			dashes = "-"
		}
		p.Refuse(dashes + unknown.GetSpecifiedName())
	} else if errors.Is(err, pflag.ErrHelp) {
		p.Refuse("-h or --help")
	} else if err != nil {
		p.Fatal(1, "%v", err)
	}
	line.Args = set.Args()
	return line
}

// ParseGo is ParseArgs for a program written in Go, whose long flags may have one dash.
func ParseGo(p *userland.Process, spec string, args []string) Line {
	var long []string
	for _, arg := range args {
		if len(arg) > 1 && arg[0] == '-' && arg[1] != '-' {
			arg = "-" + arg
		}
		long = append(long, arg)
	}
	return ParseArgs(p, spec, long)
}

// Has reports whether a flag was given.
func (l Line) Has(name string) bool { return len(l.values[name]) > 0 }

// All returns every value that a flag was given.
func (l Line) All(name string) []string { return l.values[name] }

// String returns a flag's last value.
func (l Line) String(name, otherwise string) string {
	if values := l.values[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return otherwise
}

// Int returns a flag's last value as a number.
func (l Line) Int(name string, otherwise int) int {
	return Int(l.process, l.String(name, strconv.Itoa(otherwise)))
}

// Duration returns a flag's last value as a time. As for most programs, 0 means the default.
func (l Line) Duration(name string, otherwise time.Duration) time.Duration {
	if d := Duration(l.process, l.String(name, "0")); d > 0 {
		return d
	}
	return otherwise
}

// Need ends the process unless there are so many operands.
func (l Line) Need(operands int) Line {
	if len(l.Args) < operands {
		l.process.Fatal(1, "missing operand")
	}
	return l
}

// Int reads a number, or ends the process.
func Int(p *userland.Process, text string) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		p.Fatal(1, "invalid number '%s'", text)
	}
	return n
}

// Forever is the longest Duration.
const Forever = 100 * 365 * 24 * time.Hour

// Duration reads a time such as 0.5, 10m or infinity, or ends the process.
func Duration(p *userland.Process, text string) time.Duration {
	units := map[string]time.Duration{"": time.Second, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}
	digits := strings.TrimRight(text, "smhd")
	n, err := strconv.ParseFloat(digits, 64)
	unit, ok := units[text[len(digits):]]
	if err != nil || !ok || n < 0 || math.IsNaN(n) {
		p.Fatal(1, "invalid number '%s'", text)
	}
	return time.Duration(min(n*float64(unit), float64(Forever)))
}

// Bytes reads a size such as 512, 4k or 150M, or ends the process.
func Bytes(p *userland.Process, text string) int64 {
	digits := strings.TrimRight(text, "kKmMgG")
	n, err := strconv.ParseUint(digits, 10, 32)
	shift, ok := map[string]int{"": 0, "k": 10, "m": 20, "g": 30}[strings.ToLower(text[len(digits):])]
	if err != nil || !ok {
		p.Refuse("with the size " + text)
	}
	return int64(n) << shift
}
