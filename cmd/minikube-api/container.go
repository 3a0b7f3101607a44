package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/sim"
)

func init() { register(groupBreak, newContainerCommand) }

func newContainerCommand() *cobra.Command {
	return parent("container", "See, crash and script what the nodes really run",
		newContainerListCommand(), newContainerCrashCommand(), newContainerRuleCommand())
}

func newContainerListCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "Ask the nodes what they are running, with or without quorum", Args: cobra.NoArgs}
	namespace := command.Flags().StringP("namespace", "n", "", "show only this `NAMESPACE` (default all)")
	show := addOutputFlag(command)
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		nodes, err := call[[]sim.Node](cmd, "node/list", nil)
		if err != nil {
			return err
		}
		rows := [][]string{{"NODE", "NAMESPACE", "POD", "IMAGE", "READY", "STATUS", "RESTARTS"}}
		for i, node := range nodes {
			nodes[i].Pods = slices.DeleteFunc(node.Pods, func(pod sim.Pod) bool { return *namespace != "" && pod.Namespace != *namespace })
			for _, pod := range nodes[i].Pods {
				rows = append(rows, []string{
					node.Name, pod.Namespace, pod.Name, pod.Image, strconv.FormatBool(pod.Ready), pod.Status, strconv.Itoa(pod.Restarts),
				})
			}
		}
		return show(nodes, rows)
	}
	return command
}

func newContainerCrashCommand() *cobra.Command {
	var in struct{ Namespace, Pod, Container string }
	command := &cobra.Command{
		Use: "crash POD", Short: "Kill a container: its node restarts it, with or without quorum", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.Pod = strings.TrimPrefix(args[0], "pod/")
			if _, err := call[struct{}](cmd, "container/crash", in); err != nil {
				return err
			}
			say(cmd, "%s crashed", in.Pod)
			return nil
		},
	}
	command.Flags().StringVarP(&in.Namespace, "namespace", "n", "default", "the Pod's `NAMESPACE`")
	command.Flags().StringVarP(&in.Container, "container", "c", "", "the container's `NAME` (default the Pod's first)")
	return command
}
