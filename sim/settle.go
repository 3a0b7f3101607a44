package sim

import "context"

// Settle waits until the built-in controllers and the nodes have seen every change and have nothing more to
// write. That need not be success: a Pod that cannot be scheduled is settled. Nor does it wait for timers, such
// as a container's back-off. If ctx ends first, the error says who was still at work.
func (c *Cluster) Settle(ctx context.Context) error {
	return c.monitor.Settle(ctx, c.config.leases()...)
}
