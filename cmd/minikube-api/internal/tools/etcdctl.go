package tools

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"go.etcd.io/etcd/etcdctl/v3/ctlv3"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
)

// Etcdctl runs etcdctl. It returns an error only if there is no cluster to aim it at.
func Etcdctl(args []string) error {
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
