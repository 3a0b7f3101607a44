package explore

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"path"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/minikubeapi/minikube-api/internal/apifault"
	"github.com/minikubeapi/minikube-api/internal/audit"
)

// failsWrite reports whether a request is the write that is to fail. Only writes that change something are counted,
// and this one must not be carried out, so a dry run shows what it would do.
func (r *run) failsWrite(req *http.Request, next http.Handler) bool {
	record := audit.From(req.Context())
	r.mu.Lock()
	place := placeOf(r.step, record.Request, "")
	likely := r.armed() && r.plan.fault == failedWrite && place.verb == r.plan.verb && place.resource == r.plan.resource
	r.mu.Unlock()
	if !likely {
		return false
	}
	would, changes := preview(req, next)
	if !changes {
		return false
	}
	made := write{request: record.Request, step: place.step, change: would}
	switch {
	case record.Name != "": // The answer for a subresource is not the object.
		made.change.after = r.history.find(record.Namespace, record.Name)
	case would.after != nil:
		made.request.Name = path.Base(r.base.names.of(would.after).name)
	default:
		made.change.after = &object{}
	}
	place = made.place(r.base.names)
	nth := r.history.tally(controller, place.step, r.base.names)[place] + 1
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.isPlanned(place, nth) {
		return false
	}
	r.trial.changed = made.shownFields()
	r.struckAt(describe(controller, made.request, r.trial.changed) + ": not done, and answered 504")
	r.pending = func(context.Context) error { return nil }
	return true
}

// preview returns the change that a write would make, if any.
func preview(req *http.Request, next http.Handler) (would change, changes bool) {
	verb := audit.From(req.Context()).Verb
	if verb == deleteCollection {
		return would, true
	}
	if verb != "create" {
		would.before = ask(req, next, http.MethodGet, "get", "", nil)
	}
	if verb == "delete" {
		return would, would.before != nil && would.before.GetDeletionTimestamp() == nil
	}
	query := req.URL.Query()
	query.Set("dryRun", "All")
	if would.after = ask(req, next, req.Method, verb, query.Encode(), apifault.Buffer(req)); would.after == nil {
		return would, false
	}
	would.fields = changedFields(would.before, would.after)
	return would, would.before == nil || len(would.fields) > 0
}

// ask makes another request to the same path, as the same user. It returns nil for a failure.
func ask(req *http.Request, next http.Handler, method, verb, query string, body []byte) *object {
	original, _ := request.RequestInfoFrom(req.Context())
	info := *original
	info.Verb = verb
	req = req.Clone(request.WithRequestInfo(req.Context(), &info))
	req.Method, req.URL.RawQuery, req.Body = method, query, io.NopCloser(bytes.NewReader(body))
	req.Header.Set("Accept", runtime.ContentTypeJSON)
	req.Header.Del("Accept-Encoding")
	if answer := apifault.Withhold(next, req); answer.Succeeded() {
		return decode(answer.Bytes())
	}
	return nil
}

// find returns the latest object of a name or, if the run has not changed one, a stand-in that has only the name.
func (h *history) find(namespace, name string) *object {
	for _, c := range slices.Backward(h.allChanges()) {
		if o := c.latest(); o.GetName() == name && o.GetNamespace() == namespace {
			return o
		}
	}
	standIn := &object{}
	standIn.SetNamespace(namespace)
	standIn.SetName(name)
	return standIn
}
