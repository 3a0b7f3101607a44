package etcd

import (
	"io"
	"log"
	"net"
	"net/http"
	"sync"
	"time"
)

const anyPort = "127.0.0.1:0"

// A port is a listener that is held while its member is down, when it hangs up on every caller.
type port struct {
	listener net.Listener
	refusal  error // why it is not at the address that was wanted
	serving  sync.WaitGroup

	mu        sync.Mutex
	admitting bool
	conns     map[net.Conn]bool
}

// listen serves HTTP/1 and gRPC at the wanted address, or else at any free one.
func listen(wanted string, idle time.Duration, handler http.Handler) (p *port, err error) {
	p = &port{conns: map[net.Conn]bool{}}
	if wanted != "" {
		p.listener, p.refusal = net.Listen("tcp", wanted)
	}
	if p.listener == nil {
		if p.listener, err = net.Listen("tcp", anyPort); err != nil {
			return nil, err
		}
	}
	server := &http.Server{
		Handler: handler, IdleTimeout: idle, ConnState: p.track, ErrorLog: silence(),
		Protocols: new(http.Protocols), HTTP2: &http.HTTP2Config{MaxConcurrentStreams: 1 << 16},
	}
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true)
	p.serving.Go(func() { _ = server.Serve(p.listener) }) // It fails when the listener is closed.
	return p, nil
}

func silence() *log.Logger { return log.New(io.Discard, "", 0) }

func (p *port) address() string { return p.listener.Addr().String() }
func (p *port) url() string     { return "http://" + p.address() }

func (p *port) track(conn net.Conn, state http.ConnState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch state {
	case http.StateNew:
		p.serving.Add(1)
		p.conns[conn] = true
		if !p.admitting {
			conn.Close()
		}
	case http.StateClosed:
		delete(p.conns, conn)
		p.serving.Done()
	}
}

func (p *port) admit(admitting bool) {
	p.mu.Lock()
	p.admitting = admitting
	p.mu.Unlock()
	if !admitting {
		p.hangUp()
	}
}

func (p *port) hangUp() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for conn := range p.conns {
		conn.Close()
	}
}

func (p *port) close() {
	p.listener.Close()
	p.admit(false)
	p.serving.Wait()
}
