package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/exploration"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson"
	"github.com/minikubeapi/minikube-api/internal/explore"
)

func init() { register(groupTest, newExploreCommand) }

// The exit statuses of explore, other than 0.
const (
	foundSomething = exitStatus(1)
	couldNotRun    = exitStatus(2)
)

type exploreCommand struct {
	exploration.Exploration
	format, junit string
	dashboard     bool
	untilEOF      bool
}

func newExploreCommand() *cobra.Command {
	var e exploreCommand
	command := &cobra.Command{
		Use:   "explore WORKLOAD.md [flags] -- CONTROLLER [ARGUMENT...]",
		Short: "Find the bugs in a controller, by trying a fault at each of its writes",
		Long: `Explore runs a controller through a workload a few times, to learn what it does. Then it tries one
fault at a time, each in a fresh cluster, and reports those after which the controller ends up wrong.

The workload is a lesson, and each console fence is one step. The controller is any program that reads
KUBECONFIG. The exit status is 0 if nothing is found, 1 for findings, and 2 if it could not run.`,
		Example: `  minikube-api explore workload.md --load config/crd/bases -- ./bin/manager
  minikube-api explore workload.md --faults crash,lag --budget 2m --junit explore.xml -- python3 operator.py
  minikube-api explore workload.md --replay crash:1:secrets:1:create:default/tls --dashboard -- ./controller.sh`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if e.untilEOF {
				endWithInput(cmd)
			}
			err := errors.Join(e.run(cmd, args), e.Close())
			if err == nil || errors.Is(err, foundSomething) {
				return err
			}
			complain(err)
			return couldNotRun
		},
	}
	command.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		complain(cmd.Root().FlagErrorFunc()(cmd, err))
		return couldNotRun
	})
	flags := command.Flags()
	flags.BoolVar(&e.untilEOF, "until-eof", false, "stop when standard input closes, as a pipe does when the program that holds it dies")
	flags.StringArrayVar(&e.Load, "load", nil, "apply the CRDs and other manifests at `PATH` before the controller starts; may be repeated")
	flags.StringSliceVar(&e.Faults, "faults", nil, "the faults to try, as `NAMES` with commas (default "+strings.Join(explore.Faults, ",")+")")
	flags.StringVar(&e.Replay, "replay", "", "try only the plan with this `TOKEN`, from a report")
	flags.BoolVar(&e.dashboard, "dashboard", false, "with --replay, show its cluster in a browser, and keep it until Ctrl-C")
	flags.StringArrayVar(&e.Rules, "invariant", nil, "a `CEL` expression about the list \"objects\" that must hold at every revision; may be repeated")
	flags.StringArrayVar(&e.Expected, "expect", nil, "a difference that is no finding, as `KIND[/NAME][:FIELD]`; may be repeated")
	flags.DurationVar(&e.Budget, "budget", 0, "try no more plans after this long (default no limit)")
	flags.DurationVar(&e.Patience, "patience", explore.DefaultPatience, "how long the controller may be silent in a wrong state; longer than its timers")
	flags.IntVar(&e.Parallel, "parallel", 0, "make at most `N` runs at once (default 4 for each processor, up to 16)")
	flags.StringVar(&e.junit, "junit", "", "also write the results to `FILE` as JUnit XML")
	flags.StringVarP(&e.format, "output", "o", "text", "the `FORMAT` to print: text or json")
	e.Cluster.AddFlags(flags)
	for name, usage := range map[string][2]string{"members": {"3)", "1)"}, "lease-duration": {"6s)", "1m)"}, "node-grace-period": {"4s, more past 25 nodes)", "1m)"}} {
		flag := flags.Lookup(name)
		flag.Usage = strings.TrimSuffix(flag.Usage, usage[0]) + usage[1] // These have other defaults here.
	}
	return command
}

func (e *exploreCommand) parse(cmd *cobra.Command, args []string) (err error) {
	switch {
	case cmd.ArgsLenAtDash() != 1 || len(args) < 2:
		return errors.New("name a workload and a controller, as in: minikube-api explore workload.md -- ./controller")
	case e.format != "text" && e.format != "json":
		return fmt.Errorf("the output is text or json, not %q", e.format)
	case e.dashboard && e.Replay == "":
		return errors.New("--dashboard shows one run, so it needs --replay")
	}
	e.Controller = args[1:]
	if e.Workload, err = lesson.Read(args[0]); err != nil {
		return err
	}
	return e.Workload.Configure(cmd.Flags())
}

func (e *exploreCommand) run(cmd *cobra.Command, args []string) error {
	if err := e.parse(cmd, args); err != nil {
		return err
	}
	progress := &exploration.Progress{Out: os.Stderr}
	if e.Progress = progress.Say; e.dashboard {
		e.Show = func(h *host.Host) { progress.Say(h.Invitation(), true) }
	}
	report, err := e.Run(cmd.Context())
	if progress.Clear(); err != nil {
		return err
	}
	if err := e.write(cmd, report); err != nil {
		return err
	}
	if e.dashboard {
		progress.Say("The cluster stays as the run left it. Ctrl-C stops it.", true)
		<-cmd.Context().Done()
	}
	if len(report.Findings) > 0 {
		return foundSomething
	}
	return nil
}

func (e *exploreCommand) write(cmd *cobra.Command, report *explore.Report) error {
	if e.format == "json" {
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(report); err != nil {
			return err
		}
	} else {
		exploration.Print(cmd.OutOrStdout(), report)
	}
	if e.junit == "" {
		return nil
	}
	return exploration.WriteJUnit(e.junit, report)
}
