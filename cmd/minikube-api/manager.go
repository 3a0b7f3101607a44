package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/sim"
)

func init() { register(groupBreak, newManagerCommand) }

func newManagerCommand() *cobra.Command {
	kill := newManagerAction("kill", "Crash a manager: the other takes over when the Lease runs out", "killed")
	kill.Aliases = []string{"stop"}
	return parent("manager", "Kill, freeze and bring back the controller managers",
		newManagerListCommand(),
		kill,
		newManagerAction("start", "Bring a killed manager back", "started"),
		newManagerAction("freeze", "Pause a manager without its knowing", "frozen"),
		newManagerAction("resume", "Wake a frozen manager", "resumed"))
}

func newManagerListCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "Show each manager, and the Leases that it believes it holds", Args: cobra.NoArgs}
	show := addOutputFlag(command)
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		managers, err := call[[]sim.Manager](cmd, "manager/list", nil)
		if err != nil {
			return err
		}
		rows := [][]string{{"NAME", "STATE", "BELIEVES IT HOLDS"}}
		for _, m := range managers {
			rows = append(rows, []string{m.Name, m.State, cmp.Or(strings.Join(m.Leases, ","), "-")})
		}
		return show(managers, rows)
	}
	return command
}

func newManagerAction(verb, short, done string) *cobra.Command {
	return &cobra.Command{
		Use: verb + " WHO", Short: short, Args: cobra.ExactArgs(1),
		Long: short + ".\n\nWHO is manager-1, manager-2, leader, standby or all.",
		RunE: func(cmd *cobra.Command, args []string) error {
			names, err := call[[]string](cmd, "manager/"+verb, args[0])
			for _, name := range names {
				say(cmd, "%s %s", name, done)
			}
			return err
		},
	}
}
