package main

import (
	"errors"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/chaos"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/sim"
)

func init() { register(groupBreak, newDemoCommand) }

func newDemoCommand() *cobra.Command {
	demo := trial{
		onStage: true, example: true,
		config: chaos.Config{Duration: math.MaxInt64, Clients: 3, Rate: 40},
		// An outage that is too short to end the managers' Lease must not make them take the nodes for dead.
		options: host.Options{Config: sim.Config{Members: 5, Profile: sim.Realistic, NodeGracePeriod: 10 * time.Second}},
	}
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run a cluster for the stage: five members, an application, and a count of lost writes",
		Long: `Run five etcd members, an application under steady requests, and clients that keep writing. The dashboard counts
the writes that were acknowledged, and looks every second for any that was lost.

Break the cluster by hand, on the page or from another terminal, or press Start for random faults. Finish, or Ctrl-C,
heals it and gives the verdict of "minikube-api chaos" on the whole run.`,
		Example: `  minikube-api demo
  minikube-api demo --isolation process --save talk.html`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if demo.options.Nodes == sim.None || demo.options.Controllers != nil {
				return errors.New("the demo's application needs a node and every controller")
			}
			return demo.run(cmd)
		},
	}
	demo.addFlags(command)
	for name, usage := range map[string]string{
		"members":           "`N` etcd members: 1, 3 or 5 (default 5)",
		"node-grace-period": "silence after which a node is NotReady",
	} {
		command.Flags().Lookup(name).Usage = usage
	}
	return command
}
