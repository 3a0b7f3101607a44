package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/tools"
)

func init() { register(groupTest, newServeCommand) }

// ready is the line that serve prints. It is part of the versioned interface.
type ready struct {
	Version    string   `json:"version"`
	Kubeconfig string   `json:"kubeconfig"`
	Server     string   `json:"server"`
	Etcd       []string `json:"etcd"`
	Control    string   `json:"control"`
	Token      string   `json:"token"`
	Dashboard  string   `json:"dashboard"`
	Folder     string   `json:"folder"`
}

func newServeCommand() *cobra.Command {
	options := host.Options{Unlinked: true}
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run a cluster for the program that starts it, in any language",
		Long: `Run a cluster, print one line of JSON when it is ready, and stop when standard input closes.
Give it a pipe for its input and keep the other end: the cluster then ends with your program, however
that ends. The line has the kubeconfig's path, and the address and token of the control API.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			endWithInput(cmd)
			h, err := host.Start(cmd.Context(), options)
			if err != nil {
				return err
			}
			err = json.NewEncoder(cmd.OutOrStdout()).Encode(ready{
				Version: tools.Versions().Program, Kubeconfig: h.Folder.Kubeconfig(), Server: h.Cluster.RESTConfig().Host,
				Etcd: h.Cluster.EtcdEndpoints(), Control: h.Server.VersionedURL(), Token: h.Folder.Control.Token,
				Dashboard: h.Server.PageURL(), Folder: h.Folder.Path,
			})
			if err == nil {
				<-cmd.Context().Done()
			}
			return errors.Join(err, h.Close())
		},
	}
	options.AddFlags(command.Flags())
	return command
}

// endWithInput ends a command's context when its standard input closes, as a pipe does when its writer dies.
func endWithInput(cmd *cobra.Command) {
	// Nobody may be left to read the output either, and a write must not then end this program before it has tidied up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, cancel := context.WithCancel(cmd.Context())
	cmd.SetContext(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, cmd.InOrStdin())
		cancel()
	}()
}
