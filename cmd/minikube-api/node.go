package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/sim"
)

func init() { register(groupBreak, newNodeCommand) }

func newNodeCommand() *cobra.Command {
	return parent("node", "Stop and start the simulated machines",
		newNodeListCommand(),
		newNodeAction("stop", "Cut a machine's power: its Node turns NotReady, and then its Pods are evicted", "stopped"),
		newNodeAction("start", "Boot a stopped machine", "started"))
}

func newNodeListCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "Show the machines as they really are, with or without quorum", Args: cobra.NoArgs}
	show := addOutputFlag(command)
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		nodes, err := call[[]sim.Node](cmd, "node/list", nil)
		if err != nil {
			return err
		}
		rows := [][]string{{"NAME", "STATE", "PODS"}}
		for _, node := range nodes {
			state := "stopped"
			if node.On {
				state = "running"
			}
			rows = append(rows, []string{node.Name, state, strconv.Itoa(len(node.Pods))})
		}
		return show(nodes, rows)
	}
	return command
}

func newNodeAction(verb, short, done string) *cobra.Command {
	return &cobra.Command{
		Use: verb + " NODE...", Short: short, Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, names []string) error {
			for _, name := range names {
				if _, err := call[struct{}](cmd, "node/"+verb, name); err != nil {
					return err
				}
				say(cmd, "%s %s", name, done)
			}
			return nil
		},
	}
}
