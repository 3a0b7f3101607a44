package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
)

func init() { register(groupTest, newClockCommand) }

func newClockCommand() *cobra.Command {
	command := &cobra.Command{Use: "clock", Short: "Show the cluster's time, or let some pass without the wait", Args: cobra.NoArgs}
	show := addOutputFlag(command)
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		reading, err := call[control.Clock](cmd, "clock", nil)
		if err != nil {
			return err
		}
		return show(reading, [][]string{{"TIME", "AHEAD"}, {reading.Time.Format(time.RFC3339), reading.Ahead}})
	}
	command.AddCommand(&cobra.Command{
		Use: "advance DURATION", Short: "Move the clock forward, from each timer to the next", Args: cobra.ExactArgs(1),
		Long: `Let time pass for CronJobs, TTLs, deadlines, back-offs, probes, autoscalers and containers, and wait
until the built-in controllers have reacted. The API's timestamps follow.

Raft, Leases, heartbeats, tokens and certificates keep real time. So do the timers of your own
programs, and the ages that kubectl describe works out.`,
		Example: "  minikube-api clock advance 10m",
		RunE: func(cmd *cobra.Command, args []string) error {
			d, err := time.ParseDuration(args[0])
			if err != nil {
				return fmt.Errorf("%q is not a duration such as 90s, 10m or 48h", args[0])
			}
			reading, err := call[control.Clock](cmd, "clock/advance", d)
			if err == nil {
				say(cmd, "the clock is %s ahead", reading.Ahead)
			}
			return err
		},
	})
	return command
}
