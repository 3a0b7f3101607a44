package userland

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"time"
)

// ErrTimeout is what a Conn returns once the time of SetTimeout has passed.
var ErrTimeout = errors.New("timed out")

// A Conn is a process's end of a TCP connection. It is closed when the process ends.
type Conn struct {
	process *Process
	*socket
}

type socket struct {
	conn          net.Conn
	forget        func()
	cancelTimeout func()
	timedOut      bool
}

func (p *Process) own(conn net.Conn) Conn {
	return Conn{p, &socket{conn: conn, forget: p.atExit(func() { conn.Close() }), cancelTimeout: func() {}}}
}

// For returns the connection for the use of another thread or process.
func (c Conn) For(p *Process) Conn { return Conn{p, c.socket} }

func (c Conn) Read(b []byte) (int, error) { return c.transfer(c.conn.Read, b) }

func (c Conn) Write(b []byte) (int, error) { return c.transfer(c.conn.Write, b) }

func (c Conn) transfer(move func([]byte) (int, error), b []byte) (n int, err error) {
	p := c.process
	p.Work(1)
	p.session.addRunnable(-1)
	defer p.session.addRunnable(1)
	p.outside(func() { n, err = move(b) })
	p.steps += n >> 10
	if err != nil && c.timedOut {
		err = ErrTimeout
	} else if errors.Is(err, io.ErrClosedPipe) {
		err = ErrBrokenPipe
	}
	return n, err
}

// SetTimeout makes the connection fail once d has passed.
func (c Conn) SetTimeout(d time.Duration) {
	c.cancelTimeout()
	c.cancelTimeout = c.process.After(d, func() {
		c.timedOut = true
		c.process.container.spawn(func() { c.conn.Close() })
	})
}

// CloseWrite tells the other end that no more will come, and reports whether the network can.
func (c Conn) CloseWrite() bool {
	half, ok := c.conn.(interface{ CloseWrite() error })
	if ok {
		c.process.outside(func() { ok = half.CloseWrite() == nil })
	}
	return ok
}

// Close closes the connection.
func (c Conn) Close() {
	c.cancelTimeout()
	c.process.outside(func() { c.conn.Close() })
	c.forget()
}

// Peer is the address of the other end.
func (c Conn) Peer() netip.AddrPort {
	peer, _ := netip.ParseAddrPort(c.conn.RemoteAddr().String()) // A Network promises this form.
	return peer
}

// call gives f, which calls the Network, a context that ends with the process.
func (p *Process) call(f func(context.Context) error) (err error) {
	p.Work(10)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer p.atExit(cancel)()
	if p.outside(func() { err = f(ctx) }); errors.Is(err, errors.ErrUnsupported) {
		p.report(err.Error())
	}
	return err
}

// Ping returns why an address does not reply, if it does not.
func (p *Process) Ping(to netip.Addr) error {
	return p.call(func(ctx context.Context) error { return p.container.spec.Network.Ping(ctx, to) })
}

// ConnectTimeout is how long Linux tries to connect, if a program sets no time of its own.
const ConnectTimeout = 127 * time.Second

// Dial connects to an address. Where packets are dropped, it returns ErrDropped after timeout.
func (p *Process) Dial(to netip.AddrPort, timeout time.Duration) (Conn, error) {
	if to.Addr().IsUnspecified() {
		to = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), to.Port())
	}
	var conn net.Conn
	var owned Conn
	defer func() {
		if conn != nil && owned.socket == nil { // The process was killed meanwhile.
			p.outside(func() { conn.Close() })
		}
	}()
	err := p.call(func(ctx context.Context) (err error) {
		conn, err = p.container.spec.Network.Dial(ctx, to)
		return err
	})
	if errors.Is(err, ErrDropped) {
		p.Sleep(min(timeout, ConnectTimeout))
	}
	if err == nil {
		owned = p.own(conn)
	}
	return owned, err
}

// Listen has serve called on a new thread for each connection to an address, until the process ends or any
// of its threads calls stop.
func (p *Process) Listen(at netip.AddrPort, serve func(thread *Process, conn Conn)) (stop func(caller *Process), err error) {
	server := cmp.Or(p.owner, p)
	var unlisten func()
	defer func() {
		if unlisten != nil && stop == nil { // The process was killed meanwhile.
			p.outside(unlisten)
		}
	}()
	err = p.call(func(context.Context) (err error) {
		unlisten, err = p.container.spec.Network.Listen(at, func(conn net.Conn) {
			if !p.container.spawn(func() { server.accept(conn, serve) }) {
				conn.Close()
			}
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	forget := server.atExit(unlisten)
	return func(caller *Process) { forget(); caller.outside(unlisten) }, nil
}

func (p *Process) accept(conn net.Conn, serve func(*Process, Conn)) {
	var err error
	p.container.locked(func() {
		var owned Conn
		var thread *Process
		if thread, err = p.clone(p, func(t *Process) int { serve(t, owned); return 0 }); err == nil {
			owned = thread.own(conn)
		}
	})
	if err != nil {
		conn.Close()
	}
}
