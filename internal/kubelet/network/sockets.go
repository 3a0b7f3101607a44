package network

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// AnyPort stands for all the ports that nothing else listens on.
const AnyPort = 0

// Sockets is one container's use of its host's network. It is a [userland.Network].
type Sockets struct {
	*Host
	pod, image string      // who answers, as a Reply shows it
	listeners  []*listener // guarded by network.mu
}

type listener struct {
	owner *Sockets
	at    netip.AddrPort
	serve func(*conn)
}

// Open lets a container of a Pod use the host's ports, until Close.
func (h *Host) Open(pod, image string) *Sockets {
	s := &Sockets{Host: h, pod: pod, image: image}
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	h.sockets = append(h.sockets, s)
	return s
}

// Close frees the container's ports.
func (s *Sockets) Close() {
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	s.sockets = slices.DeleteFunc(s.sockets, func(other *Sockets) bool { return other == s })
}

// Listen implements [userland.Network].
func (s *Sockets) Listen(at netip.AddrPort, serve func(net.Conn)) (stop func(), err error) {
	l := s.listen(at, func(c *conn) { serve(c) })
	if l == nil {
		return nil, userland.ErrAddressInUse
	}
	return func() {
		s.network.mu.Lock()
		defer s.network.mu.Unlock()
		s.listeners = slices.DeleteFunc(s.listeners, func(other *listener) bool { return other == l })
	}, nil
}

// listen returns nil if the port is taken.
func (s *Sockets) listen(at netip.AddrPort, serve func(*conn)) *listener {
	s.network.mu.Lock()
	defer s.network.mu.Unlock()
	if at.Port() != AnyPort && s.listenerOn(at.Port()) != nil {
		return nil
	}
	l := &listener{s, at, serve}
	s.listeners = append(s.listeners, l)
	return l
}

// Answer stands in for a server on a port that is free. It answers each HTTP request with the page that it is
// given, for the Service or address that the client asked for.
func (s *Sockets) Answer(port uint16, page func(asked string) string) {
	s.listen(netip.AddrPortFrom(netip.IPv4Unspecified(), port), s.network.inBackground(func(c *conn) {
		request, err := readRequest(c)
		if err != nil {
			return
		}
		_, _ = io.Copy(io.Discard, request.Body)
		respond(c, request, http.StatusOK, page(c.route.asked()))
	}))
}

// listenerOn needs network.mu.
func (h *Host) listenerOn(port uint16) *listener {
	for _, s := range h.sockets {
		for _, l := range s.listeners {
			if l.at.Port() == port {
				return l
			}
		}
	}
	return nil
}

// accept finds who takes a connection to one of the host's addresses.
func (h *Host) accept(to netip.AddrPort) (*listener, error) {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	l := h.listenerOn(to.Port())
	if l == nil {
		l = h.listenerOn(AnyPort)
	}
	switch {
	case l == nil && len(h.sockets) == 0 && h.node != h:
		return nil, errNotRunning
	case l == nil:
		return nil, refused("nothing listens on port %d", to.Port())
	case l.at.Addr().IsLoopback() && !to.Addr().IsLoopback():
		return nil, refused("the server on port %d listens only on %s", to.Port(), l.at.Addr())
	}
	return l, nil
}

// maxRequestBytes bounds what the network's own servers read of a request.
const maxRequestBytes = 8 << 20

func readRequest(c *conn) (*http.Request, error) {
	return http.ReadRequest(bufio.NewReader(io.LimitReader(c, maxRequestBytes)))
}

func respond(c *conn, request *http.Request, status int, text string) {
	response := http.Response{
		StatusCode: status, ProtoMajor: 1, ProtoMinor: 1, Request: request, Close: true,
		Header: http.Header{"Content-Type": {"text/plain; charset=utf-8"}},
		Body:   io.NopCloser(strings.NewReader(text + "\n")), ContentLength: int64(len(text) + 1),
	}
	_ = response.Write(c) // The client may have left.
}
