package tools

import (
	"errors"

	"github.com/spf13/cobra"
)

const insteadOfConvert = `convert is a plugin of kubectl, and is not built in. In its place:
  kubectl api-resources                     shows the version that is served
  kubectl explain KIND --recursive          shows that version's fields
  kubectl apply -f FILE --dry-run=server    checks the file, once you edit it
  kubectl get hpa.v1.autoscaling -o yaml    shows stored objects in a version
If you have installed the plugin, run it as kubectl-convert.`

// newConvertCommand answers the guides that give kubectl convert.
func newConvertCommand() *cobra.Command {
	return &cobra.Command{
		Use: "convert", Long: insteadOfConvert, Hidden: true, DisableFlagParsing: true,
		RunE: func(*cobra.Command, []string) error { return errors.New(insteadOfConvert) }, //nolint:staticcheck // It is a page of help.
	}
}
