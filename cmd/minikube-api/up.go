package main

import (
	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/sim"
)

func init() { register(groupCluster, newUpCommand) }

func newUpCommand() *cobra.Command {
	options := host.Options{Config: sim.Config{Profile: sim.Realistic}, Findable: true}
	command := &cobra.Command{
		Use:   "up",
		Short: "Run a cluster until Ctrl-C, and say how to reach it",
		Long: `Run a cluster until Ctrl-C, and say how to reach it. The other commands find it by themselves.
Your own kubeconfig is neither read nor changed. Without --data-dir, nothing is left behind.`,
		Example: `  minikube-api up
  minikube-api up --members 5 --isolation process
  minikube-api up --data-dir ./cluster --listen 127.0.0.1:6443`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			host, err := host.Start(cmd.Context(), options)
			if err != nil {
				return err
			}
			warnOfDownMembers(cmd, host.Cluster)
			say(cmd, "%s\nCtrl-C stops it.", host.Greeting())
			<-cmd.Context().Done()
			return host.Close()
		},
	}
	options.AddFlags(command.Flags())
	return command
}
