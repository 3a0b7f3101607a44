package simtest

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/minikubeapi/minikube-api/sim"
)

const inspectVariable = "MINIKUBE_API_INSPECT"

// offerInspection keeps the cluster of a failed test for as many seconds as the variable says.
func offerInspection(t testing.TB, cluster *sim.Cluster) {
	t.Helper()
	value := os.Getenv(inspectVariable)
	if value == "" {
		t.Log("to look at this cluster with kubectl, run the test with -v and " + inspectVariable + "=300")
		return
	}
	if err := keep(t.Name(), cluster, value); err != nil {
		t.Errorf("%s: %v", inspectVariable, err)
	}
}

func keep(test string, cluster *sim.Cluster, value string) error {
	seconds, err := strconv.Atoi(value)
	if err != nil {
		return fmt.Errorf("%q is no number of seconds", value)
	}
	kubeconfig, err := cluster.Kubeconfig()
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "minikube-api-inspect-*")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "kubeconfig")
	if err := os.WriteFile(path, kubeconfig, 0o600); err != nil {
		return err
	}
	interrupted, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	// The test's own log may be held back until the test has ended.
	fmt.Fprintf(os.Stderr, "%s failed. Its cluster stays for %d s, or until Ctrl-C:\n  export KUBECONFIG='%s'\n", test, seconds, path)
	select {
	case <-time.After(time.Duration(seconds) * time.Second):
	case <-interrupted.Done():
	}
	return nil
}
