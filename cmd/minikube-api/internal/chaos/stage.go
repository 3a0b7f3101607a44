package chaos

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// The phases of a run on a stage. The clients work in the first three.
const (
	waiting  = "waiting"
	Striking = "striking"
	Paused   = "paused"
	Checking = "checking"
	over     = "over"
)

const (
	maxSlowdown = 10
	// notice is how long a fault is announced before it falls.
	notice = 2 * time.Second
	beat   = 50 * time.Millisecond
)

// A Stage lets a presenter pace one run, and tells an audience how it stands.
type Stage struct {
	faults func() []time.Time

	mu       sync.Mutex
	progress Progress
	run      *run // from when its clients start
}

// Progress is how a run stands.
type Progress struct {
	Phase    string `json:"phase"`
	Slowdown int    `json:"slowdown"`
	// Caption says in a sentence what was just done, or what is Coming.
	Caption string `json:"caption"`
	Coming  bool   `json:"coming"`
	Tally   *Tally `json:"tally"` // nil until the clients start

	// A run that is over has these, unless an error left it without a verdict.
	Headline []string  `json:"headline"`
	Verdicts []Verdict `json:"verdicts"`
	Passed   bool      `json:"passed"`
}

// Pace is a presenter's order. What is left at zero stays as it is.
type Pace struct {
	Phase    string // Striking, Paused or Checking
	Slowdown int    // by which every wait is multiplied
}

// NewStage returns a stage on which no fault falls until it is told to start. A presenter also breaks things by
// hand, so it is given a way to learn the times of all faults.
func NewStage(faults func() []time.Time) *Stage {
	return &Stage{faults: faults, progress: Progress{Phase: waiting, Slowdown: 1}}
}

// Set starts, pauses, slows or ends the faults.
func (s *Stage) Set(pace Pace) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch p := &s.progress; {
	case p.Phase == Checking || p.Phase == over:
		return errors.New("the faults of this run are over")
	case pace.Phase == Paused && p.Phase == waiting:
		return errors.New("the faults have not started")
	case pace.Phase == Striking || pace.Phase == Paused || pace.Phase == Checking:
		p.Phase = pace.Phase
	case pace.Slowdown < 1 || pace.Slowdown > maxSlowdown:
		return fmt.Errorf("a run can be slowed 1 to %d times, not %d", maxSlowdown, pace.Slowdown)
	default:
		p.Slowdown = pace.Slowdown
	}
	return nil
}

// Progress returns how the run stands.
func (s *Stage) Progress() *Progress {
	s.mu.Lock()
	progress, r := s.progress, s.run
	s.mu.Unlock()
	if r != nil && progress.Tally == nil {
		progress.Tally = r.tally()
	}
	return &progress
}

// with lends the progress, unless the run has no stage.
func (s *Stage) with(use func(*Progress)) {
	if s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		use(&s.progress)
	}
}

func (s *Stage) caption(step Step, coming bool) {
	if sentence := step.sentence(); sentence != "" {
		s.with(func(p *Progress) { p.Caption, p.Coming = sentence, coming })
	}
}

func (s *Stage) end(report *Report) {
	s.with(func(p *Progress) {
		if p.Phase = over; report != nil {
			p.Tally, p.Headline, p.Passed = report.Tally, report.headline(), report.Passed()
			for _, v := range report.Verdicts {
				v.Violations = append([]string{}, v.Violations[:min(len(v.Violations), shownViolations)]...)
				p.Verdicts = append(p.Verdicts, v)
			}
		}
	})
}

// pass lets a time go by at the presenter's pace, and reports whether the faults are to go on.
func (s *Stage) pass(ctx context.Context, left time.Duration) bool {
	for {
		var now Progress
		s.with(func(p *Progress) { now = *p })
		switch {
		case now.Phase == Checking || now.Phase == Striking && left <= 0:
			return now.Phase == Striking && ctx.Err() == nil
		case now.Phase == Striking:
			left -= beat / time.Duration(now.Slowdown)
		}
		if !sleep(ctx, beat) {
			return false
		}
	}
}

// wait comes before each step, and is all of a sleep. It reports whether the faults are to go on.
func (r *run) wait(ctx context.Context, step Step) bool {
	var planned time.Duration
	if step.action == sleepStep {
		planned = step.duration
	}
	if r.Stage == nil {
		return sleep(ctx, planned)
	}
	// What the audience is given beyond the plan does not count towards the run's duration.
	defer func(from time.Duration) { r.held += max(r.now()-from-planned, 0) }(r.now())
	if !actions[step.action].fault {
		return r.Stage.pass(ctx, planned)
	}
	r.Stage.caption(step, true)
	return r.Stage.pass(ctx, notice)
}
