package main

import (
	"path/filepath"

	"github.com/spf13/cobra"
)

func init() { register(groupCluster, newSnapshotCommand) }

func newSnapshotCommand() *cobra.Command {
	return parent("snapshot", "Back up etcd", &cobra.Command{
		Use: "save FILE", Short: "Write etcd's database to a file, for --restore; needs no quorum", Args: cobra.ExactArgs(1),
		Example: "  minikube-api snapshot save backup.db\n  minikube-api exec --restore backup.db -- kubectl get deployments",
		RunE:    func(cmd *cobra.Command, args []string) error { return save(cmd, "snapshot", args[0]) },
	})
}

// save has the cluster write a snapshot or a checkpoint.
func save(cmd *cobra.Command, what, file string) error {
	path, err := filepath.Abs(file) // The cluster writes it, and has a working directory of its own.
	if err != nil {
		return err
	}
	if _, err := call[struct{}](cmd, what+"/save", path); err != nil {
		return err
	}
	say(cmd, "%s saved to %s", what, file)
	return nil
}
