package apifault

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"sigs.k8s.io/yaml"

	"github.com/minikubeapi/minikube-api/internal/audit"
)

const maxBody = 3 << 20 // the server refuses a longer one, whatever its name

// Intercept is the middleware of every API server.
func (in *Injector) Intercept(next http.Handler) http.Handler {
	faulty := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if info, _ := request.RequestInfoFrom(r.Context()); info.IsResourceRequest {
			in.serve(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { in.tapped(faulty).ServeHTTP(w, r) })
}

func (in *Injector) serve(w http.ResponseWriter, r *http.Request, next http.Handler) {
	record := audit.From(r.Context())
	record.Log = &in.Log
	unnamed := record.Verb == "create" && record.Name == ""
	var watching *watch
	switch {
	case record.Verb == "watch":
		watching, r = in.newWatch(w, r, record)
		defer watching.close()
		w = watching
	case unnamed && in.matchesNames():
		record.Name = nameIn(Buffer(r))
	}
	fault := in.admit(record.Request, watching)
	if record.Faulted = fault != nil; fault == nil {
		next.ServeHTTP(w, r)
		return
	}
	// Over HTTP/1.1 a server sees its client hang up only once it has read the body.
	if body := Buffer(r); unnamed {
		record.Name = nameIn(body) // for the log, since the server may never look
	}
	switch stayed := fault.delay(r.Context()); {
	case !stayed && fault.AfterCommit:
		fault.conclude(false)
	case !stayed:
	case fault.AfterCommit:
		fault.failAfterCommit(w, r, next)
	case fault.Status != 0:
		fault.fail(w)
	default:
		next.ServeHTTP(w, r)
	}
}

// delay reports whether the client is still there afterwards.
func (a *Active) delay(ctx context.Context) bool {
	select {
	case <-time.After(a.Delay):
	case <-a.removed:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (a *Active) fail(w http.ResponseWriter) {
	Fail(w, a.code(), a.RetryAfter, fmt.Sprintf("fault %d answered this request with %d %s", a.ID, a.code(), http.StatusText(a.code())))
}

// failAfterCommit lets a write happen, and keeps its success from the client.
func (a *Active) failAfterCommit(w http.ResponseWriter, r *http.Request, next http.Handler) {
	truth := Withhold(next, r)
	committed := truth.Succeeded() && r.Context().Err() == nil && !r.URL.Query().Has("dryRun")
	a.conclude(committed)
	if audit.From(r.Context()).Faulted = committed; committed {
		a.fail(w)
		return
	}
	truth.Send(w)
}

// Buffer reads a request's body, and puts it back.
func Buffer(r *http.Request) []byte {
	body, _ := io.ReadAll(io.LimitReader(r.Body, maxBody))
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), r.Body))
	return body
}

// nameIn finds none in a body that makes no sense, and the server will say what is wrong with it.
func nameIn(body []byte) string {
	var object metav1.PartialObjectMetadata
	if encoded, isProtobuf := bytes.CutPrefix(body, []byte("k8s\x00")); isProtobuf {
		var envelope runtime.Unknown
		_ = envelope.Unmarshal(encoded)
		_ = object.Unmarshal(envelope.Raw)
	} else {
		_ = yaml.Unmarshal(body, &object)
	}
	return object.Name
}
