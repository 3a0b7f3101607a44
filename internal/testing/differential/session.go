package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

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
	case q.Route == stepDiscovery:
		return s.discovery(ctx)
	case q.Route == stepSelectors:
		return s.selectors(ctx)
	case q.Route == stepPut:
		base = s.Object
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
	if q.Table {
		r.accept = asTable
		got, err := s.send(ctx, r)
		return got.cells(), err
	}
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
			path, value, _ := strings.Cut(s.Settled, "=")
			return valueAt(stored, path) == value, err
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
