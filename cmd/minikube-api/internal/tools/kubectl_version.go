package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/component-base/version"
	kubectlversion "k8s.io/kubectl/pkg/cmd/version"
	"sigs.k8s.io/yaml"
)

// mendVersion replaces what kubectl version does. Kubernetes sets that number with a linker flag, and without
// one the command fails.
func mendVersion(root *cobra.Command, flags *genericclioptions.ConfigFlags) {
	command, _, _ := root.Find([]string{"version"})
	command.Args, command.Run = cobra.NoArgs, nil
	command.RunE = func(cmd *cobra.Command, _ []string) error {
		client := version.Get()
		client.GitVersion, client.GitCommit = Versions().Kubectl, ""
		if number, err := utilversion.Parse(client.GitVersion); err == nil {
			client.Major, client.Minor = utilversion.Itoa(number.Major()), utilversion.Itoa(number.Minor())
		}
		versions := kubectlversion.Version{ClientVersion: &client}
		var unreachable error
		if clientOnly, _ := cmd.Flags().GetBool("client"); !clientOnly {
			discovery, err := flags.ToDiscoveryClient()
			if err != nil {
				return err
			}
			versions.ServerVersion, unreachable = discovery.ServerVersion()
		}
		return errors.Join(printVersions(cmd.OutOrStdout(), cmd.Flag("output").Value.String(), versions), unreachable)
	}
}

func printVersions(w io.Writer, format string, versions kubectlversion.Version) (err error) {
	var text []byte
	switch format {
	case "json":
		text, err = json.MarshalIndent(versions, "", "  ")
	case "yaml":
		text, err = yaml.Marshal(versions)
	case "":
		text = fmt.Append(nil, "Client Version: ", versions.ClientVersion.GitVersion)
		if versions.ServerVersion != nil {
			text = fmt.Append(text, "\nServer Version: ", versions.ServerVersion.GitVersion)
		}
	default:
		return fmt.Errorf("the output is json or yaml, not %q", format)
	}
	fmt.Fprintln(w, string(text))
	return err
}
