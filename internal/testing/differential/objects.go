package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"
)

// A question is one request about a sample.
type question struct {
	// Route is create, update, the name of a subresource, or one of the steps of a script that are no dry runs.
	Route  string `json:"route"`
	Edits  []edit `json:"edits,omitempty"`
	Theirs answer `json:"theirs"`
}

// The steps that change what a server holds. All else is a dry run, so that no answer depends on another question.
const (
	stepStore  = "store"
	stepDelete = "delete"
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
	if o.record != "" {
		return writeRecording(o.record, scripts, o.terse)
	}
	return nil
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
	if len(q.Edits) == 0 && q.Theirs.Code != http.StatusNotFound && q.Theirs.Code >= http.StatusBadRequest {
		t.report.note("Kubernetes refuses the sample %s as it is, in %s: %v", t.ours.title(), q.Route, q.Theirs)
	}
	topic, shown := t.ours.kind()+" "+q.Route, *q
	if t.theirs != nil && t.report.isNew(topic, d) {
		shrink(q.Edits, func(fewer []edit) bool {
			smaller := question{Route: q.Route, Edits: fewer}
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

// A session is a script under way on one side.
type session struct {
	*script
	*side
	stored object // written by stepStore, while nothing else is asked
}

// prepare creates what the sample needs, and waits until its resource is served.
func (s *session) prepare(ctx context.Context) error {
	if s.Namespace != "" {
		namespace := object{"metadata": object{"name": s.Namespace}}
		if _, err := s.must(ctx, request{method: http.MethodPost, path: "/api/v1/namespaces", body: namespace}); err != nil {
			return err
		}
	}
	if s.Definition == nil {
		return nil
	}
	if _, err := s.must(ctx, request{method: http.MethodPost, path: definitionsPath, body: s.Definition}); err != nil {
		return err
	}
	// Kubernetes holds back each create for two seconds while a definition is less than five seconds old.
	return poll(ctx, func() (bool, error) {
		began := time.Now()
		got, err := s.send(ctx, request{method: http.MethodPost, path: s.Collection + "?dryRun=All", body: s.Object})
		return got.code != http.StatusNotFound && time.Since(began) < 2*time.Second, err
	})
}

func (s *session) ask(ctx context.Context, q *question) (answer, error) {
	r := request{method: http.MethodPut, path: s.Collection + "/" + s.name()}
	base := s.stored
	switch action, isAction := s.Actions[q.Route]; {
	case q.Route == stepStore:
		return s.store(ctx)
	case q.Route == stepDelete:
		got, err := s.send(ctx, request{method: http.MethodDelete, path: r.path})
		kind := reply{code: got.code, body: []byte(compact(object{"kind": got.object()["kind"]}))}
		return kind.answer(nil), err
	case q.Route == "create":
		r.method, r.path, base = http.MethodPost, s.Collection, s.Object
	case isAction && q.Route == "scale":
		r.path, base = r.path+"/scale", action
	case isAction:
		r.method, r.path, base = http.MethodPost, r.path+"/"+q.Route, action
	case q.Route != "update":
		r.path += "/" + q.Route
	}
	if base == nil {
		return answer{Message: "the sample itself was refused"}, nil
	}
	sent := edited(base, q.Edits...)
	r.path, r.body = r.path+"?dryRun=All", sent
	got, err := s.send(ctx, r)
	return got.answer(sent), err
}

// store creates the sample, for the updates to start from.
func (s *session) store(ctx context.Context) (answer, error) {
	created, err := s.send(ctx, request{method: http.MethodPost, path: s.Collection, body: s.Object})
	if err != nil || !created.ok() {
		return created.answer(nil), err
	}
	item, stored := s.Collection+"/"+s.name(), created.object()
	if s.Settled != "" {
		err = poll(ctx, func() (bool, error) {
			stored, err = s.must(ctx, request{method: http.MethodGet, path: item})
			return valueAt(stored, s.Settled) != nil, err
		})
	}
	if s.Status != nil && err == nil {
		var got reply
		if got, err = s.send(ctx, request{method: http.MethodPut, path: item + "/status", body: edited(stored, edit{"status": s.Status})}); !got.ok() {
			return got.answer(nil), err
		}
		stored = got.object()
	}
	s.stored = edited(stored, edit{"metadata/managedFields": nil})
	a := created.answer(s.Object)
	a.Stored = changes(s.Object, stored)
	return a, err
}

// must makes a request that has to succeed.
func (s *side) must(ctx context.Context, r request) (object, error) {
	got, err := s.send(ctx, r)
	if err == nil && !got.ok() {
		err = fmt.Errorf("%s %s: %d %s", r.method, r.path, got.code, strings.TrimSpace(string(got.body)))
	}
	return got.object(), err
}

func poll(ctx context.Context, done func() (bool, error)) error {
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) { return done() })
}

// onlyDryRun reports whether a server would dial what the kind's objects name, were one stored.
func onlyDryRun(kind string) bool {
	return slices.Contains([]string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "APIService"}, kind)
}
