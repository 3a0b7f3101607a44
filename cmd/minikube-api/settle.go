package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
)

func init() { register(groupTest, newSettleCommand) }

func newSettleCommand() *cobra.Command {
	var wait control.Settle
	command := &cobra.Command{
		Use:   "settle",
		Short: "Wait until the controllers, yours among them, have nothing more to do",
		Long: `Wait until the built-in controllers and the nodes have nothing more to do. With --quiet, also
wait until nothing has changed and no client has asked anything new for that long.`,
		Example: "  kubectl apply -f widget.yaml && minikube-api settle --quiet 500ms",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if wait.Quiet < 0 || wait.Timeout <= wait.Quiet {
				return errors.New("--quiet cannot be negative, and --timeout must be longer")
			}
			_, err := call[struct{}](cmd, "settle", wait)
			return err
		},
	}
	command.Flags().DurationVar(&wait.Quiet, "quiet", 0, "the silence that shows your own controller to be done; longer than its longest pause")
	command.Flags().DurationVar(&wait.Timeout, "timeout", 30*time.Second, "when to give up")
	return command
}
