package dashboard

import (
	"context"
	"errors"
	"time"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/chaos"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/trace"
)

// NewStage returns the stage for a run of chaos, which the page then shows and paces.
func (d *Dashboard) NewStage() *chaos.Stage {
	stage := chaos.NewStage(func() (times []time.Time) {
		for _, line := range d.timeline.List(trace.Query{Turns: true}).Lines {
			if line.Kind == "fault" && !line.Repair {
				times = append(times, line.Time)
			}
		}
		return times
	})
	d.stage.Store(stage)
	return stage
}

func (d *Dashboard) pace(_ context.Context, pace chaos.Pace) (struct{}, error) {
	stage := d.stage.Load()
	if stage == nil {
		return struct{}{}, errors.New(`this cluster has no run to pace: "minikube-api demo" and "minikube-api chaos --dashboard" start one`)
	}
	return struct{}{}, stage.Set(pace)
}
