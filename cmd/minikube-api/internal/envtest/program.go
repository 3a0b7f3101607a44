package envtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// flagSet is a program's flags. Suites pass others too, which must not stop them.
type flagSet struct {
	*pflag.FlagSet
	output io.Writer
}

func newFlagSet(program string, output io.Writer) flagSet {
	flags := pflag.NewFlagSet(program, pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.SetOutput(output)
	flags.Usage = func() {
		fmt.Fprintf(output, "This is minikube-api, standing in for %s. It warns of any flag but these, and ignores it:\n%s", program, flags.FlagUsages())
	}
	return flagSet{flags, output}
}

// parse reports whether the program should go on to run, which it does not after --help.
func (f flagSet) parse(args []string) (run bool, err error) {
	if err := f.Parse(args); errors.Is(err, pflag.ErrHelp) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	for _, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); strings.HasPrefix(name, "-") && f.Lookup(strings.TrimPrefix(name, "--")) == nil {
			f.ignore(name)
		}
	}
	return true, nil
}

// onlyAs defines a flag of which one value describes what this program does anyway.
func (f flagSet) onlyAs(name, value, meaning string) {
	f.Func(name, meaning, func(given string) error {
		if given != value {
			f.ignore("--" + name + "=" + given)
		}
		return nil
	})
	if value == "true" {
		f.Lookup(name).NoOptDefVal = value
	}
}

func (f flagSet) ignore(what string) {
	fmt.Fprintf(f.output, "warning: minikube-api's %s ignores %q\n", f.Name(), what)
}

// startedBy is noted as early as can be: once the parent is dead, there is no telling who it was.
var startedBy = os.Getppid()

// whileParentLives calls run with a context that also ends when this process is orphaned. envtest gives its
// programs a process group of their own, so a test that panics or is killed would leave them running for ever.
func whileParentLives(ctx context.Context, run func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- run(ctx) }()
	for tick := time.Tick(200 * time.Millisecond); ; {
		select {
		case err := <-done:
			return err
		case <-tick:
			if os.Getppid() != startedBy {
				cancel()
			}
		}
	}
}
