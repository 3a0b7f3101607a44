package main

import (
	"fmt"
	"path"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/minikubeapi/minikube-api/internal/apifault"
	"github.com/minikubeapi/minikube-api/sim"
)

func init() { register(groupBreak, newFaultCommand) }

func newFaultCommand() *cobra.Command {
	return parent("fault", "Make chosen API requests fail, and see what was asked",
		newFaultAddCommand(), newFaultListCommand(), newFaultRemoveCommand(), newFaultLogCommand())
}

func addMatchFlags(flags *pflag.FlagSet, m *apifault.Match) {
	flags.SortFlags = false
	flags.StringVar(&m.Verb, "verb", "", "match this `VERB`: get, list, watch, create, update, patch, delete or deletecollection")
	flags.StringVar(&m.Resource, "resource", "", "match this `PLURAL`, such as pods, deployments.apps or pods/status")
	flags.StringVarP(&m.Namespace, "namespace", "n", "", "match this `NAMESPACE`")
	flags.StringVar(&m.Name, "name", "", "match the object with this `NAME`")
	flags.StringVar(&m.User, "user", "", "match this `USER`; the kubeconfig's is admin")
}

func newFaultAddCommand() *cobra.Command {
	var fault apifault.Fault
	command := &cobra.Command{
		Use:   "add",
		Short: "Start a fault",
		Example: `  minikube-api fault add --verb update --resource deployments --status 409 --times 2
  minikube-api fault add --verb create --resource configmaps --after-commit --times 1
  minikube-api fault add --user admin --delay 2s
  minikube-api fault add --resource pods --watch hold`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			id, err := call[int](cmd, "fault/add", fault)
			if err == nil {
				say(cmd, "fault %d added", id)
			}
			return err
		},
	}
	flags := command.Flags()
	addMatchFlags(flags, &fault.Match)
	flags.IntVar(&fault.Times, "times", 0, "strike `N` requests (default all, until the fault is removed)")
	flags.DurationVar(&fault.Delay, "delay", 0, "hold each request this long")
	flags.IntVar(&fault.Status, "status", 0, "answer with this HTTP `CODE`, from 400 to 599")
	flags.DurationVar(&fault.RetryAfter, "retry-after", 0, "with the status, tell the client to retry after this long")
	flags.BoolVar(&fault.AfterCommit, "after-commit", false, "carry out the write, and then answer with the status (default 504)")
	flags.StringVar(&fault.Watch, "watch", "", "what to do with open and new watches: `drop|expire|hold`")
	return command
}

func newFaultListCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the faults, and how often each has fired", Args: cobra.NoArgs}
	show := addOutputFlag(command)
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		faults, err := call[[]apifault.Summary](cmd, "fault/list", nil)
		if err != nil {
			return err
		}
		rows := [][]string{{"ID", "MATCH", "EFFECT", "FIRED"}}
		for _, fault := range faults {
			fired := strconv.Itoa(fault.Fired)
			if fault.Times > 0 {
				fired += "/" + strconv.Itoa(fault.Times)
			}
			rows = append(rows, []string{strconv.Itoa(fault.ID), fault.Match, fault.Effect, fired})
		}
		return show(faults, rows)
	}
	return command
}

func newFaultRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "remove ID", Short: "End a fault, and let go of what it holds", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := strconv.Atoi(args[0])
			if err != nil {
				return fmt.Errorf(`%q is no fault's number: see "minikube-api fault list"`, args[0])
			}
			fired, err := call[int](cmd, "fault/remove", id)
			if err == nil {
				say(cmd, "fault %d removed; requests struck: %d", id, fired)
			}
			return err
		},
	}
}

func newFaultLogCommand() *cobra.Command {
	var match apifault.Match
	command := &cobra.Command{Use: "log", Short: "List recent API requests, and mark those that a fault struck", Args: cobra.NoArgs}
	addMatchFlags(command.Flags(), &match)
	show := addOutputFlag(command)
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		requests, err := call[[]sim.Request](cmd, "requests", match)
		if err != nil {
			return err
		}
		rows := [][]string{{"TIME", "USER", "VERB", "RESOURCE", "OBJECT", "CODE"}}
		for _, r := range requests {
			code := strconv.Itoa(r.Code)
			if r.Faulted {
				code += " (fault)"
			}
			rows = append(rows, []string{r.Time.Format("15:04:05.000"), r.User, r.Verb, path.Join(r.Resource, r.Subresource), path.Join(r.Namespace, r.Name), code})
		}
		return show(requests, rows)
	}
	return command
}
