package main

import (
	"cmp"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/minikubeapi/minikube-api/internal/kubelet"
	"github.com/minikubeapi/minikube-api/sim"
)

func newContainerRuleCommand() *cobra.Command {
	return parent("rule", "Script containers by their image or their Pod's labels", newRuleAddCommand(), newRuleListCommand(), newRuleClearCommand())
}

func newRuleAddCommand() *cobra.Command {
	return &cobra.Command{
		Use: "add RULE", Short: "Treat the containers that match as if their Pods were annotated", Args: cobra.ExactArgs(1),
		Example: `  minikube-api container rule add 'image=postgres*,ready-delay=5s'
  minikube-api container rule add label=app=web,fail=crash
  minikube-api container rule add checks=skip`,
		RunE: func(cmd *cobra.Command, args []string) error {
			rule, err := kubelet.ParseRule(args[0])
			if err != nil {
				return err
			}
			if _, err := call[struct{}](cmd, "rule/add", rule); err != nil {
				return err
			}
			say(cmd, "rule added")
			return nil
		},
	}
}

func newRuleListCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "Show the rules, of which the later hold over the earlier", Args: cobra.NoArgs}
	show := addOutputFlag(command)
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		rules, err := call[[]sim.PodRule](cmd, "rule/list", nil)
		if err != nil {
			return err
		}
		rows := [][]string{{"IMAGE", "LABELS", "SETTINGS"}}
		for _, rule := range rules {
			rows = append(rows, []string{cmp.Or(rule.Image, "*"), cmp.Or(rule.Selector, "*"), labels.Set(rule.Settings).String()})
		}
		return show(rules, rows)
	}
	return command
}

func newRuleClearCommand() *cobra.Command {
	return &cobra.Command{
		Use: "clear", Short: "Remove every rule", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := call[struct{}](cmd, "rule/clear", nil); err != nil {
				return err
			}
			say(cmd, "rules cleared")
			return nil
		},
	}
}
