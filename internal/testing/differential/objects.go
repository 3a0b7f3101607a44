package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"golang.org/x/sync/errgroup"
)

// A question is one request about a sample.
type question struct {
	// Route is create, update, the name of a subresource, or one of the steps below.
	Route  string `json:"route"`
	Edits  []edit `json:"edits,omitempty"`
	Table  bool   `json:"table,omitempty"` // asks for the row that kubectl would show
	Theirs answer `json:"theirs"`
}

// Only two steps change what a server holds. Other writes are dry runs, so that no answer depends on another question.
const (
	stepDiscovery = "discovery"
	stepPut       = "put" // of an object that does not exist
	stepStore     = "store"
	stepSelectors = "selectors"
	stepDelete    = "delete"
)

// A script is all that is asked about one sample, in order.
type script struct {
	sample
	Collection string     `json:"collection"` // the path of the sample's resource
	Namespace  string     `json:"namespace,omitempty"`
	Questions  []question `json:"questions"`
}

// compareObjects spoils valid objects, a few fields at a time.
func compareObjects(ctx context.Context, o options, r *report) (err error) {
	ours, err := startOurs(ctx, apiOnly)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, ours.stop()) }()
	if o.replay != "" {
		return readRecording(o.replay, func(s *script) error { return s.run(ctx, o, r, nil, ours) })
	}

	theirs, err := startReal()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, theirs.stop()) }()
	scripts, err := generate(ctx, o, r, theirs)
	if err != nil {
		return err
	}
	for _, s := range scripts {
		if err := s.run(ctx, o, r, theirs, ours); err != nil {
			return err
		}
	}
	if o.record == "" {
		return nil
	}
	for _, s := range scripts {
		for i := 0; o.terse && i < len(s.Questions); i++ {
			s.Questions[i].Theirs.Message = ""
		}
	}
	return writeRecording(o.record, scripts)
}

// run asks the questions and compares the answers. Without theirs, the questions hold Kubernetes' answers already.
func (s *script) run(ctx context.Context, o options, r *report, theirs, ours *side) error {
	if !o.kinds.MatchString(s.kind()) || o.late() {
		s.Questions = nil
		return nil
	}
	t := trial{ours: &session{script: s, side: ours}, report: r}
	err := t.ours.prepare(ctx)
	if theirs != nil {
		t.theirs = &session{script: s, side: theirs}
		err = errors.Join(err, t.theirs.prepare(ctx))
	}
	var dryRuns errgroup.Group
	dryRuns.SetLimit(4)
	for i := 0; i < len(s.Questions) && err == nil; i++ {
		if q := &s.Questions[i]; q.Route == stepStore || q.Route == stepDelete {
			err = errors.Join(dryRuns.Wait(), t.run(ctx, q))
		} else {
			dryRuns.Go(func() error { return t.run(ctx, q) })
		}
	}
	if err := errors.Join(err, dryRuns.Wait()); err != nil {
		return fmt.Errorf("%s: %w", s.title(), err)
	}
	return nil
}

type trial struct {
	theirs, ours *session
	report       *report
}

func (t trial) run(ctx context.Context, q *question) error {
	d, ours, err := t.ask(ctx, q)
	if err != nil {
		return err
	}
	if len(q.Edits) == 0 && q.Route != stepPut && q.Theirs.Code != http.StatusNotFound && q.Theirs.Code >= http.StatusBadRequest {
		t.report.note("Kubernetes refuses the sample %s as it is, in %s: %v", t.ours.title(), q.Route, q.Theirs)
	}
	topic, shown := t.ours.kind()+" "+q.Route, *q
	if t.theirs != nil && t.report.isNew(topic, d) {
		shrink(q.Edits, func(fewer []edit) bool {
			smaller := question{Route: q.Route, Edits: fewer, Table: q.Table}
			again, answer, err := t.ask(ctx, &smaller)
			if err != nil || again.cause != d.cause {
				return false
			}
			d, ours, shown = again, answer, smaller
			return true
		})
	}
	example := ""
	if d.cause != "" {
		example = fmt.Sprintf("%s %s %v\nreal: %v\nours: %v", t.ours.title(), q.Route, shown.Edits, shown.Theirs, ours)
	}
	t.report.add(topic, d, example)
	return nil
}

func (t trial) ask(ctx context.Context, q *question) (d difference, ours answer, err error) {
	if t.theirs != nil {
		if q.Theirs, err = t.theirs.ask(ctx, q); err != nil {
			return d, ours, err
		}
	}
	ours, err = t.ours.ask(ctx, q)
	return compare(q.Theirs, ours), ours, err
}
