package network

import (
	"bytes"
	"io"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"github.com/minikubeapi/minikube-api/internal/broadcast"
)

// window is how much may be written and not yet read.
const window = 64 << 10

// A conn is one end of a TCP connection. Unlike a net.Pipe it has a buffer, so that both ends may write at once,
// and each direction can be closed by itself.
type conn struct {
	in, out       *pipe
	local, remote netip.AddrPort
	route         *route
}

func connect(from, to netip.AddrPort, r *route) (client, server *conn) {
	there, back := &pipe{}, &pipe{}
	return &conn{back, there, from, to, r}, &conn{there, back, to, from, r}
}

// A pipe is one direction of a connection.
type pipe struct {
	mu             sync.Mutex
	data           bytes.Buffer
	reader, writer end
	changed        broadcast.Signal
}

type end struct {
	closed   bool
	deadline time.Time
}

func (p *pipe) update(change func()) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.changed.Notify()
	return nil
}

// await is called with p.mu held, which it lets go of while it waits.
func (p *pipe) await(e *end, ready func() bool) error {
	for {
		var expiry <-chan time.Time
		switch {
		case e.closed:
			return net.ErrClosed
		case !e.deadline.IsZero() && time.Until(e.deadline) <= 0:
			return os.ErrDeadlineExceeded
		case ready():
			return nil
		case !e.deadline.IsZero():
			expiry = time.After(time.Until(e.deadline))
		}
		changed := p.changed.Next()
		p.mu.Unlock()
		select {
		case <-changed:
		case <-expiry:
		}
		p.mu.Lock()
	}
}

func (c *conn) Read(buffer []byte) (int, error) {
	p := c.in
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.await(&p.reader, func() bool { return p.data.Len() > 0 || p.writer.closed }); err != nil {
		return 0, err
	}
	if p.data.Len() == 0 {
		return 0, io.EOF
	}
	p.changed.Notify()
	return p.data.Read(buffer)
}

func (c *conn) Write(data []byte) (written int, err error) {
	p := c.out
	p.mu.Lock()
	defer p.mu.Unlock()
	for written < len(data) {
		if err := p.await(&p.writer, func() bool { return p.data.Len() < window || p.reader.closed }); err != nil {
			return written, err
		}
		if p.reader.closed {
			return written, io.ErrClosedPipe
		}
		n, _ := p.data.Write(data[written:min(len(data), written+window-p.data.Len())])
		written += n
		p.changed.Notify()
	}
	return written, nil
}

// CloseWrite tells the other end that no more will come.
func (c *conn) CloseWrite() error { return c.out.update(func() { c.out.writer.closed = true }) }

func (c *conn) Close() error {
	_ = c.CloseWrite()
	return c.in.update(func() { c.in.reader.closed = true })
}

func (c *conn) SetReadDeadline(t time.Time) error {
	return c.in.update(func() { c.in.reader.deadline = t })
}

func (c *conn) SetWriteDeadline(t time.Time) error {
	return c.out.update(func() { c.out.writer.deadline = t })
}

func (c *conn) SetDeadline(t time.Time) error {
	_ = c.SetReadDeadline(t)
	return c.SetWriteDeadline(t)
}

func (c *conn) LocalAddr() net.Addr  { return net.TCPAddrFromAddrPort(c.local) }
func (c *conn) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(c.remote) }

// awaitHangUp returns once either end has been closed, and not just for writing.
func (c *conn) awaitHangUp() {
	p := c.out
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = p.await(&p.writer, func() bool { return p.reader.closed })
}
