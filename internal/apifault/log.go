package apifault

import (
	"cmp"
	"net/http"
	"slices"
	"sync"
	"time"

	"k8s.io/apiserver/pkg/endpoints/request"
)

const logLength = 10_000

// Request is a line of the log. It is sim.Request, which documents it.
type Request struct {
	Time                         time.Time
	Server, User, Verb           string
	Group, Resource, Subresource string
	Namespace, Name              string
	Code                         int
	Faulted                      bool
}

// requestLog keeps the latest requests, in a ring that grows only as it is filled.
type requestLog struct {
	mu     sync.Mutex
	ring   []Request
	oldest int
}

func (l *requestLog) add(r Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.ring) < logLength {
		l.ring = append(l.ring, r)
		return
	}
	l.ring[l.oldest] = r
	l.oldest = (l.oldest + 1) % logLength
}

// Requests returns the logged requests that match, in the order of their answers.
func (in *Injector) Requests(m Match) []Request {
	l := &in.log
	l.mu.Lock()
	all := slices.Concat(l.ring[l.oldest:], l.ring[:l.oldest])
	l.mu.Unlock()
	return slices.DeleteFunc(all, func(r Request) bool { return !m.Selects(r) })
}

// loggingWriter logs a request as its answer begins, so that a client that has the answer finds it in the log.
type loggingWriter struct {
	http.ResponseWriter
	log     *requestLog
	info    *request.RequestInfo
	request Request
	logged  bool
}

func (w *loggingWriter) record(code int) {
	if !w.logged {
		// The server learns a create's name only when it has read the body, or made the name up.
		w.logged, w.request.Code, w.request.Name = true, code, cmp.Or(w.info.Name, w.request.Name)
		w.log.add(w.request)
	}
}

func (w *loggingWriter) WriteHeader(code int) {
	w.record(code)
	w.ResponseWriter.WriteHeader(code)
}

func (w *loggingWriter) Write(data []byte) (int, error) {
	w.record(http.StatusOK)
	return w.ResponseWriter.Write(data)
}

func (w *loggingWriter) Flush() {
	w.record(http.StatusOK)
	_ = http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *loggingWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
