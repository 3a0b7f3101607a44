package userland

import (
	"context"
	"errors"
	"net"
	"net/netip"
)

// A Network is a Pod's view of the simulated network. Its containers share it.
// An error that wraps errors.ErrUnsupported says what is not simulated, and is shown to the user.
type Network interface {
	// Query asks the name server at an address for the records of a kind (A, SRV or PTR) that a full name has.
	// The name has no final dot; for PTR it is the address itself. Callers have already tried /etc/hosts,
	// and apply the search list of /etc/resolv.conf. An alias is answered with its CNAME record first.
	// The error is ErrNoSuchName, or another if the server cannot be reached, which should be returned at once.
	Query(ctx context.Context, server netip.Addr, kind, name string) ([]Record, error)

	// Dial opens a TCP connection, to loopback addresses too. It fails with ErrRefused or ErrUnreachable, or
	// with ErrDropped, at once, where packets would be lost: the program then waits out its own timeout.
	Dial(ctx context.Context, to netip.AddrPort) (net.Conn, error)

	// Ping sends an echo request, and fails as Dial does if there would be no reply.
	Ping(ctx context.Context, to netip.Addr) error

	// Listen registers serve for connections to an address, which is unspecified (0.0.0.0) or loopback, until
	// stop is called. It fails with ErrAddressInUse. The network calls serve with the server's end of each
	// connection, whose RemoteAddr and LocalAddr print as IP:port. Serve returns at once, and sees to closing it.
	Listen(at netip.AddrPort, serve func(net.Conn)) (stop func(), err error)
}

// A Record is one answer of a name server.
type Record struct {
	Name  string
	Kind  string // A, CNAME, SRV or PTR
	Value string // an address for A, else a name with no final dot
	Port  int    // for SRV
}

// The errors of a Network.
var (
	ErrNoSuchName   = errors.New("no such name")
	ErrRefused      = errors.New("connection refused")
	ErrUnreachable  = errors.New("network is unreachable")
	ErrDropped      = errors.New("connection timed out")
	ErrAddressInUse = errors.New("address already in use")
)
