package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson"
)

func init() { register(groupLearn, newRunCommand) }

func newRunCommand() *cobra.Command {
	runner := lesson.Runner{Host: host.Start}
	var junit string
	var atOnce int
	command := &cobra.Command{
		Use:   "run LESSON|FILE...",
		Short: "Take a lesson, on a cluster of its own",
		Long: `Run shows a lesson, runs its commands on a cluster of its own, and checks what they print.
Of several lessons it shows only the results.

A lesson runs shell commands with your rights. Read a file that someone sends you before you run it.`,
		Example: `  minikube-api run quorum-loss
  minikube-api run quorum-loss --step --from 4
  minikube-api run mine.md --update
  minikube-api run course/*.md --parallel 4 --junit results.xml`,
		RunE: func(cmd *cobra.Command, names []string) error {
			if runner.Dashboard {
				// Left to itself, a lesson is over before the page has opened.
				runner.Step = runner.Step || !cmd.Flags().Changed("step") && runner.Pace == 0
			}
			switch {
			case len(names) == 0:
				return errors.New(`name a lesson or a file; "minikube-api lessons" lists the lessons`)
			case runner.Dashboard && len(names) > 1:
				return errors.New("--dashboard takes one lesson")
			case (runner.Step || runner.Keep) && len(names) > 1:
				return errors.New("--step and --keep take one lesson")
			case atOnce < 1:
				return errors.New("--parallel must be 1 or more")
			case cmd.Flags().Changed("from") && runner.From < 1:
				return errors.New("--from must be 1 or more")
			case runner.Step && runner.Pace != 0:
				return errors.New("--step waits for you, and --pace for the clock; choose one")
			}
			runner.In, runner.Out = cmd.InOrStdin(), cmd.OutOrStdout()
			return reportLessons(runner.RunAll(cmd.Context(), names, atOnce), junit)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&runner.Step, "step", false, "pause before each command, take commands of your own, and stay at the end")
	flags.IntVar(&runner.From, "from", 0, "start at step `N`, after running those before it unseen")
	flags.DurationVar(&runner.Pace, "pace", 0, "wait this long before each command, as a reader would")
	flags.BoolVar(&runner.Keep, "keep", false, "leave the cluster up afterwards")
	flags.BoolVar(&runner.Dashboard, "dashboard", false, "print the address of a dashboard that follows the lesson; implies --step")
	flags.BoolVar(&runner.Update, "update", false, "rewrite the file with what its commands print")
	flags.StringVar(&junit, "junit", "", "also write the results to `FILE` as JUnit XML")
	flags.IntVar(&atOnce, "parallel", 1, "run `N` lessons at once")
	return command
}

func reportLessons(results []lesson.Result, junit string) error {
	if junit != "" {
		if err := lesson.WriteJUnit(junit, "lessons", results); err != nil {
			return err
		}
	}
	if lesson.Failures(results) > 0 {
		return exitStatus(1)
	}
	return nil
}
