package servers

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// A request is one that a thread of a server has received.
type request struct {
	*http.Request
	p    *userland.Process // the thread
	peer netip.AddrPort
	body string
}

type response struct {
	status int
	header http.Header
	body   string
}

type handler func(request) response

func plain(status int, body string) response { return typed(status, "text/plain; charset=utf-8", body) }

func typed(status int, contentType, body string) response {
	return response{status: status, header: http.Header{"Content-Type": {contentType}}, body: body}
}

func notFound() response { return plain(http.StatusNotFound, "404 page not found\n") }

// notSimulated tells both the client and the log.
func (r request) notSimulated(what string) response {
	r.p.NotSimulated(what)
	return plain(http.StatusNotImplemented, fmt.Sprintf("minikube-api: %q is not simulated\n", what))
}

const (
	maxRequest  = 1 << 20
	requestCost = 200 * time.Microsecond
)

// parseAddress reads 80, :80 or 127.0.0.1:80.
func parseAddress(text string) (netip.AddrPort, error) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = "", text
	}
	host = cmp.Or(map[string]string{"": "0.0.0.0", "*": "0.0.0.0", "::": "0.0.0.0", "localhost": "127.0.0.1"}[host], host)
	return netip.ParseAddrPort(net.JoinHostPort(host, port))
}

// listen ends the process if it cannot, and otherwise returns Idle.
func listen(p *userland.Process, address string, serve func(*userland.Process, userland.Conn)) int {
	at, err := parseAddress(address)
	if err == nil {
		_, err = p.Listen(at, serve)
	}
	if err != nil {
		p.Fatal(1, "listen tcp %s: bind: %v", address, err)
	}
	return userland.Idle
}

// overHTTP answers one request on each connection.
func overHTTP(handle handler) func(*userland.Process, userland.Conn) {
	return func(thread *userland.Process, conn userland.Conn) {
		in := bufio.NewReader(counted{thread, io.LimitReader(conn, maxRequest)})
		if _, err := in.Peek(1); err != nil { // A TCP probe sends nothing.
			return
		}
		r, answer := request{p: thread, peer: conn.Peer()}, plain(http.StatusBadRequest, "400 Bad Request\n")
		var err error
		if r.Request, err = http.ReadRequest(in); err == nil {
			r.body, err = thread.ReadAll(r.Body)
		}
		if err == nil {
			thread.Charge(requestCost)
			answer = handle(r)
		}
		answer.header.Set("Date", thread.Now().Format(http.TimeFormat))
		answer.header.Set("Content-Length", strconv.Itoa(len(answer.body)))
		answer.header.Set("Connection", "close")
		out := bytes.NewBufferString(fmt.Sprintf("HTTP/1.1 %03d %s\r\n", answer.status, http.StatusText(answer.status)))
		_ = answer.header.Write(out) // A buffer cannot fail.
		out.WriteString("\r\n")
		if r.Request == nil || r.Method != http.MethodHead {
			out.WriteString(answer.body)
		}
		_, _ = out.WriteTo(conn) // The client may have left.
	}
}

// counted counts what is read as the process's memory.
type counted struct {
	p *userland.Process
	r io.Reader
}

func (c counted) Read(b []byte) (int, error) {
	n, err := c.r.Read(b)
	c.p.Allocate(n)
	return n, err
}

// commonLog is a request in the format that web servers share.
func commonLog(r request, answer response) string {
	return fmt.Sprintf("%s - - [%s] %+q %d %d", r.peer.Addr(), r.p.Now().Format("02/Jan/2006:15:04:05 -0700"),
		r.Method+" "+r.RequestURI+" "+r.Proto, answer.status, len(answer.body))
}
