package tools

import (
	"context"
	"net"
	"os"

	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/client-go/rest"
	"k8s.io/component-base/cli"
	"k8s.io/kubectl/pkg/cmd"
	cmdutil "k8s.io/kubectl/pkg/cmd/util"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	_ "github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/tools/untranslated" // for a faster start
)

// Kubectl runs kubectl. It never returns an error: on one, kubectl prints it in its own way and exits.
func Kubectl(args []string) error {
	cluster, missing := host.Find()
	if missing == nil {
		aim(cluster.KubectlVariables())
	} else {
		aim([]string{"KUBECONFIG=" + os.DevNull, "KUBECACHEDIR=" + os.DevNull, "KUBERC=off"})
	}
	os.Args = append([]string{"kubectl"}, args...)

	streams := genericiooptions.IOStreams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}
	flags := genericclioptions.NewConfigFlags(true).WithDeprecatedPasswordFlag().WithDiscoveryQPS(-1).WithWarningPrinter(streams)
	flags.WrapConfigFn = func(config *rest.Config) *rest.Config {
		// With no kubeconfig kubectl would try localhost:8080. What needs no server, such as a dry run, still works.
		if missing != nil && *flags.KubeConfig == "" && *flags.APIServer == "" {
			config.Dial = func(context.Context, string, string) (net.Conn, error) {
				cmdutil.CheckErr(missing)
				return nil, missing
			}
		}
		return config
	}
	root := cmd.NewKubectlCommand(cmd.KubectlOptions{Arguments: os.Args, ConfigFlags: flags, IOStreams: streams})
	mendVersion(root, flags)
	root.AddCommand(newConvertCommand())
	cmdutil.CheckErr(cli.RunNoErrOutput(root))
	return nil
}
