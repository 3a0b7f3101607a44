package main

import (
	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/internal/builtin"
)

func init() {
	programs["etcdctl"] = builtin.Etcdctl
	register(groupCluster, func() *cobra.Command { return passThrough("etcdctl") })
}
