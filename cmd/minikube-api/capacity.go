package main

import (
	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/capacity"
)

func init() { register(groupInspect, newCapacityCommand) }

func newCapacityCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "capacity", Short: "Show what fills etcd: each kind's bytes, each CRD's stored versions, and the room left", Args: cobra.NoArgs,
	}
	show := addOutputFlag(command)
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		report, err := call[capacity.Report](cmd, "capacity", nil)
		if err != nil {
			return err
		}
		return show(report, report.Table())
	}
	return command
}
