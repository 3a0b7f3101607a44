package main

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/internal/kubelet"
	"github.com/minikubeapi/minikube-api/sim"
)

func init() { register(groupInspect, newRequestCommand) }

func newRequestCommand() *cobra.Command {
	var in kubelet.Requests
	command := &cobra.Command{
		Use:   "request TARGET",
		Short: "Send simulated requests to a Service, and see which Pods answer",
		Long: `Send simulated requests to a Service, an Ingress's host or an address, and see which Pods answer.

They go the way that wget in a Pod would: through DNS, the Service and any NetworkPolicy. The nodes route them
by what they last heard, so this works without quorum. The exit status is 1 if any fails.`,
		Example: `  minikube-api request web --count 30
  minikube-api request web.shop.svc.cluster.local:80
  minikube-api request 172.18.0.2:30080
  minikube-api request shop.example.com/cart --explain
  minikube-api request db:5432 --from frontend --explain`,
		Args: cobra.ExactArgs(1),
	}
	command.Flags().StringVarP(&in.Namespace, "namespace", "n", "default", "the `NAMESPACE` to send from")
	command.Flags().StringVar(&in.From, "from", "", "the `POD` to send from (default one with no labels)")
	command.Flags().IntVar(&in.Count, "count", 1, "send `N` requests")
	explain := command.Flags().Bool("explain", false, "show each hop of the first request, and why it stopped")
	show := addOutputFlag(command)
	command.RunE = func(cmd *cobra.Command, args []string) error {
		in.Target, in.From = args[0], strings.TrimPrefix(in.From, "pod/")
		out, err := call[kubelet.Replies](cmd, "request/explain", in)
		switch {
		case err != nil:
		case *explain:
			err = show(out, hopRows(out))
		default:
			err = show(out.Replies, replyRows(out.Replies))
		}
		if err == nil && slices.ContainsFunc(out.Replies, func(r sim.Reply) bool { return r.Error != "" }) {
			return exitStatus(1)
		}
		return err
	}
	return command
}

func hopRows(out kubelet.Replies) [][]string {
	rows := [][]string{{"HOP", "OUTCOME"}}
	for _, hop := range out.Hops {
		rows = append(rows, []string{hop.At, hop.Outcome})
	}
	return rows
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
