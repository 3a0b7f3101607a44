package main

import (
	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/sim"
)

func init() { register(groupBreak, newAPIServerCommand) }

func newAPIServerCommand() *cobra.Command {
	command := parent("apiserver", "Kill an API server, or leave it with a stale cache",
		newAPIServerListCommand(),
		newAPIServerAction("kill", "killed", "Crash an API server; the cluster's address moves to the next"),
		newAPIServerAction("start", "started", "Bring a killed API server back, with a new cache"),
		newAPIServerAction("freeze", "frozen", "Stop an API server's cache from following etcd"),
		newAPIServerAction("resume", "resumed", "Let a frozen cache catch up"),
	)
	command.Example = `  minikube-api up --apiservers 2
  minikube-api apiserver freeze apiserver-2
  minikube-api kubectl --context apiserver-2 get --raw '/api/v1/configmaps?resourceVersion=0'`
	return command
}

func newAPIServerListCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the API servers", Args: cobra.NoArgs}
	show := addOutputFlag(command)
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		servers, err := call[[]sim.APIServer](cmd, "apiserver/list", nil)
		if err != nil {
			return err
		}
		rows := [][]string{{"NAME", "STATE", "URL"}}
		for _, server := range servers {
			state := "running"
			if !server.Running {
				state = "killed"
			} else if server.Stale {
				state = "frozen"
			}
			rows = append(rows, []string{server.Name, state, server.URL})
		}
		return show(servers, rows)
	}
	return command
}

func newAPIServerAction(action, done, short string) *cobra.Command {
	return &cobra.Command{
		Use: action + " NAME", Short: short, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := call[struct{}](cmd, "apiserver/"+action, args[0]); err != nil {
				return err
			}
			say(cmd, "%s %s", args[0], done)
			return nil
		},
	}
}
