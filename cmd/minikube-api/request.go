package main

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/sim"
)

func init() { register(groupInspect, newRequestCommand) }

func newRequestCommand() *cobra.Command {
	var in struct {
		Namespace, Service string
		Count              int
	}
	command := &cobra.Command{
		Use:   "request SERVICE",
		Short: "Send simulated requests to a Service, and see which Pods answer",
		Long: `Send simulated requests to a Service, and see which Pods answer.

The nodes route them by what they last heard, so this works without quorum. The exit status is 1 if any fails.`,
		Example: `  minikube-api request web --count 30
  minikube-api request web.shop.svc.cluster.local:80`,
		Args: cobra.ExactArgs(1),
	}
	command.Flags().StringVarP(&in.Namespace, "namespace", "n", "default", "the `NAMESPACE` to send from")
	command.Flags().IntVar(&in.Count, "count", 1, "send `N` requests")
	show := addOutputFlag(command)
	command.RunE = func(cmd *cobra.Command, args []string) error {
		in.Service = args[0]
		replies, err := call[[]sim.Reply](cmd, "request", in)
		if err != nil {
			return err
		}
		if err := show(replies, replyRows(replies)); err != nil {
			return err
		}
		if slices.ContainsFunc(replies, func(r sim.Reply) bool { return r.Error != "" }) {
			return exitStatus(1)
		}
		return nil
	}
	return command
}

// replyRows counts the replies that are alike.
func replyRows(replies []sim.Reply) [][]string {
	counts := map[sim.Reply]int{}
	for _, reply := range replies {
		counts[reply]++
	}
	rows := [][]string{{"REQUESTS", "NODE", "POD", "RESULT"}}
	for _, r := range slices.SortedFunc(maps.Keys(counts), func(a, b sim.Reply) int {
		return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.Pod, b.Pod), cmp.Compare(a.Error, b.Error))
	}) {
		rows = append(rows, []string{strconv.Itoa(counts[r]), cmp.Or(r.Node, "-"), cmp.Or(r.Pod, "-"), cmp.Or(r.Error, "answered by "+r.Image)})
	}
	return rows
}
