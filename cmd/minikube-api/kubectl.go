package main

import (
	"os/signal"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/tools"
)

func init() {
	programs["kubectl"] = tools.Kubectl
	register(groupCluster, func() *cobra.Command { return passThrough("kubectl") })
}

// passThrough returns a command that hands its arguments, its flags and the signals to a built-in program.
func passThrough(program string) *cobra.Command {
	return &cobra.Command{
		Use:                program + " [ARGUMENT...]",
		Short:              "Run the real " + program + ", built in, against the running cluster",
		DisableFlagParsing: true,
		RunE: func(_ *cobra.Command, args []string) error {
			signal.Reset()
			return programs[program](args)
		},
	}
}
