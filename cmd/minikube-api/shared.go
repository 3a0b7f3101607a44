package main

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
	"github.com/minikubeapi/minikube-api/internal/terminal"
)

// call runs a control action on the running cluster.
func call[Out any](cmd *cobra.Command, action string, in any) (out Out, err error) {
	cluster, err := host.Find()
	if err != nil {
		return out, err
	}
	return control.Call[Out](cmd.Context(), cluster.Control, action, in)
}

// adminConfig returns the administrator's way to the running cluster's API.
func adminConfig() (*rest.Config, error) {
	cluster, err := host.Find()
	if err != nil {
		return nil, err
	}
	return clientcmd.BuildConfigFromFlags("", cluster.Kubeconfig())
}

// parent returns a command that only holds others, and fails on a word that is none of them.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	command.AddCommand(children...)
	return command
}

// say prints a line, in which any value may be somebody else's text.
func say(cmd *cobra.Command, format string, values ...any) {
	fmt.Fprintln(cmd.OutOrStdout(), terminal.Text(fmt.Sprintf(format, values...)))
}

// addOutputFlag gives a command -o. What it returns prints the rows as a table, or the value as JSON.
func addOutputFlag(cmd *cobra.Command) (show func(value any, rows [][]string) error) {
	asJSON := false
	cmd.Flags().FuncP("output", "o", "the `FORMAT` to print: table or json (default table)", func(format string) error {
		if asJSON = format == "json"; !asJSON && format != "table" {
			return errors.New("want table or json")
		}
		return nil
	})
	return func(value any, rows [][]string) error {
		if !asJSON {
			return terminal.Table(cmd.OutOrStdout(), rows)
		}
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
}
