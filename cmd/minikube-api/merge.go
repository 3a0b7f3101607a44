package main

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/explain"
	"github.com/minikubeapi/minikube-api/internal/manifest"
)

func init() { register(groupInspect, newMergeCommand) }

func newMergeCommand() *cobra.Command {
	var files []string
	var options explain.Options
	command := &cobra.Command{
		Use:   "merge -f FILE",
		Short: "Show what kubectl apply would do to each field, and why",
		Long: `Show what kubectl apply would do to each field, and why.

It changes nothing. The exit status is 1 if the apply would be refused.`,
		Example: `  minikube-api merge -f web.yaml
  minikube-api merge -f web.yaml --server-side --field-manager pipeline`,
		Args: cobra.NoArgs,
	}
	flags := command.Flags()
	flags.StringArrayVarP(&files, "filename", "f", nil, "the manifest `FILE`, a folder of them, or - for standard input; may be repeated")
	flags.StringVarP(&options.Namespace, "namespace", "n", "", "the `NAMESPACE` of objects that name none")
	flags.BoolVar(&options.ServerSide, "server-side", false, "explain server-side apply: owners and conflicts")
	flags.StringVar(&options.Manager, "field-manager", "", "apply under this `NAME` (default as kubectl's)")
	show := addOutputFlag(command)
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		if len(files) == 0 {
			return errors.New("-f is required: it is the file that you would apply")
		}
		documents, err := manifest.ReadArguments(cmd.InOrStdin(), files)
		if err != nil {
			return err
		}
		config, err := adminConfig()
		if err != nil {
			return err
		}
		plans, err := explain.Explain(cmd.Context(), config, documents, options)
		if err != nil {
			return err
		}
		if err := show(plans, explain.Table(plans, options)); err != nil {
			return err
		}
		if slices.ContainsFunc(plans, func(p explain.Plan) bool { return p.Conflicts > 0 }) {
			return exitStatus(1)
		}
		return nil
	}
	return command
}
