package apifault

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/endpoints/request"
	"sigs.k8s.io/yaml"
)

const maxBody = 3 << 20 // the server refuses a longer one, whatever its name

// Intercept returns the middleware for one API server.
func (in *Injector) Intercept(server string) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			info, _ := request.RequestInfoFrom(r.Context())
			user, known := request.UserFrom(r.Context())
			if !known || info == nil || !info.IsResourceRequest {
				next.ServeHTTP(w, r)
				return
			}
			logged := &loggingWriter{ResponseWriter: w, log: &in.log, info: info, request: Request{
				Time: time.Now(), Server: server, User: user.GetName(), Verb: info.Verb,
				Group: info.APIGroup, Resource: info.Resource, Subresource: info.Subresource,
				Namespace: info.Namespace, Name: info.Name,
			}}
			defer logged.record(0)
			in.serve(logged, r, next)
		})
	}
}

func (in *Injector) serve(w *loggingWriter, r *http.Request, next http.Handler) {
	var watching *watch
	switch {
	case w.request.Verb == "watch":
		watching, r = in.newWatch(w, r)
		defer watching.close()
	case w.request.Verb == "create" && w.request.Name == "" && in.matchesNames():
		w.request.Name = peekName(r)
	}
	fault := in.admit(w.request, watching)
	w.request.Faulted = fault != nil
	if fault != nil && w.request.Verb == "create" && w.request.Name == "" {
		w.request.Name = peekName(r) // for the log, since the server may never read the body
	}

	switch {
	case fault != nil && fault.AfterCommit:
		fault.failAfterCommit(w, r, next)
	case fault != nil && fault.Status != 0:
		if fault.delay(r.Context()) {
			fault.fail(w)
		}
	case watching != nil:
		if fault == nil || fault.delay(r.Context()) {
			next.ServeHTTP(watching, r)
		}
	case fault == nil || fault.delay(r.Context()):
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
	seconds := int(math.Ceil(a.RetryAfter.Seconds()))
	status := apierrors.NewGenericServerResponse(a.code(), "", schema.GroupResource{}, "", "", seconds, false).ErrStatus
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	status.Message = fmt.Sprintf("fault %d answered this request with %d %s", a.ID, a.code(), http.StatusText(a.code()))
	if seconds > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(seconds))
	}
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(a.code())
	_ = json.NewEncoder(w).Encode(status)
}

// failAfterCommit lets a write happen, and keeps its success from the client.
func (a *Active) failAfterCommit(w *loggingWriter, r *http.Request, next http.Handler) {
	if !a.delay(r.Context()) {
		a.conclude(false)
		return
	}
	truth := &withheld{header: http.Header{}, code: http.StatusOK}
	next.ServeHTTP(truth, r)
	committed := truth.code < http.StatusMultipleChoices && r.Context().Err() == nil && !r.URL.Query().Has("dryRun")
	a.conclude(committed)
	if w.request.Faulted = committed; committed {
		a.fail(w)
		return
	}
	maps.Copy(w.Header(), truth.header)
	w.WriteHeader(truth.code)
	_, _ = truth.WriteTo(w)
}

// withheld is an answer that the client may never see.
type withheld struct {
	bytes.Buffer
	header http.Header
	code   int
}

func (w *withheld) Header() http.Header  { return w.header }
func (w *withheld) WriteHeader(code int) { w.code = code }

// peekName reads the name of the object in a request's body, and puts the body back. A body that makes no sense
// has no name, and the server will say what is wrong with it.
func peekName(r *http.Request) string {
	body, _ := io.ReadAll(io.LimitReader(r.Body, maxBody))
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), r.Body))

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
