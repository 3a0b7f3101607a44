// Differential sends the same generated requests to minikube-api and to Kubernetes, and reports where they differ.
//
//	KUBEBUILDER_ASSETS=DIR go run ./internal/testing/differential MODE [-seed N] [-n N] [-for DURATION] [-kind PATTERN]
//	go run ./internal/testing/differential objects -replay FILE
//
// DIR must hold the real programs. They dial what their objects name, so the tester moves itself into a network
// namespace that has only loopback. It exits with 1 if a difference has a cause that known.go does not list.
// docs/differential.md has the method and the figures.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
	"time"
)

// A mode makes up trials, runs each on both sides, and adds it to the report.
type mode struct {
	run    func(context.Context, options, *report) error
	trials int // how many, if -n does not say
}

var modes = map[string]mode{
	"objects":     {compareObjects, 10000},
	"sequences":   {compareSequences, 10000},
	"controllers": {compareControllers, 300},
}

type options struct {
	seed           uint64
	trials         int
	deadline       time.Time      // zero if there is none
	kinds          *regexp.Regexp // matches the kinds to try
	record, replay string
	terse          bool
}

// late reports whether the time is used up, so that no further trial should start.
func (o options) late() bool { return !o.deadline.IsZero() && time.Now().After(o.deadline) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "differential:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	if len(args) == 0 || modes[args[0]].run == nil {
		return fmt.Errorf("the first argument is one of %v", slices.Sorted(maps.Keys(modes)))
	}
	mode, flags := modes[args[0]], flag.NewFlagSet(args[0], flag.ExitOnError)
	var o options
	flags.Uint64Var(&o.seed, "seed", 1, "the same seed makes the same trials")
	flags.IntVar(&o.trials, "n", mode.trials, "how many trials to make")
	flags.StringVar(&o.record, "record", "", "keep the requests and Kubernetes' answers in this `file` (objects and sequences)")
	flags.BoolVar(&o.terse, "terse", false, "leave the messages out of the recording")
	flags.StringVar(&o.replay, "replay", "", "take the requests and Kubernetes' answers from this `file` (objects and sequences)")
	limit := flags.Duration("for", 0, "start no trial after this long")
	kinds := flags.String("kind", ".*", "try only the kinds whose whole name matches this `pattern`")
	examples := flags.Int("examples", 1, "how many examples to show of each cause")
	known := flags.Bool("known", false, "show examples of the known causes too")
	_ = flags.Parse(args[1:]) // exits on an error

	var err error
	if o.kinds, err = regexp.Compile("^(" + *kinds + ")$"); err != nil {
		return fmt.Errorf("-kind: %w", err)
	}
	if o.replay == "" {
		if err := isolate(); err != nil {
			return err
		}
	}
	if *limit > 0 {
		o.deadline = time.Now().Add(*limit)
	}
	report := newReport(*examples)
	err = mode.run(ctx, o, report)
	report.print(os.Stdout, *known)
	return errors.Join(err, report.verdict())
}
