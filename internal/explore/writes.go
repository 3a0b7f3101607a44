package explore

import (
	"context"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/internal/audit"
)

const deleteCollection = "deletecollection"

var writeVerbs = []string{"create", "update", "patch", "delete", deleteCollection}

// A write is a request that changed something.
type write struct {
	by       actor
	request  audit.Request
	step     int
	revision int64  // the last that it made
	change   change // the last that it made
}

// resourceOf names a request's resource as RBAC and kubectl do, without its subresource.
func resourceOf(r audit.Request) string { return strings.TrimSuffix(r.Resource+"."+r.Group, ".") }

// placeOf is the part of a plan that names a write, but for which of several it is.
func placeOf(step int, r audit.Request, object string) plan {
	if r.Verb == deleteCollection {
		object = path.Join(r.Namespace, "*")
	}
	return plan{step: step, through: step, resource: path.Join(resourceOf(r), r.Subresource), verb: r.Verb, object: object}
}

func (w write) place(n *names) plan { return placeOf(w.step, w.request, n.of(w.change.latest()).name) }

// shownFields are those that are worth naming: the ones that an update changed.
func (w write) shownFields() []string {
	if w.change.before == nil || w.request.Verb == "delete" || w.request.Verb == deleteCollection {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(w.change.fields), func(path string) bool { return strings.HasSuffix(path, corev1.LastAppliedConfigAnnotation) })
}

// claim finds the changes that a request has made since a revision, and records it as a write if there are any.
func (h *history) claim(ctx context.Context, by actor, r audit.Request, since int64) (w write, changed bool) {
	switch {
	case r.Verb == deleteCollection: // Its record has no revision, since it makes many.
		_ = h.sync(ctx)
	case r.Revision == 0 || h.await(ctx, r.Revision) != nil:
		return w, false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for i := len(h.changes) - 1; i >= 0 && h.changes[i].revision > since; i-- {
		c := &h.changes[i]
		if !madeBy(*c, r) {
			continue
		}
		if c.by, c.claimed = by, true; !changed {
			w, changed = write{by: by, request: r, step: c.step, revision: c.revision, change: *c}, true
		}
	}
	if changed {
		h.writes = append(h.writes, w)
	}
	return w, changed
}

// madeBy allows for a revision that changes several objects, as a Service and its address, and for a delete that
// takes two revisions, to mark and to remove.
func madeBy(c change, r audit.Request) bool {
	o := c.latest()
	if r.Verb == deleteCollection {
		return !c.claimed && c.deletes() && o.GetNamespace() == r.Namespace
	}
	return o.GetName() == r.Name && (c.revision == r.Revision || r.Verb == "delete" && !c.claimed && c.deletes() && c.revision < r.Revision)
}

func (h *history) allWrites() []write {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.writes)
}

func (h *history) writesBy(by actor) []write {
	return slices.DeleteFunc(h.allWrites(), func(w write) bool { return w.by != by })
}

func inStep(writes []write, step int) (found []write) {
	for _, w := range writes {
		if w.step == step {
			found = append(found, w)
		}
	}
	return found
}

// tally counts one actor's writes in a step, by place.
func (h *history) tally(by actor, step int, n *names) map[plan]int {
	counts := map[plan]int{}
	for _, w := range inStep(h.writesBy(by), step) {
		counts[w.place(n)]++
	}
	return counts
}
