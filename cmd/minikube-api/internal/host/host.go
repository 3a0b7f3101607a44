package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"k8s.io/klog/v2"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/dashboard"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/trace"
	"github.com/minikubeapi/minikube-api/internal/report"
	"github.com/minikubeapi/minikube-api/sim"
)

// Host is a cluster that other processes can reach.
type Host struct {
	Cluster *sim.Cluster
	// Server answers the cluster's control actions, and takes pages to serve beside them.
	Server    *control.Server
	Dashboard *dashboard.Dashboard
	Folder    Folder

	verdict verdict
	undo    []func() error
}

// Start returns a running cluster. The context bounds only the start.
func Start(ctx context.Context, options Options) (*Host, error) {
	// Kubernetes' libraries log what they meet, and in a cluster that is broken on purpose they meet a lot.
	silenceLibraries()
	h := &Host{}
	if err := h.start(ctx, options); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

var silenceLibraries = sync.OnceFunc(func() { klog.SetSlogLogger(slog.New(slog.DiscardHandler)) })

func (h *Host) start(ctx context.Context, options Options) error {
	config, err := options.config()
	if err != nil {
		return err
	}
	if err := h.serveControl(); err != nil {
		return err
	}
	timeline := trace.New()
	config.Logger = slog.New(slog.NewMultiHandler(timeline, report.Panics(h.verdict.note),
		slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})))
	if h.Cluster, err = sim.Start(ctx, config); err != nil {
		return err
	}
	h.undo = append(h.undo, h.Cluster.Close)
	offer(h.Server, h.Cluster, &h.verdict)
	h.offerTesting()
	timeline.Offer(h.Server)
	h.Dashboard = dashboard.Offer(h.Server, h.Cluster, timeline, config.EtcdTLS)
	h.undo = append(h.undo, h.Dashboard.Close)
	return h.publish(options)
}

func (h *Host) serveControl() (err error) {
	if h.Server, err = control.Listen(); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- h.Server.Run(ctx) }()
	h.undo = append(h.undo, func() error {
		stop()
		return <-done
	})
	return nil
}

func (h *Host) publish(options Options) error {
	pattern := privatePattern
	if options.Findable {
		sweep()
		pattern = findablePattern
	}
	path, err := os.MkdirTemp("", pattern)
	if err != nil {
		return err
	}
	h.undo = append(h.undo, func() error { return os.RemoveAll(path) })
	h.Folder = Folder{Control: h.Server.Client(), EtcdTLS: options.etcdctlVariables()}
	if h.Folder.Path, err = filepath.Abs(path); err != nil {
		return err
	}
	kubeconfig, err := h.Cluster.Kubeconfig()
	if err != nil {
		return err
	}
	if !options.Unlinked {
		if err := h.Folder.link(); err != nil {
			return err
		}
	}
	record, err := h.Folder.fill(kubeconfig)
	if err == nil {
		h.undo = append(h.undo, record.Close)
	}
	return err
}

// Close stops the cluster and removes its folder.
func (h *Host) Close() (err error) {
	for _, undo := range slices.Backward(h.undo) {
		err = errors.Join(err, undo())
	}
	h.undo = nil
	return err
}

// Environ returns the whole environment of a command that is to use this cluster.
func (h *Host) Environ() []string {
	return append(h.Folder.environ(h.Cluster.EtcdEndpoints()), h.PageVariable())
}

// Invitation says where the dashboard is.
func (h *Host) Invitation() string { return "Dashboard: " + h.Server.PageURL() }

// Greeting says how to reach the cluster from another terminal.
func (h *Host) Greeting() string {
	return fmt.Sprintf(`The cluster is running at %s.

%s

In another terminal:

  minikube-api kubectl get namespaces
  minikube-api etcdctl get /registry --prefix --keys-only
  minikube-api member list

For your own kubectl, helm, k9s or etcdctl:

  export KUBECONFIG=%s
  export ETCDCTL_ENDPOINTS=%s
  export %s=%s
`, h.Cluster.RESTConfig().Host, h.Invitation(), quote(h.Folder.Kubeconfig()),
		quote(strings.Join(h.Cluster.EtcdEndpoints(), ",")), clusterVariable, quote(h.Folder.Path))
}
