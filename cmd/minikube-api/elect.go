package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/managers"
)

func init() { register(groupLearn, newElectCommand) }

func newElectCommand() *cobra.Command {
	var election loop.Election
	var user string
	command := &cobra.Command{
		Use:   "elect LEASE --identity NAME",
		Short: "Contend for a Lease of your own, and say when it is gained and lost",
		Long: `Contend for a Lease of your own, and say when it is gained and lost.

It runs until Ctrl-C, and then leaves the Lease to run out, as a crash would.`,
		Example: "  minikube-api elect demo --identity alice --duration 3s",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if election.Identity == "" {
				return errors.New("--identity is required: it is the name that goes in the Lease")
			}
			if election.Client, err = adminConfig(); err != nil {
				return err
			}
			election.Lease.Name, election.Client.Impersonate.UserName = args[0], user
			return managers.Contend(cmd.Context(), election, func(news string) {
				say(cmd, "%s %s the Lease %s", election.Identity, news, election.Lease)
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&election.Identity, "identity", "", "the `NAME` to hold the Lease under")
	flags.StringVarP(&election.Lease.Namespace, "namespace", "n", "default", "the Lease's `NAMESPACE`")
	flags.DurationVar(&election.Duration, "duration", 6*time.Second, "how long others must wait for a silent holder, in whole seconds")
	flags.StringVar(&user, "as", "", "act with the rights of this `USER`")
	return command
}
