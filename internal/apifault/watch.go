package apifault

import (
	"context"
	"fmt"
	"mime"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	restwatch "k8s.io/client-go/rest/watch"

	"github.com/minikubeapi/minikube-api/internal/audit"
)

// watch is the way from the server to one open watch, where a fault can end it or hold it up.
type watch struct {
	http.ResponseWriter
	injector *Injector
	request  audit.Request
	ctx      context.Context
	end      context.CancelFunc
	begun    bool // the headers have been written
	midEvent bool // something is written and not yet flushed

	// The injector's lock guards these.
	ended  *Active
	heldBy []*Active
}

func (in *Injector) newWatch(w http.ResponseWriter, r *http.Request, record *audit.Record) (*watch, *http.Request) {
	ctx, end := context.WithCancel(r.Context())
	return &watch{ResponseWriter: w, injector: in, request: record.Request, ctx: ctx, end: end}, r.WithContext(ctx)
}

// strike applies a fault's effect on watches, if it has one. The caller holds the injector's lock.
func (w *watch) strike(a *Active) {
	switch a.Watch {
	case Hold:
		w.heldBy = append(w.heldBy, a)
	case Drop, Expire:
		w.ended = a
		w.end()
	}
}

// Write holds events back only from a boundary on, so that a watch that then ends is not left with half of one.
func (w *watch) Write(data []byte) (int, error) {
	if !w.midEvent {
		if err := w.awaitRelease(); err != nil {
			return 0, err
		}
	}
	w.begun, w.midEvent = true, true
	return w.ResponseWriter.Write(data)
}

// WriteHeader hides the server's complaint about a request that a fault has cut short.
func (w *watch) WriteHeader(code int) {
	if w.ctx.Err() == nil {
		w.begun = true
		w.ResponseWriter.WriteHeader(code)
	}
}

func (w *watch) Flush() {
	w.begun, w.midEvent = true, false
	_ = http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *watch) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *watch) awaitRelease() error {
	for w.ctx.Err() == nil {
		holder := w.holder()
		if holder == nil {
			return nil
		}
		w.Flush() // the client waits for the headers, even of a watch that says nothing
		select {
		case <-holder.removed:
		case <-w.ctx.Done():
		}
	}
	return w.ctx.Err()
}

func (w *watch) holder() *Active {
	in := w.injector
	in.mu.Lock()
	defer in.mu.Unlock()
	w.heldBy = slices.DeleteFunc(w.heldBy, func(a *Active) bool { return !slices.Contains(in.faults, a) })
	if len(w.heldBy) == 0 {
		return nil
	}
	return w.heldBy[0]
}

// close runs when the server has finished with the watch, and has the last word if a fault ended it.
func (w *watch) close() {
	in := w.injector
	in.mu.Lock()
	in.watches = slices.DeleteFunc(in.watches, func(other *watch) bool { return other == w })
	fault := w.ended
	in.mu.Unlock()
	w.end()
	if fault == nil {
		return
	}
	if !w.begun {
		w.Header().Set("Content-Type", runtime.ContentTypeJSON)
		w.ResponseWriter.WriteHeader(http.StatusOK)
	}
	if fault.Watch == Expire {
		w.send(apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: fault %d expired this watch", fault.ID)).ErrStatus)
	}
}

// send adds an ERROR event, in the encoding that the stream began with.
func (w *watch) send(status metav1.Status) {
	mediaType, _, _ := mime.ParseMediaType(w.Header().Get("Content-Type"))
	format, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), mediaType)
	if stream := format.StreamSerializer; stream != nil {
		status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
		frames := streaming.NewEncoder(stream.NewFrameWriter(w.ResponseWriter), stream.Serializer)
		_ = restwatch.NewEncoder(frames, format.Serializer).Encode(&apiwatch.Event{Type: apiwatch.Error, Object: &status})
	}
}
