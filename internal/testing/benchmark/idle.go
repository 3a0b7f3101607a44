package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/serving"
)

// idle answers with bytes of the right size, and stores nothing.
type idle struct {
	object, list []byte

	mu       sync.Mutex
	watchers map[chan struct{}]bool
}

func startIdle(ctx context.Context) (*rest.Config, func() error, error) {
	authority := serving.NewAuthority()
	credentials, err := authority.Server()
	if err != nil {
		return nil, nil, err
	}
	certificate, err := credentials.Pair()
	if err != nil {
		return nil, nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, nil, err
	}
	const storedSize = 1400 // a ConfigMap of 1 KB, with its metadata
	object := append(bytes.Repeat([]byte("x"), storedSize), '\n')
	handler := &idle{object: object, list: bytes.Repeat(object, listLength), watchers: map[chan struct{}]bool{}}
	ctx, cancel := context.WithCancel(ctx)
	served := make(chan error)
	go func() { served <- serving.Serve(ctx, listener, serving.TLS(certificate), handler) }()
	config := &rest.Config{Host: "https://" + listener.Addr().String(), TLSClientConfig: rest.TLSClientConfig{CAData: authority.PEM}}
	return config, func() error { cancel(); return <-served }, nil
}

func (s *idle) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	switch {
	case r.URL.Query().Has("watch"):
		s.watch(w, r)
	case r.Method == http.MethodGet && strings.HasSuffix(r.URL.Path, "/configmaps"):
		_, _ = w.Write(s.list)
	default:
		_, _ = w.Write(s.object)
		s.mu.Lock()
		defer s.mu.Unlock()
		for watcher := range s.watchers {
			watcher <- struct{}{}
		}
	}
}

func (s *idle) watch(w http.ResponseWriter, r *http.Request) {
	events := make(chan struct{}, watchedWrites)
	s.mu.Lock()
	s.watchers[events] = true
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.watchers, events)
	}()
	frame := s.object
	if r.Header.Get("Accept") == runtime.ContentTypeProtobuf {
		frame = append(binary.BigEndian.AppendUint32(nil, uint32(len(frame))), frame...)
	}
	for http.NewResponseController(w).Flush() == nil {
		select {
		case <-events:
		case <-r.Context().Done():
			return
		}
		batch := 1
		for ; len(events) > 0; batch++ {
			<-events
		}
		_, _ = w.Write(bytes.Repeat(frame, batch))
	}
}
