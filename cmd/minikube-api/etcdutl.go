package main

import (
	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/tools"
)

func init() {
	programs["etcdutl"] = tools.Etcdutl
	register(groupCluster, func() *cobra.Command {
		command := passThrough("etcdutl")
		command.Short = "Run the real etcdutl, built in, on a snapshot or a member's folder"
		return command
	})
}
