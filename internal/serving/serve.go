package serving

import (
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"
)

// TLS returns the settings of an API server. It asks for a client certificate without insisting on one,
// since authentication is the handler's job.
func TLS(certificate tls.Certificate) *tls.Config {
	return &tls.Config{
		Certificates:                []tls.Certificate{certificate},
		ClientAuth:                  tls.RequestClientCert,
		NextProtos:                  []string{"h2", "http/1.1"},
		MinVersion:                  tls.VersionTLS12,
		DynamicRecordSizingDisabled: true,
	}
}

// Serve answers on the listener until ctx ends, in plain HTTP if config is nil. It then closes the listener
// and every connection, and waits for the handlers.
func Serve(ctx context.Context, listener net.Listener, config *tls.Config, handler http.Handler) error {
	var busy work
	// Requests outlive ctx until their connections close, so that no client gets a tidy ending.
	requests, endRequests := context.WithCancel(context.WithoutCancel(ctx))
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !busy.begin() {
				panic(http.ErrAbortHandler)
			}
			defer busy.end()
			handler.ServeHTTP(w, r)
		}),
		BaseContext:       func(net.Listener) context.Context { return requests },
		ErrorLog:          log.New(io.Discard, "", 0),
		ReadHeaderTimeout: 30 * time.Second,
		HTTP2:             &http.HTTP2Config{MaxConcurrentStreams: 1000, MaxReceiveBufferPerConnection: 4<<20 - 1},
	}
	if config != nil {
		listener = tls.NewListener(listener, config)
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	err := server.Serve(listener)
	_ = server.Close()
	endRequests() // Close leaves alone the connections that have been hijacked.
	busy.wait()
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// work counts running handlers. Unlike a bare WaitGroup, it turns away those that come during the wait.
type work struct {
	mu      sync.Mutex
	closed  bool
	running sync.WaitGroup
}

func (w *work) begin() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.closed {
		w.running.Add(1)
	}
	return !w.closed
}

func (w *work) end() { w.running.Done() }

func (w *work) wait() {
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()
	w.running.Wait()
}
