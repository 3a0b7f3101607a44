package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/internal/terminal"
	"github.com/minikubeapi/minikube-api/sim"
)

func init() {
	register(groupBreak, newMemberCommand)
	programs[etcd.ChildProgram] = func([]string) error { return etcd.RunChild(os.Stdin, os.Stdout) }
}

const whoIsWho = "\n\nWHO is etcd-1, etcd-2 and so on, or leader, follower or all. Each \"follower\" is another one."

func newMemberCommand() *cobra.Command {
	heal := newMemberAction("heal", "End the cuts and delays around members, or around all", "healed")
	heal.Use, heal.Args = "heal [WHO...]", nil
	return parent("member", "Inspect and break the members of the etcd cluster",
		newMemberListCommand(),
		newMemberLogCommand(),
		newMemberAction("kill", "Crash members, with no handover", "killed"),
		newMemberAction("start", "Bring killed members back, on their old data", "started"),
		newMemberAction("pause", "Freeze members without their knowing", "paused"),
		newMemberAction("resume", "Wake paused members", "resumed"),
		newMemberAction("isolate", "Cut members off from every other, but not from their clients", "isolated"),
		newMemberPartitionCommand(),
		newMemberCutCommand(),
		newMemberDelayCommand(),
		heal,
		newMemberAddCommand(),
		newMemberAction("remove", "Take members out of the cluster for good", "removed"),
		newMemberAction("replace", "Remove members, and add empty ones in their place", "replaced"))
}

func newMemberListCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "Show each member, and how many more may fail; needs no quorum", Args: cobra.NoArgs}
	watch := command.Flags().BoolP("watch", "w", false, "keep the list up to date until Ctrl-C")
	show := addOutputFlag(command)
	list := func(status etcd.Status) error {
		rows := status.Table()
		for _, note := range status.Notes() {
			rows = append(rows, []string{note})
		}
		return show(status, rows)
	}
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		if *watch {
			return watchMembers(cmd, list)
		}
		status, err := call[etcd.Status](cmd, "member/list", nil)
		if err != nil {
			return err
		}
		return list(status)
	}
	return command
}

func newMemberLogCommand() *cobra.Command {
	var query control.MemberQuery
	command := &cobra.Command{Use: "log", Short: "Show the end of each member's Raft log; needs no quorum", Args: cobra.NoArgs}
	command.Flags().IntVar(&query.Tail, "tail", 3, "`N` entries of each member, up to 100")
	show := addOutputFlag(command)
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		status, err := call[etcd.Status](cmd, "member/list", query)
		if err != nil {
			return err
		}
		return show(status, status.LogTable())
	}
	return command
}

func newMemberAction(verb, short, done string) *cobra.Command {
	return &cobra.Command{
		Use: verb + " WHO...", Short: short, Long: short + "." + whoIsWho, Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			who := strings.Join(args, ",")
			if len(args) == 0 {
				who = etcd.All
			}
			return actOnMembers(cmd, verb, who, done)
		},
	}
}

func actOnMembers(cmd *cobra.Command, verb string, in any, done string) error {
	names, err := call[[]string](cmd, "member/"+verb, in)
	for _, name := range names {
		say(cmd, "%s %s", name, done)
	}
	return err
}

func newMemberPartitionCommand() *cobra.Command {
	const short = "Let members talk only within their group"
	return &cobra.Command{
		Use: "partition WHO[,WHO...]...", Short: short, Args: cobra.MinimumNArgs(1),
		Long:    short + ". Each argument is a group, and the rest form one more." + whoIsWho,
		Example: "  minikube-api member partition leader,follower\n  minikube-api member partition etcd-1,etcd-2 etcd-3,etcd-4 etcd-5",
		RunE: func(cmd *cobra.Command, args []string) error {
			groups, err := call[[][]string](cmd, "member/partition", args)
			if err == nil {
				say(cmd, "partitioned: %s", etcd.JoinGroups(groups, " | "))
			}
			return err
		},
	}
}

func newMemberCutCommand() *cobra.Command {
	const short = "Drop the messages from one member to another, but not the other way"
	return &cobra.Command{
		Use: "cut WHO WHO", Short: short, Long: short + "." + whoIsWho, Args: cobra.ExactArgs(2),
		Example: "  minikube-api member cut all leader     # a leader that can speak, but not hear",
		RunE: func(cmd *cobra.Command, args []string) error {
			groups, err := call[[][]string](cmd, "member/cut", args)
			if err == nil {
				say(cmd, "cut: %s", etcd.JoinGroups(groups, " -> "))
			}
			return err
		},
	}
}

func newMemberDelayCommand() *cobra.Command {
	const short = "Make the messages to and from a member late"
	return &cobra.Command{
		Use: "delay WHO DURATION", Short: short, Long: short + "." + whoIsWho, Args: cobra.ExactArgs(2),
		Example: "  minikube-api member delay all 40ms",
		RunE: func(cmd *cobra.Command, args []string) error {
			delay, err := time.ParseDuration(args[1])
			if err != nil {
				return fmt.Errorf("the delay is %q: want a duration, such as 40ms", args[1])
			}
			return actOnMembers(cmd, "delay", control.MemberDelay{Who: args[0], Delay: delay}, "delayed by "+delay.String())
		},
	}
}

func newMemberAddCommand() *cobra.Command {
	return &cobra.Command{
		Use: "add", Short: "Bring in a member as a learner, and promote it once it has caught up", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			name, err := call[string](cmd, "member/add", nil)
			if err == nil {
				say(cmd, "%s added", name)
			}
			return err
		},
	}
}

// warnOfDownMembers names those that a cluster has started without.
func warnOfDownMembers(cmd *cobra.Command, cluster *sim.Cluster) {
	status, _ := cluster.EtcdStatus(cmd.Context()) // An existing etcd has none to name.
	for _, m := range status.Members {
		if m.Reason != "" {
			fmt.Fprintf(cmd.ErrOrStderr(), "warning: %s is down: %s\n", m.Name, terminal.Line(m.Reason))
		}
	}
}
