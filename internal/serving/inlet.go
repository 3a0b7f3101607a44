package serving

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"
)

// Inlet is a listener with no socket, which gets its connections from Forward. A server that listens on one can
// die and be replaced while its address stays taken.
type Inlet struct {
	connections chan net.Conn
	closed      chan struct{}
	once        sync.Once
}

// NewInlet returns an open Inlet.
func NewInlet() *Inlet { return &Inlet{connections: make(chan net.Conn), closed: make(chan struct{})} }

// Accept waits for a connection.
func (i *Inlet) Accept() (net.Conn, error) {
	select {
	case connection := <-i.connections:
		return connection, nil
	case <-i.closed:
		return nil, net.ErrClosed
	}
}

// Close turns away all later connections.
func (i *Inlet) Close() error {
	i.once.Do(func() { close(i.closed) })
	return nil
}

// Addr is empty, since several addresses may lead to one Inlet.
func (i *Inlet) Addr() net.Addr { return &net.TCPAddr{} }

// Forward hands each connection to the Inlet that route picks, and hangs up if that is nil. It closes the
// listener when ctx ends.
func Forward(ctx context.Context, listener net.Listener, route func() *Inlet) {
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

func (i *Inlet) take(connection net.Conn) bool {
	if i == nil {
		return false
	}
	select {
	case i.connections <- connection:
		return true
	case <-i.closed:
		return false
	}
}
