package exploration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson"
	"github.com/minikubeapi/minikube-api/internal/explore"
	"github.com/minikubeapi/minikube-api/internal/parts"
)

// Exploration is what the command line asks for.
type Exploration struct {
	explore.Config
	Workload   *lesson.Lesson
	Controller []string // a program and its arguments
	Cluster    host.Options
	Load       []string
	// Rules are invariants, in CEL.
	Rules []string
	// Show, if any, is given the cluster of a replay as it starts. That cluster then stays until Close.
	Show func(*host.Host)

	shown *lesson.Workload
}

// Run explores.
func (e *Exploration) Run(ctx context.Context) (*explore.Report, error) {
	if _, err := exec.LookPath(e.Controller[0]); err != nil && e.Controller[0] != "kubectl" && e.Controller[0] != "minikube-api" {
		return nil, fmt.Errorf("cannot run the controller %s: %w", e.Controller[0], errors.Unwrap(err))
	}
	for _, rule := range e.Rules {
		invariant, err := compile(rule)
		if err != nil {
			return nil, err
		}
		e.Invariants = append(e.Invariants, invariant)
	}
	dir, err := os.MkdirTemp("", "minikube-api-explore-*")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := e.prepare(ctx, filepath.Join(dir, "checkpoint")); err != nil {
		return nil, err
	}
	e.Steps = e.Workload.Steps()
	e.Start = func(ctx context.Context) (*explore.Cluster, error) { return e.start(ctx, false) }
	e.StartReplay = func(ctx context.Context) (*explore.Cluster, error) { return e.start(ctx, e.Show != nil) }
	return explore.Run(ctx, e.Config)
}

// prepare makes the checkpoint from which every run starts.
func (e *Exploration) prepare(ctx context.Context, checkpoint string) (err error) {
	c := &e.Cluster
	if c.DataDir != "" || c.Listen != "" || len(c.EtcdServers) > 0 {
		return errors.New("each run has a fresh cluster, so there is no place for --data-dir, --listen or --etcd-servers")
	}
	c.Members, c.LeaseDuration, c.NodeGracePeriod = cmp.Or(c.Members, 1), cmp.Or(c.LeaseDuration, explore.Grace), cmp.Or(c.NodeGracePeriod, explore.Grace)
	first, err := host.Start(ctx, *c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, first.Close()) }()
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	if len(e.Load) > 0 {
		if _, err := first.Cluster.ApplyFiles(ctx, e.Load...); err != nil {
			return err
		}
	}
	if err := first.Cluster.Settle(ctx); err != nil {
		return err
	}
	c.Restore, c.Checkpoint = "", checkpoint
	return first.Cluster.SaveCheckpoint(ctx, checkpoint)
}

func (e *Exploration) start(ctx context.Context, show bool) (*explore.Cluster, error) {
	workload, err := e.Workload.Begin(ctx, e.Cluster)
	if err != nil {
		return nil, err
	}
	h, inside := workload.Host, parts.Of(workload.Host.Cluster)
	cluster := &explore.Cluster{
		Etcd: inside.Etcd, Faults: inside.Faults, UserConfig: h.Cluster.UserConfig, Settle: h.Cluster.Settle,
		Controller: func(ctx context.Context, config *rest.Config, output io.Writer) error {
			return h.RunAs(ctx, config, output, e.Controller)
		},
		Step: workload.Step, Close: workload.Close,
	}
	if show {
		e.shown, cluster.Close = workload, func() error { return nil }
		e.Show(h)
	}
	return cluster, nil
}

// Close stops the cluster that was shown, if any.
func (e *Exploration) Close() error {
	if e.shown == nil {
		return nil
	}
	return e.shown.Close()
}
