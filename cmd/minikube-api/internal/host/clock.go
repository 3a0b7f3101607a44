package host

import (
	"context"
	"time"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control"
	"github.com/minikubeapi/minikube-api/internal/parts"
	"github.com/minikubeapi/minikube-api/sim"
)

func offerClock(s *control.Server, c *sim.Cluster) {
	read := func() control.Clock {
		return control.Clock{Time: c.Now().UTC(), Ahead: parts.Of(c).Clock.Offset().String()}
	}
	control.Handle(s, "clock", query(read))
	control.Handle(s, "clock/advance", func(ctx context.Context, d time.Duration) (control.Clock, error) {
		err := c.AdvanceClock(ctx, d)
		return read(), err
	})
}
