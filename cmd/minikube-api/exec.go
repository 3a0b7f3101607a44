package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
)

func init() { register(groupCluster, newExecCommand) }

func newExecCommand() *cobra.Command {
	var options host.Options
	command := &cobra.Command{
		Use:   "exec [flags] -- COMMAND [ARGUMENT...]",
		Short: "Run a cluster for one command, and return its exit status",
		Long: `Run a cluster for one command, and return its exit status. The command gets KUBECONFIG,
ETCDCTL_ENDPOINTS and MINIKUBE_API_CLUSTER, and has kubectl, etcdctl and minikube-api on its PATH.`,
		Example: `  minikube-api exec -- kubectl apply --dry-run=server -f manifests/
  minikube-api exec --members 1 --controllers none -- ./test.sh
  minikube-api exec -- bash`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name a command to run, as in: minikube-api exec -- kubectl get nodes")
			}
			host, err := host.Start(cmd.Context(), options)
			if err != nil {
				return err
			}
			warnOfDownMembers(cmd, host.Cluster)
			status, err := host.Run(cmd.Context(), args[0], args[1:]...)
			if err := errors.Join(err, host.Close()); err != nil {
				complain(err)
				status = cmp.Or(status, 1)
			}
			return exitStatus(status)
		},
	}
	command.Flags().SetInterspersed(false)
	options.AddFlags(command.Flags())
	return command
}
