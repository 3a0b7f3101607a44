package tools

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.etcd.io/etcd/etcdctl/v3/ctlv3"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
)

// Etcdctl runs etcdctl. It returns an error only if there is no cluster to aim it at, or if the command is etcdutl's.
func Etcdctl(args []string) error {
	if err := refuseMoved(args); err != nil {
		return err
	}
	variables, err := etcdctlVariables(args)
	offline := len(args) == 0 || hasFlag(args, "-h", "--help") ||
		slices.Contains([]string{"help", "version", "options", "completion"}, args[0])
	if err != nil && !offline {
		return err
	}
	aim(variables)
	os.Args = append([]string{"etcdctl"}, args...)
	cobra.EnablePrefixMatching = true
	ctlv3.MustStart()
	return nil
}

// refuseMoved answers the commands that older guides give. etcdctl itself would print its help, and succeed.
func refuseMoved(args []string) error {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.BoolP("help", "h", false, "")
	_ = flags.Parse(args) // Only the words between the flags matter here.
	switch flags.Arg(0) + " " + flags.Arg(1) {
	case "snapshot status":
		return errors.New(`since etcd 3.6, "snapshot status" is a command of etcdutl:
  minikube-api etcdutl snapshot status FILE -w table`)
	case "snapshot restore":
		return errors.New(`since etcd 3.6, "snapshot restore" is a command of etcdutl:
  minikube-api etcdutl snapshot restore FILE --data-dir DIR
That makes one etcd member's folder. To start a whole cluster from the file:
  minikube-api up --restore FILE`)
	}
	return nil
}

func etcdctlVariables(args []string) ([]string, error) {
	if hasFlag(args, "--endpoints") {
		return nil, nil // etcdctl refuses a setting that is both a flag and a variable
	}
	cluster, err := host.Find()
	if err != nil {
		return nil, err
	}
	// The cluster is asked each time, since members come and go.
	endpoints, err := control.Call[[]string](context.Background(), cluster.Control, "etcd/endpoints", nil)
	if err != nil {
		return nil, err
	}
	if i := slices.Index(args, "snapshot"); i >= 0 && slices.Contains(args[i:], "save") {
		endpoints = endpoints[:1] // a snapshot is one member's
	}
	return cluster.EtcdctlVariables(endpoints), nil
}
