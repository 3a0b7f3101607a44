package main

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/envtest"
)

func init() {
	register(groupTest, newEnvtestAssetsCommand)
	for name, run := range map[string]func(context.Context, []string, io.Writer) error{
		"etcd": envtest.Etcd, "kube-apiserver": envtest.APIServer,
	} {
		programs[name] = func(args []string) error {
			ctx, stop := untilSignal()
			defer stop()
			return run(ctx, args, os.Stderr)
		}
	}
}

func newEnvtestAssetsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "envtest-assets DIR",
		Short:   "Fill a folder with this program as envtest's etcd, kube-apiserver and kubectl",
		Example: "  KUBEBUILDER_ASSETS=$(minikube-api envtest-assets bin/k8s) go test ./...",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			program, err := os.Executable()
			if err != nil {
				return err
			}
			dir, err := envtest.Install(args[0], program)
			if err == nil {
				say(cmd, "%s", dir)
			}
			return err
		},
	}
}
