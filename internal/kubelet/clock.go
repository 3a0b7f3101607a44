package kubelet

import (
	"context"
	"math"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// forever is the length of a stage that does not end by itself.
const forever = time.Duration(math.MaxInt64)

// A clock is the only source of time for containers, probes and hooks.
type clock struct{ userland.Clock }

// withTimeout is context.WithTimeout on this clock.
func (c clock) withTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := c.AfterFunc(d, func() { cancel(context.DeadlineExceeded) })
	return ctx, func() {
		stop()
		cancel(nil)
	}
}

// sleep reports whether the time passed before ctx ended.
func (c clock) sleep(ctx context.Context, d time.Duration) bool {
	nap, cancel := c.withTimeout(ctx, d)
	defer cancel()
	<-nap.Done()
	return ctx.Err() == nil
}

// seconds converts a field of the API, whose largest values would overflow a Duration.
func seconds[N int32 | int64](n N) time.Duration {
	return time.Duration(min(n, math.MaxInt32)) * time.Second
}
