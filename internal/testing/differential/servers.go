package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/minikubeapi/minikube-api/sim"
)

// A side is one of the two servers. On both the client is admin, in system:masters, by a certificate.
type side struct {
	config     *rest.Config
	client     *http.Client
	kubeconfig []byte
	stop       func() error
}

// apiOnly is our cluster as envtest's is: with no controllers and no nodes.
var apiOnly = sim.Config{Members: 1, Controllers: []string{}, Nodes: sim.None}

func startOurs(ctx context.Context, config sim.Config) (*side, error) {
	cluster, err := sim.Start(ctx, config)
	if err != nil {
		return nil, err
	}
	s := &side{stop: cluster.Close}
	if s.config, err = cluster.UserConfig("admin", "system:masters"); err == nil {
		s.kubeconfig, err = cluster.Kubeconfig()
	}
	return s.connect(err)
}

// startReal starts etcd and kube-apiserver.
func startReal() (*side, error) {
	if !isolated() {
		return nil, errors.New("the real programs run only in a network namespace that has nothing but loopback")
	}
	log.SetLogger(logr.Discard())
	environment := &envtest.Environment{
		UseExistingCluster: new(false), ControlPlaneStartTimeout: 5 * time.Minute, ControlPlaneStopTimeout: time.Minute,
	}
	environment.ControlPlane.GetAPIServer().Configure().
		Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").
		Set("service-cluster-ip-range", "10.0.0.0/16").Set("service-account-issuer", "https://kubernetes.default.svc")
	config, err := environment.Start()
	if err != nil {
		return nil, fmt.Errorf("starting the real programs: %w", err)
	}
	return (&side{config: config, kubeconfig: environment.KubeConfig, stop: environment.Stop}).connect(nil)
}

// connect makes the client. It stops the server if that fails, or if an earlier step did.
func (s *side) connect(err error) (*side, error) {
	if err == nil {
		s.config.QPS, s.config.UserAgent, s.config.WarningHandlerWithContext = -1, "differential", rest.NoWarnings{}
		s.client, err = rest.HTTPClientFor(s.config)
	}
	if err != nil {
		return nil, errors.Join(err, s.stop())
	}
	return s, nil
}

// realProgram returns the path of one of Kubernetes' programs.
func realProgram(name string) string { return filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), name) }

// isolate starts this program afresh in a network namespace of its own, unless it is in one.
func isolate() error {
	if _, err := os.Stat(realProgram("kube-apiserver")); err != nil {
		return fmt.Errorf("set KUBEBUILDER_ASSETS to a folder with the real etcd and kube-apiserver: %w", err)
	}
	if isolated() {
		return nil
	}
	unshare, err := exec.LookPath("unshare")
	if err != nil {
		return fmt.Errorf("the real programs need a network namespace, which takes Linux: %w", err)
	}
	args := []string{unshare, "--net", "--map-root-user", "sh", "-c", `ip link set lo up && exec "$@"`, "sh"}
	return syscall.Exec(unshare, append(args, os.Args...), os.Environ())
}

func isolated() bool {
	interfaces, err := net.Interfaces()
	return err == nil && !slices.ContainsFunc(interfaces, func(i net.Interface) bool {
		return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0
	})
}
