package main

import (
	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/tools"
)

func init() {
	programs["etcdctl"] = tools.Etcdctl
	register(groupCluster, func() *cobra.Command { return passThrough("etcdctl") })
}
