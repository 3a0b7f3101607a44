package sim

import (
	"context"
	"time"

	"github.com/minikubeapi/minikube-api/internal/quiet"
)

// Settle waits until the built-in controllers and the nodes have seen every change and have nothing more to
// write. That need not be success: a Pod that cannot be scheduled is settled. Nor does it wait for timers, such
// as a container's back-off. If ctx ends first, the error says who was still at work.
func (c *Cluster) Settle(ctx context.Context) error {
	return c.monitor.Settle(ctx, c.config.leases()...)
}

// WaitQuiet is [Cluster.Settle] for a cluster with your own controller on it, of which only the requests can be
// seen. It returns once nothing has changed and no client has asked anything new for a time, which must be longer
// than the controller's longest pause. A busy machine makes the wait longer. Events, Leases, and requests that only
// repeat an earlier one, as in polling, do not break the silence.
func (c *Cluster) WaitQuiet(ctx context.Context, silence time.Duration) error {
	meter := quiet.NewMeter(func(user string) bool { return !quiet.BuiltIn(user) })
	defer c.faults.Tap(meter.Tap)()
	return meter.Wait(ctx, silence, c.Settle)
}
