package main

import (
	"os"

	"github.com/spf13/cobra"
)

func init() { register(groupInspect, newDashboardCommand) }

func newDashboardCommand() *cobra.Command {
	return parent("dashboard", "Save what the dashboard has shown", &cobra.Command{
		Use:   "save FILE",
		Short: "Save the run as one HTML file, which replays it with no cluster",
		Long: `Save the run as one HTML file, which replays it with no cluster and no network. A run is recorded while its
dashboard is open, and throughout "demo" and "chaos --dashboard". The file has names, images, counts and states. It has
no object's contents, no log, no command line of a lesson, and no token.`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			page, err := call[string](cmd, "dashboard/save", nil)
			if err != nil {
				return err
			}
			return saveReplay(cmd, args[0], page)
		},
	})
}

func saveReplay(cmd *cobra.Command, path, page string) error {
	if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
		return err
	}
	say(cmd, "To replay the run, open %s in a browser.", path)
	return nil
}
