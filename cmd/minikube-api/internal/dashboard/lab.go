package dashboard

import (
	"cmp"
	"context"
	"fmt"

	"github.com/minikubeapi/minikube-api/raftlab"
)

// Each step replays the whole run, so a run is kept short enough for that to be quick.
const (
	maxLabCommands = 2000
	maxLabTicks    = 3000
	maxLabLine     = 200
	shownEvents    = 200
)

// A labStep is a run so far, and what to do next. The page keeps the run, so each page has a lab of its own.
type labStep struct {
	Script  []string
	Command string
}

type labAnswer struct {
	raftlab.State
	Said string `json:"said"`
}

func runLab(ctx context.Context, step labStep) (answer labAnswer, err error) {
	if len(step.Script) > maxLabCommands {
		return answer, fmt.Errorf("a run on this page has at most %d commands; start again", maxLabCommands)
	}
	lab, err := raftlab.New(raftlab.Config{})
	if err != nil {
		return answer, err
	}
	for _, line := range append(step.Script, step.Command) {
		if len(line) > maxLabLine {
			return answer, fmt.Errorf("a command has at most %d characters", maxLabLine)
		}
		if answer.Said, err = lab.Do(line); err != nil || ctx.Err() != nil {
			return answer, cmp.Or(err, ctx.Err())
		}
	}
	if answer.State = lab.State(); answer.Tick > maxLabTicks {
		return answer, fmt.Errorf("a run on this page has at most %d ticks; start again", maxLabTicks)
	}
	answer.Events = answer.Events[max(len(answer.Events)-shownEvents, 0):]
	return answer, nil
}

// followLab takes the state of the lab that a lesson's command has just moved.
func (d *Dashboard) followLab(_ context.Context, state raftlab.State) (struct{}, error) {
	state.Events = state.Events[max(len(state.Events)-shownEvents, 0):]
	d.lab.Store(&state)
	return struct{}{}, nil
}
