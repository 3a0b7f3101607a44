package main

import "github.com/spf13/cobra"

func init() { register(groupTest, newCheckpointCommand) }

func newCheckpointCommand() *cobra.Command {
	return parent("checkpoint", "Keep a cluster's objects, for others to start from", &cobra.Command{
		Use: "save FILE", Short: "Write the cluster's objects to a file, for --checkpoint", Args: cobra.ExactArgs(1),
		Example: "  minikube-api checkpoint save crds.checkpoint\n  minikube-api exec --checkpoint crds.checkpoint -- ./test.sh",
		RunE:    func(cmd *cobra.Command, args []string) error { return save(cmd, "checkpoint", args[0]) },
	})
}
