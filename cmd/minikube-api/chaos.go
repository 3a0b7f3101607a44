package main

import (
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/chaos"
)

func init() { register(groupBreak, newChaosCommand) }

func newChaosCommand() *cobra.Command {
	var trial trial
	var schedule string
	options, config := &trial.options, &trial.config
	command := &cobra.Command{
		Use:   "chaos",
		Short: "Break a cluster under load, and check that nothing was lost",
		Long: `Break a cluster of its own under load, heal it, and check the history of what its clients were told.
The exit status is 1 if a check finds a violation. Ctrl-C ends the faults early, and goes on to the checks.

With --dashboard the faults wait for the page's Start button, and the cluster stays after the verdict. The page or the
commands below pace such a run, and one of "minikube-api demo".`,
		Example: `  minikube-api chaos
  minikube-api chaos --members 5 --isolation process --faults 100 --election-timeout 300ms
  minikube-api chaos --stale-reads       # must fail
  minikube-api chaos --schedule schedule.txt`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if cmd.Flags().Changed("faults") && !cmd.Flags().Changed("duration") {
				config.Duration = 0
			}
			if cmd.Flags().Changed("schedule") {
				if config.Schedule, err = chaos.ReadSchedule(schedule); err != nil {
					return err
				}
			}
			if config.StaleReads {
				options.APIServers = max(options.APIServers, 2)
			}
			return trial.run(cmd)
		},
	}
	flags := command.Flags()
	flags.DurationVar(&config.Duration, "duration", 30*time.Second, "how long to go on, unless only --faults is given")
	flags.IntVar(&config.Faults, "faults", 0, "stop after `N` faults")
	flags.StringVar(&schedule, "schedule", "", "play the steps in `FILE`, in place of seeded ones")
	flags.StringVar(&config.Dir, "out", "", "save the schedule, and the picture of a violation, in `DIR` (default a temporary one)")
	flags.IntVar(&config.Clients, "clients", 5, "`N` clients at once")
	flags.IntVar(&config.Rate, "rate", 100, "at most about `N` requests a second, of all clients together")
	flags.BoolVar(&config.StaleReads, "stale-reads", false, "read from a frozen API server's cache, to see the checker fail")
	flags.BoolVar(&trial.onStage, "dashboard", false, "show the run on the dashboard, which starts, pauses and slows it")
	trial.addFlags(command)
	command.MarkFlagsMutuallyExclusive("schedule", "faults")
	command.MarkFlagsMutuallyExclusive("schedule", "duration")
	command.AddCommand(
		newPaceCommand("start", "Let the faults of a run on the dashboard begin, or go on", chaos.Striking),
		newPaceCommand("pause", "Hold that run before its next step; its clients keep writing", chaos.Paused),
		newSlowCommand(),
		newPaceCommand("finish", "End that run's faults, heal the cluster and give the verdict", chaos.Checking))
	return command
}

func newPaceCommand(verb, short, phase string) *cobra.Command {
	return &cobra.Command{
		Use: verb, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := call[any](cmd, "chaos/pace", chaos.Pace{Phase: phase})
			return err
		},
	}
}

func newSlowCommand() *cobra.Command {
	return &cobra.Command{
		Use: "slow N", Short: "Make each wait of that run N times as long", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			times, err := strconv.Atoi(args[0])
			if err != nil {
				return fmt.Errorf("%q is no whole number, such as 2", args[0])
			}
			_, err = call[any](cmd, "chaos/pace", chaos.Pace{Slowdown: times})
			return err
		},
	}
}
