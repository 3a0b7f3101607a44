package audit

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"k8s.io/apiserver/pkg/endpoints/request"
)

// Request is sim.Request, which documents it.
type Request struct {
	Time                         time.Time
	Server, User, Verb           string
	Group, Resource, Subresource string
	Namespace, Name              string
	Code                         int
	Message                      string
	Revision                     int64
	Faulted                      bool
}

// Record is a Request that is under way. It belongs to the goroutine of its handler.
type Record struct {
	Request
	// Log, if it is set before the answer, gets the Request.
	Log *Log

	info     *request.RequestInfo
	answered bool
}

type recordKey struct{}

// Begin starts the record of a request whose user and RequestInfo are in ctx.
func Begin(ctx context.Context, server string) (context.Context, *Record) {
	info, _ := request.RequestInfoFrom(ctx)
	user, _ := request.UserFrom(ctx)
	r := &Record{info: info, Request: Request{
		Time: time.Now(), Server: server, User: user.GetName(), Verb: info.Verb,
		Group: info.APIGroup, Resource: info.Resource, Subresource: info.Subresource,
		Namespace: info.Namespace, Name: info.Name,
	}}
	return context.WithValue(ctx, recordKey{}, r), r
}

// From returns the record that Begin put in ctx.
func From(ctx context.Context) *Record { return ctx.Value(recordKey{}).(*Record) }

// Explain notes why a request is about to be refused. One from a stranger has no record.
func Explain(ctx context.Context, message string) {
	if r, ok := ctx.Value(recordKey{}).(*Record); ok {
		r.Message = fmt.Sprintf("%.1000s", message) // It may quote a whole object.
	}
}

// Answer is called as the answer begins, so that a client that has it finds the request in the log. Code 0 is no
// answer at all. Only the first call counts.
func (r *Record) Answer(code int) {
	if r.answered {
		return
	}
	// The server learns a create's name only when it has read the body, or made the name up.
	r.answered, r.Code, r.Name = true, code, cmp.Or(r.info.Name, r.Name)
	if r.Log != nil {
		r.Log.add(r.Request)
	}
}

// Narrate tells a logger of a request that has ended. The headers name the reconcile that sent it, if one did.
func (r *Record) Narrate(ctx context.Context, logger *slog.Logger, header http.Header) {
	if !r.info.IsResourceRequest || !logger.Enabled(ctx, slog.LevelDebug) {
		return
	}
	cause, _ := strconv.ParseInt(header.Get("X-Caused-By"), 10, 64)
	reconcile, _ := strconv.ParseInt(header.Get("X-Reconcile"), 10, 64)
	logger.DebugContext(ctx, "request", "server", r.Server, "user", r.User, "verb", r.Verb,
		"group", r.Group, "resource", r.Resource, "subresource", r.Subresource,
		"namespace", r.Namespace, "name", r.Name, "code", r.Code, "revision", r.Revision, "took", time.Since(r.Time),
		"cause", cause, "reconcile", reconcile)
}
