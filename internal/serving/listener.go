package serving

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"
)

// Listener is a net.Listener with no socket, which gets its connections from Forward. A server that listens on one can
// die and be replaced while its address stays taken.
type Listener struct {
	connections chan net.Conn
	closed      chan struct{}
	once        sync.Once
}

// NewListener returns an open Listener.
func NewListener() *Listener {
	return &Listener{connections: make(chan net.Conn), closed: make(chan struct{})}
}

// Accept waits for a connection.
func (l *Listener) Accept() (net.Conn, error) {
	select {
	case connection := <-l.connections:
		return connection, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close turns away all later connections.
func (l *Listener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

// Addr is empty, since several addresses may lead to one Listener.
func (l *Listener) Addr() net.Addr { return &net.TCPAddr{} }

// Forward hands each connection to the Listener that route picks, and hangs up if that is nil. It closes the
// listener when ctx ends.
func Forward(ctx context.Context, listener net.Listener, route func() *Listener) {
	defer listener.Close()
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	for {
		connection, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // out of descriptors, which passes
			time.Sleep(10 * time.Millisecond)
		case !route().take(connection):
			_ = connection.Close()
		}
	}
}

func (l *Listener) take(connection net.Conn) bool {
	if l == nil {
		return false
	}
	select {
	case l.connections <- connection:
		return true
	case <-l.closed:
		return false
	}
}
