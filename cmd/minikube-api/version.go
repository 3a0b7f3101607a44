package main

import (
	"runtime"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/tools"
)

func init() { register(groupCluster, newVersionCommand) }

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the versions of this program and of what is built into it",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			versions := tools.Versions()
			say(cmd, "minikube-api %s\nkubectl %s\netcd %s\n%s", versions.Program, versions.Kubectl, versions.Etcd, runtime.Version())
		},
	}
}
