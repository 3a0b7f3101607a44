package sim_test

import (
	"context"
	"errors"
	"net"
	"path/filepath"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/minikubeapi/minikube-api/sim"
)

func TestCredentialsOutliveARestore(t *testing.T) {
	t.Parallel()
	for name, dir := range map[string]string{"from a data directory": t.TempDir(), "from none": ""} {
		t.Run(name, func(t *testing.T) {
			config, snapshot := bareConfig, filepath.Join(t.TempDir(), "snapshot.db")
			config.DataDir = dir
			old, err := sim.Start(t.Context(), config)
			noError(t, err)
			defer old.Close()
			noError(t, old.SaveSnapshot(t.Context(), snapshot))

			config.DataDir, config.Restore = "", snapshot
			restored, err := sim.Start(t.Context(), config)
			noError(t, err)
			defer restored.Close()
			credentials := old.RESTConfig()
			credentials.Host = restored.RESTConfig().Host
			_, err = kubernetes.NewForConfigOrDie(credentials).CoreV1().Namespaces().List(t.Context(), metav1.ListOptions{})
			noError(t, err)
		})
	}
}

// The start is waiting for the secrets, from an etcd that does not answer, when it is interrupted.
func TestAnInterruptedStartSaysOnlyThat(t *testing.T) {
	t.Parallel()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	noError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var accepting sync.WaitGroup
	defer accepting.Wait()
	defer silent.Close()
	accepting.Go(func() {
		defer cancel()
		if conn, err := silent.Accept(); err == nil {
			conn.Close()
		}
	})
	_, err = sim.Start(ctx, sim.Config{EtcdServers: []string{"http://" + silent.Addr().String()}})
	if !errors.Is(err, context.Canceled) || err.Error() != "the start was interrupted: context canceled" {
		t.Errorf("got the error %v", err)
	}
}
