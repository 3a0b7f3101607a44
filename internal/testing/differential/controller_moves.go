package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// A move is one thing that a user or a node does.
type move struct {
	// Do is create, add, edit, status, delete, delete-foreground, delete-orphan, hold or release. Between the last
	// two, the nodes let no Pod finish stopping.
	Do string `json:"do"`
	// On is the resource of which one object is picked, or empty for the workload itself.
	On string `json:"of"`
	// Edit is the change to make, or for add the whole object. RUN in it stands for the namespace.
	Edit edit `json:"edit"`
	// Once keeps a run from making the move again.
	Once bool `json:"once"`

	pick    int
	interim bool // what it leads to is waited for, and not compared
}

func (m move) String() string {
	target := ""
	if m.On != "" {
		target = fmt.Sprintf(" %s[%d]", m.On, m.pick)
	}
	return strings.TrimSpace(fmt.Sprint(m.Do, target, " ", m.Edit))
}

// A stage is one run's namespace on one side.
type stage struct {
	*testbed
	*workload
	namespace string
	images    map[string]string // by the name of each ReplicaSet or ControllerRevision so far, which its Pods may outlive
}

func (s *stage) prepare(ctx context.Context) error {
	_, err := s.must(ctx, request{method: http.MethodPost, path: "/api/v1/namespaces", body: object{"metadata": object{"name": s.namespace}}})
	if err == nil && s.OwnNodes {
		err = s.addNodes(ctx, s.namespace, 1)
	}
	return err
}

// clear removes a run's own nodes, and what runs on them, since each would slow every later run.
func (s *stage) clear(ctx context.Context) error {
	if !s.OwnNodes || ctx.Err() != nil {
		return nil
	}
	s.hold(s.namespace, false)
	_, workloadErr := s.must(ctx, request{method: http.MethodDelete, path: s.collection(s.Object)})
	_, nodesErr := s.must(ctx, request{method: http.MethodDelete, path: "/api/v1/nodes?labelSelector=pool=" + s.namespace})
	return errors.Join(workloadErr, nodesErr)
}

func (s *stage) collection(obj object) string {
	root := "/apis/"
	if obj["apiVersion"] == "v1" {
		root = "/api/"
	}
	return fmt.Sprint(root, obj["apiVersion"], "/namespaces/", s.namespace, "/", strings.ToLower(fmt.Sprint(obj["kind"])), "s")
}

// make returns the status code of a move, or 0 if it had nothing to act on.
func (s *stage) make(ctx context.Context, m move) (int, error) {
	r := request{method: http.MethodPost}
	switch m.Do {
	case "hold", "release":
		s.hold(s.namespace, m.Do == "hold")
		return 0, nil
	case "add":
		r.path, r.body = s.collection(m.Edit), s.filledIn(m.Edit, m)
	case "create":
		r.path, r.body = s.collection(s.Object), s.filledIn(edited(s.Object, m.Edit), m)
	default:
		if r.path = s.target(m); r.path == "" {
			return 0, nil
		}
		if m.Do == "edit" || m.Do == "status" {
			return s.update(ctx, r.path, m)
		}
		policy := map[string]string{"delete": "Background", "delete-foreground": "Foreground", "delete-orphan": "Orphan"}[m.Do]
		r.method, r.path = http.MethodDelete, r.path+"?propagationPolicy="+policy
	}
	got, err := s.send(ctx, r)
	return got.code, err
}

// filledIn gives RUN and PICK their values.
func (s *stage) filledIn(obj object, m move) object {
	return reply{body: []byte(strings.NewReplacer("RUN", s.namespace, "PICK", fmt.Sprint(m.pick)).Replace(compact(obj)))}.object()
}

func (s *stage) update(ctx context.Context, path string, m move) (int, error) {
	if m.Do == "status" {
		path += "/status"
	}
	for {
		got, err := s.send(ctx, request{method: http.MethodGet, path: path})
		if err == nil && got.ok() {
			got, err = s.send(ctx, request{method: http.MethodPut, path: path, body: s.filledIn(edited(got.object(), m.Edit), m)})
		}
		if err != nil || got.code != http.StatusConflict {
			return got.code, err
		}
	}
}

// target returns the path of the object that a move picks. Names are random, so it picks by how objects look: two
// that look the same are as good as each other.
func (s *stage) target(m move) string {
	switch m.On {
	case "":
		return fmt.Sprint(s.collection(s.Object), "/", valueAt(s.Object, "metadata/name"))
	case "nodes":
		return fmt.Sprintf("/api/v1/nodes/%s-%d", s.namespace, m.pick%3)
	}
	candidates := slices.DeleteFunc(s.survey(), func(o sighting) bool { return !strings.HasSuffix(s.collection(o.object), "/"+m.On) || o.over })
	if len(candidates) == 0 {
		return ""
	}
	chosen := candidates[m.pick%len(candidates)].object
	return fmt.Sprint(s.collection(chosen), "/", valueAt(chosen, "metadata/name"))
}
