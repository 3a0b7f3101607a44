package loop_test

import (
	"context"
	"log/slog"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
	"github.com/minikubeapi/minikube-api/sim/simtest"
)

// user is who the tests' controllers are, so that faults can single them out.
const user = "controller"

// harness is a cluster in which nothing runs but one controller of the test's.
type harness struct {
	*clustertest.Cluster
	config  *rest.Config
	logger  *slog.Logger
	monitor loop.Monitor
}

func newHarness(t *testing.T) *harness {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Nodes: sim.None, Controllers: []string{}})
	config, err := c.UserConfig(user, "system:masters")
	c.Must(err)
	return &harness{Cluster: c, config: config}
}

// background runs a function until the test ends.
func (h *harness) background(run func(context.Context) error) {
	var task sync.WaitGroup
	task.Go(func() {
		if err := run(h.T.Context()); err != nil {
			h.T.Error(err)
		}
	})
	h.T.Cleanup(task.Wait)
}

func (h *harness) start(setup func(*loop.Controller) loop.Reconciler) {
	group, err := loop.NewGroup("test", user, func(string) *rest.Config { return h.config }, h.logger)
	h.Must(err)
	group.Add("test", user, setup)
	h.background(func(ctx context.Context) error { return group.Run(h.monitor.Context(ctx)) })
}

// onSecrets starts a controller that each Secret wakes.
func (h *harness) onSecrets(reconcile loop.Reconciler) {
	h.start(func(c *loop.Controller) loop.Reconciler {
		loop.Watch(c, loop.Self[*corev1.Secret])
		return reconcile
	})
}

func (h *harness) settle() {
	h.T.Helper()
	simtest.WaitFor(h.T, nil, func(ctx context.Context) (any, error) { return nil, h.monitor.Settle(ctx, "test") })
}

// delayWatch lets the controller's cache of a resource fall behind, until the fault is removed.
func (h *harness) delayWatch(resource string) *sim.ActiveFault {
	return simtest.Inject(h.T, h.Cluster.Cluster, sim.Fault{Match: sim.Match{User: user, Resource: resource}, Watch: sim.HoldWatch})
}

func (h *harness) eventually(condition func() bool) {
	h.T.Helper()
	simtest.WaitFor(h.T, true, func(context.Context) (bool, error) { return condition(), nil })
}

func secret(name string) string { return clustertest.Object("v1", "Secret", name, "") }
