package serving

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"syscall"
)

// errBroken is what a client would see over TCP, so that client-go treats it the same way.
var errBroken = fmt.Errorf("the server stopped: %w", syscall.ECONNRESET)

// Local is an http.RoundTripper that calls a handler in this process, and so spares TLS and framing.
type Local struct {
	ctx     context.Context
	handler http.Handler
	busy    work
}

// NewLocal returns a transport whose requests break when ctx ends.
func NewLocal(ctx context.Context, handler http.Handler) *Local {
	return &Local{ctx: ctx, handler: handler}
}

// Wait returns once the context has ended, and the handlers with it.
func (l *Local) Wait() {
	<-l.ctx.Done()
	l.busy.wait()
}

// RoundTrip returns when the handler has finished, or has flushed the start of a stream.
func (l *Local) RoundTrip(request *http.Request) (*http.Response, error) {
	// The handler's context descends from the server's, so that it holds none of the client's values.
	ctx, hangUp := context.WithCancel(l.ctx)
	received := request.Clone(ctx)
	received.RequestURI, received.RemoteAddr = request.URL.RequestURI(), "127.0.0.1:0"
	if received.Body == nil {
		received.Body = http.NoBody
	}
	if !l.busy.begin() {
		hangUp()
		_ = received.Body.Close()
		return nil, errBroken
	}
	stream, pipe := io.Pipe()
	w := &localWriter{header: http.Header{}, request: request, stream: stream, pipe: pipe, hangUp: hangUp}
	w.answer = make(chan *http.Response, 1)
	stopWatchingClient := context.AfterFunc(request.Context(), func() {
		pipe.CloseWithError(request.Context().Err())
		hangUp()
	})
	stopWatchingServer := context.AfterFunc(l.ctx, func() { pipe.CloseWithError(errBroken) })
	go func() {
		defer l.busy.end()
		defer stopWatchingClient()
		defer stopWatchingServer()
		defer hangUp()
		defer received.Body.Close()
		w.serve(l.handler, received)
	}()

	select {
	case response := <-w.answer:
		if response != nil {
			return response, nil
		}
	case <-request.Context().Done():
	case <-l.ctx.Done():
	}
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	return nil, errBroken
}

// localWriter gathers a response in memory. From the first Flush on, it sends it down a pipe instead.
type localWriter struct {
	header    http.Header
	code      int
	unsent    bytes.Buffer
	streaming bool

	request *http.Request
	answer  chan *http.Response // gets nil if there will be none
	stream  *io.PipeReader
	pipe    *io.PipeWriter
	hangUp  func()
}

func (w *localWriter) serve(handler http.Handler, r *http.Request) {
	defer func() {
		// As in net/http, a panic breaks one response and nothing more.
		switch broken := recover() != nil || r.Context().Err() != nil; {
		case broken && w.streaming:
			w.pipe.CloseWithError(errBroken)
		case broken:
			w.answer <- nil
		case w.streaming:
			w.Flush()
			_ = w.pipe.Close()
		default:
			w.respond(io.NopCloser(&w.unsent), int64(w.unsent.Len()))
		}
	}()
	handler.ServeHTTP(w, r)
}

func (w *localWriter) Header() http.Header { return w.header }

func (w *localWriter) WriteHeader(code int) {
	if w.code == 0 {
		w.code = code
	}
}

func (w *localWriter) Write(data []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	return w.unsent.Write(data)
}

func (w *localWriter) Flush() {
	if !w.streaming {
		w.streaming = true
		w.respond(localStream{w.stream, w.hangUp}, -1)
	}
	if _, err := w.unsent.WriteTo(w.pipe); err != nil {
		w.unsent.Reset()
		w.hangUp()
	}
}

func (w *localWriter) respond(body io.ReadCloser, length int64) {
	w.WriteHeader(http.StatusOK)
	w.answer <- &http.Response{
		Status: strconv.Itoa(w.code) + " " + http.StatusText(w.code), StatusCode: w.code,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: w.header.Clone(), Body: body, ContentLength: length, Request: w.request,
	}
}

// localStream is the client's end of a stream. Closing it ends the request, as closing a connection would.
type localStream struct {
	*io.PipeReader
	hangUp func()
}

func (s localStream) Close() error {
	defer s.hangUp()
	return s.PipeReader.Close()
}
