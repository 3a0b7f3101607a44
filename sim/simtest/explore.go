package simtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime/debug"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/explore"
	"github.com/minikubeapi/minikube-api/internal/parts"
	"github.com/minikubeapi/minikube-api/sim"
)

// stepTime is the limit of a step, as it is of a lesson's command.
const stepTime = time.Minute

// A Step is one thing that a user does. It need not wait for the controller, and must do the same in every run.
type Step = func(ctx context.Context, cluster *sim.Cluster) error

// Exploration describes a search for a controller's bugs. Controller and Steps are required. All of its functions
// are called many times, and for several clusters at once.
type Exploration struct {
	// Controller runs the controller until its context ends, which stands for a crash. It must begin with nothing
	// remembered. With controller-runtime, set SkipNameValidation, and turn off the ports for metrics and probes.
	Controller func(ctx context.Context, config *rest.Config) error
	// Steps are the workload.
	Steps []Step
	// Load are files and folders of CRDs and other manifests, to apply before the controller starts.
	Load []string
	// Cluster describes each run's cluster, which by default has one etcd member.
	Cluster sim.Config

	// Faults are those to try, out of crash, lost-reply, failed-write, lag, missed-state, stale and second-leader.
	// None means all.
	Faults []string
	// Replay is a token from a report, and tries only that plan.
	Replay string
	// Invariants must return nil at every revision. They get all objects but Events and Leases, and may not change them.
	Invariants []func(objects []*unstructured.Unstructured) error
	// Expected are differences that are no finding, as KIND[/NAME][:FIELD]: "Widget:status.restarts", "Job/backup-*".
	Expected []string

	// Budget is the time after which no more plans are tried. Zero means no limit.
	Budget time.Duration
	// Patience is how long the controller may be silent in a wrong state, and must be longer than its timers: 10 s
	// by default.
	Patience time.Duration
	// Parallel is the most runs at once: 4 for each processor by default, up to 16.
	Parallel int
}

// Explore learns what a controller does in a few clean runs, and then tries a fault wherever one could matter, each
// in a fresh cluster. The test fails with each cause that it finds, and its log says which faults were not reached.
func Explore(t testing.TB, e Exploration) {
	t.Helper()
	if e.Controller == nil {
		t.Fatal("an Exploration needs a Controller")
	}
	e.Cluster.Logger = reportingPanics(t, e.Cluster.Logger)
	if err := e.prepare(t.Context(), filepath.Join(t.TempDir(), "checkpoint")); err != nil {
		t.Fatalf("cannot explore: %v", err)
	}
	report, err := explore.Run(t.Context(), explore.Config{
		Start: e.start, Steps: len(e.Steps), Faults: e.Faults, Replay: e.Replay, Invariants: e.Invariants, Expected: e.Expected,
		Budget: e.Budget, Patience: e.Patience, Parallel: e.Parallel,
		Progress: func(text string, phase bool) {
			if phase {
				t.Log(text)
			}
		},
	})
	if err != nil {
		t.Fatalf("cannot explore: %v", err)
	}
	for _, finding := range report.Findings {
		t.Error(finding.Text(func(token string) string { return fmt.Sprintf("%q", token) }))
	}
	t.Log(report.Summary())
}

// prepare makes the checkpoint from which every run starts.
func (e *Exploration) prepare(ctx context.Context, checkpoint string) (err error) {
	c := &e.Cluster
	if c.DataDir != "" || c.Listen != "" || len(c.EtcdServers) > 0 {
		return errors.New("each run has a fresh cluster, so there is no place for DataDir, Listen or EtcdServers")
	}
	c.Members, c.LeaseDuration, c.NodeGracePeriod = cmp.Or(c.Members, 1), cmp.Or(c.LeaseDuration, explore.Grace), cmp.Or(c.NodeGracePeriod, explore.Grace)
	first, err := sim.Start(ctx, *c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, first.Close()) }()
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	if len(e.Load) > 0 {
		if _, err := first.ApplyFiles(ctx, e.Load...); err != nil {
			return err
		}
	}
	if err := first.Settle(ctx); err != nil {
		return err
	}
	c.Restore, c.Checkpoint = "", checkpoint
	return first.SaveCheckpoint(ctx, checkpoint)
}

func (e *Exploration) start(ctx context.Context) (*explore.Cluster, error) {
	cluster, err := sim.Start(ctx, e.Cluster)
	if err != nil {
		return nil, err
	}
	inside := parts.Of(cluster)
	return &explore.Cluster{
		Etcd: inside.Etcd, Faults: inside.Faults, UserConfig: cluster.UserConfig, Settle: cluster.Settle, Close: cluster.Close,
		Controller: func(ctx context.Context, config *rest.Config, output io.Writer) (err error) {
			defer func() {
				if value := recover(); value != nil {
					err = fmt.Errorf("panic: %v", value)
					fmt.Fprintf(output, "%v\n%s", err, debug.Stack())
				}
			}()
			return e.Controller(ctx, config)
		},
		Step: func(ctx context.Context, n int) error {
			ctx, cancel := context.WithTimeout(ctx, stepTime)
			defer cancel()
			return e.Steps[n-1](ctx, cluster)
		},
	}, nil
}
