package main

import (
	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson/widgets"
)

func init() { register(groupLearn, newWebhookCommand) }

func newWebhookCommand() *cobra.Command {
	var webhook widgets.Webhook
	command := &cobra.Command{
		Use:   "webhook CRD",
		Short: "Be a CRD's conversion webhook: spec.size in v1 is spec.count in v2",
		Long: `Runs a conversion webhook until Ctrl-C, sets the CRD's spec.conversion to point at it, and prints
a line for each call. It renames spec.size in v1 to spec.count in v2, and back.

Once it is stopped, requests that need a conversion fail until it is started again.`,
		Example: "  minikube-api webhook widgets.example.com --delay 3s",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cluster, err := adminConfig()
			if err != nil {
				return err
			}
			webhook.CRD = args[0]
			webhook.Say = func(format string, values ...any) { say(cmd, format, values...) }
			return webhook.Run(cmd.Context(), cluster)
		},
	}
	command.Flags().DurationVar(&webhook.Delay, "delay", 0, "wait this long before each answer")
	return command
}
