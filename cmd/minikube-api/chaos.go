package main

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/chaos"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
)

func init() { register(groupBreak, newChaosCommand) }

func newChaosCommand() *cobra.Command {
	var options host.Options
	var config chaos.Config
	var schedule string
	var dashboard bool
	command := &cobra.Command{
		Use:   "chaos",
		Short: "Break a cluster under load, and check that nothing was lost",
		Long: `Break a cluster of its own under load, heal it, and check the history of what its clients were told.
The exit status is 1 if a check finds a violation. Ctrl-C ends the faults early, and goes on to the checks.`,
		Example: `  minikube-api chaos
  minikube-api chaos --members 5 --isolation process --faults 100 --election-timeout 300ms
  minikube-api chaos --stale-reads       # must fail
  minikube-api chaos --schedule schedule.txt`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if !cmd.Flags().Changed("seed") {
				config.Seed = rand.Uint64N(1_000_000)
			}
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
			if err := config.Check(); err != nil {
				return err
			}
			host, err := host.Start(cmd.Context(), options)
			if err != nil {
				return err
			}
			if dashboard {
				say(cmd, "%s", host.Invitation())
			}
			say(cmd, "seed %d", config.Seed)
			config.Progress = cmd.OutOrStdout()
			report, err := chaos.Run(cmd.Context(), host.Cluster, options.Config, config)
			if report != nil {
				err = errors.Join(err, report.Print(cmd.OutOrStdout()))
			}
			if err = errors.Join(err, host.Close()); err == nil && !report.Passed() {
				return exitStatus(1)
			}
			return err
		},
	}
	flags := command.Flags()
	flags.Uint64Var(&config.Seed, "seed", 0, "choose the faults by this `NUMBER` (default a new one)")
	flags.DurationVar(&config.Duration, "duration", 30*time.Second, "how long to go on, unless only --faults is given")
	flags.IntVar(&config.Faults, "faults", 0, "stop after `N` faults")
	flags.StringVar(&schedule, "schedule", "", "play the steps in `FILE`, in place of seeded ones")
	flags.StringVar(&config.Dir, "out", "", "save the schedule, and the picture of a violation, in `DIR` (default a temporary one)")
	flags.IntVar(&config.Clients, "clients", 5, "`N` clients at once")
	flags.IntVar(&config.Rate, "rate", 100, "at most about `N` requests a second, of all clients together")
	flags.BoolVar(&config.StaleReads, "stale-reads", false, "read from a frozen API server's cache, to see the checker fail")
	flags.BoolVar(&dashboard, "dashboard", false, "print the address of the cluster's dashboard")
	options.AddFlags(flags)
	command.MarkFlagsMutuallyExclusive("schedule", "faults")
	command.MarkFlagsMutuallyExclusive("schedule", "duration")
	return command
}
