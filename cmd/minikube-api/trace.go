package main

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/trace"
)

func init() { register(groupInspect, newTraceCommand) }

func newTraceCommand() *cobra.Command {
	var query trace.Query
	var follow, asJSON bool
	command := &cobra.Command{
		Use:   "trace [REVISION|RESOURCE/NAME]",
		Short: "Show the cluster's timeline, or follow one write to all that came of it",
		Long: `Show the latest requests, watch events, reconciles, faults and elections. It needs no quorum.

Given a write, show what led to it and what came of it, each line under its cause. A write is a revision, or an
object, which stands for the last write to it: a user's if there was one, and otherwise a controller's.`,
		Example: `  minikube-api trace --follow
  minikube-api trace deployments/web
  minikube-api trace 212`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case query.Limit < 0:
				return errors.New("--tail cannot be negative")
			case len(args) == 0:
				return showTimeline(cmd, query, follow, asJSON)
			case follow || query.Routine || query.Match != "" || cmd.Flags().Changed("tail"):
				return errors.New("--follow, --all, --match and --tail are for the timeline, not for one write")
			}
			return showChain(cmd, args[0], asJSON)
		},
	}
	flags := command.Flags()
	flags.BoolVarP(&follow, "follow", "f", false, "go on printing until Ctrl-C")
	flags.BoolVar(&query.Routine, "all", false, "also show Lease renewals, reads, and reconciles that wrote nothing")
	flags.StringVar(&query.Match, "match", "", "show only the lines with `TEXT`, and faults and elections")
	flags.IntVar(&query.Limit, "tail", 40, "begin with the last `N` lines, or with all for 0")
	flags.FuncP("output", "o", "the `FORMAT` to print: text or json (default text)", func(format string) error {
		if asJSON = format == "json"; !asJSON && format != "text" {
			return errors.New("want text or json")
		}
		return nil
	})
	return command
}

func showTimeline(cmd *cobra.Command, query trace.Query, follow, asJSON bool) error {
	for {
		page, err := call[trace.Page](cmd, "trace/list", query)
		switch {
		case cmd.Context().Err() != nil:
			return nil
		case err != nil:
			return err
		case page.Missed:
			cmd.PrintErrln("some lines were forgotten before they could be printed")
		}
		for _, line := range page.Lines {
			if !asJSON {
				say(cmd, "%s", line)
			} else if err := json.NewEncoder(cmd.OutOrStdout()).Encode(line); err != nil {
				return err
			}
		}
		if !follow {
			return nil
		}
		query.After, query.Limit = page.Latest, 0
		time.Sleep(200 * time.Millisecond)
	}
}

func showChain(cmd *cobra.Command, write string, asJSON bool) error {
	chain, err := call[trace.Chain](cmd, "trace/follow", write)
	if err != nil {
		return err
	}
	if asJSON {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(chain)
	}
	if chain.Note != "" {
		say(cmd, "%s", chain.Note)
	}
	if len(chain.Causes) > 0 {
		say(cmd, "What led to revision %d:", chain.Revision)
		for _, line := range chain.Causes {
			say(cmd, "%s", line)
		}
		say(cmd, "\nWhat came of it:")
	}
	for _, line := range chain.Effects {
		say(cmd, "%s", line)
	}
	if chain.Omitted > 0 {
		say(cmd, "and %d more lines; trace one of these revisions to see its part", chain.Omitted)
	}
	return nil
}
