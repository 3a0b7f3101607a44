package explore

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/minikubeapi/minikube-api/internal/apifault"
	"github.com/minikubeapi/minikube-api/internal/audit"
	"github.com/minikubeapi/minikube-api/internal/quiet"
)

// tap sees every request of the run: it notes who writes what, and strikes the controller's.
func (r *run) tap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		record := audit.From(req.Context())
		switch {
		case strings.HasPrefix(record.User, userPrefix):
			r.serveController(w, req, next)
		case !isWrite(req):
			next.ServeHTTP(w, req)
		default:
			by, since := workload, r.history.reached()
			if quiet.BuiltIn(record.User) {
				by = builtIn
			}
			next.ServeHTTP(w, req)
			if made, changed := r.history.claim(r.ctx, by, record.Request, since); changed && by == workload {
				r.note("%s", describe(by, record.Request, made.shownFields()))
			}
		}
	})
}

// isWrite is true for a request that may change the state.
func isWrite(req *http.Request) bool {
	record := audit.From(req.Context())
	return record.Resource != "" && slices.Contains(writeVerbs, record.Verb) && !quiet.Routine(record.Request) &&
		!req.URL.Query().Has("dryRun") && req.Header.Get("Upgrade") == ""
}

func (r *run) serveController(w http.ResponseWriter, req *http.Request, next http.Handler) {
	record := audit.From(req.Context())
	r.mu.Lock()
	i := r.instance
	r.mu.Unlock()
	// It is counted before it is let in, so that whoever kills the instance can wait for it.
	if req.Method != http.MethodGet {
		i.writing.Add(1)
		defer i.writing.Add(-1)
	}
	if record.User != i.user || i.dead.Load() {
		refuse(w, req, http.StatusServiceUnavailable)
		return
	}
	i.heard.Store(true)
	switch {
	case record.Resource == "leases":
		r.serveLease(w, req, next)
	case record.Verb == "watch":
		r.mu.Lock()
		r.seen.watched[resourceOf(record.Request)] = true
		r.mu.Unlock()
		i.watches.Add(1)
		defer i.watches.Add(-1)
		next.ServeHTTP(w, req)
	case record.Verb == "list" && req.URL.Query().Get("resourceVersion") == "0":
		next.ServeHTTP(w, r.fromCache(req))
	case isWrite(req):
		r.serveWrite(w, req, next)
	default:
		next.ServeHTTP(w, req)
	}
}

func refuse(w http.ResponseWriter, req *http.Request, code int) {
	audit.From(req.Context()).Faulted = true
	apifault.Fail(w, code, 0, fmt.Sprintf("explore answered this request with %d %s", code, http.StatusText(code)))
}

func (r *run) serveLease(w http.ResponseWriter, req *http.Request, next http.Handler) {
	if r.stands(cutOff) {
		refuse(w, req, http.StatusGatewayTimeout)
		return
	}
	answer := audit.From(req.Context())
	next.ServeHTTP(w, req)
	r.mu.Lock()
	defer r.mu.Unlock()
	if answer.Revision != 0 {
		r.seen.leases[types.NamespacedName{Namespace: answer.Namespace, Name: answer.Name}] = true
		if r.standing == eligible {
			r.standing = leading
		}
	}
}

// fromCache handles a list that will take any age. A stale server answers it from the past, and its watches say
// nothing until it has caught up.
func (r *run) fromCache(req *http.Request) *http.Request {
	resource := resourceOf(audit.From(req.Context()).Request)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen.listedFromCache[resource] = true
	if r.staleAt == 0 || r.plan.resource != allResources && r.plan.resource != resource {
		return req
	}
	if r.hold(resource); !r.struck {
		r.struckAt("it fills its cache from the stale server")
	}
	query := req.URL.Query()
	query.Set("resourceVersion", strconv.FormatInt(r.staleAt, 10))
	query.Set("resourceVersionMatch", string(metav1.ResourceVersionMatchExact))
	query.Del("limit") // A cache answers in one page.
	req = req.Clone(req.Context())
	req.URL.RawQuery = query.Encode()
	return req
}

func (r *run) serveWrite(w http.ResponseWriter, req *http.Request, next http.Handler) {
	record := audit.From(req.Context())
	if r.failsWrite(req, next) {
		refuse(w, req, http.StatusGatewayTimeout)
		return
	}
	r.mu.Lock()
	if p := r.plan; r.armed() && p.fault == lag && p.nth > 0 && len(r.holds) == 0 && p.resource == resourceOf(record.Request) {
		r.beginLag()
	}
	r.mu.Unlock()

	since := r.history.reached()
	answer := apifault.Withhold(next, req)
	info, _ := request.RequestInfoFrom(req.Context())
	record.Name = info.Name // A create's is known only now.
	made, changed := r.history.claim(r.ctx, controller, record.Request, since)
	if !changed && !answer.Succeeded() {
		r.note("%s: %d %s", describe(controller, record.Request, nil), answer.Code, http.StatusText(answer.Code))
	}
	if changed && r.wrote(made) {
		refuse(w, req, http.StatusGatewayTimeout)
		return
	}
	answer.Send(w)
}

// armed reports whether the fault is yet to come, in this step. The caller holds the lock.
func (r *run) armed() bool { return !r.struck && !r.control && r.step == r.plan.step }

// isPlanned reports whether a write is the plan's, if it is the nth at its place. The caller holds the lock.
func (r *run) isPlanned(place plan, nth int) bool {
	place.fault, place.through, place.nth = r.plan.fault, r.plan.through, nth
	return r.armed() && place == r.plan
}

// wrote notes a write of the controller's, and reports whether the fault keeps the answer from it.
func (r *run) wrote(w write) (lost bool) {
	line, place := describe(controller, w.request, w.shownFields()), w.place(r.base.names)
	nth := r.history.tally(controller, w.step, r.base.names)[place]
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.standing == deposed {
		r.usurping = append(r.usurping, place.verb+" "+place.resource+" "+place.object)
	}
	if r.plan.fault == failedWrite || !r.isPlanned(place, nth) {
		r.journal.add(line)
		return false
	}
	r.trial.changed = w.shownFields()
	if r.plan.fault == lostReply {
		r.struckAt(line + ": done, but answered 504")
		r.pending = func(context.Context) error { return nil }
		return true
	}
	r.struckAt(line + ", and crashes")
	r.instance.dead.Store(true)
	r.pending = r.goDown
	return true
}
