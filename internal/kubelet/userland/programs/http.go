package programs

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"math"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
)

// A client is what wget and curl share: one request over the simulated network.
type client struct {
	p               *userland.Process
	method, body    string
	header          http.Header
	connectTimeout  time.Duration
	transferTimeout time.Duration // from the start of connecting
	connecting      func(*url.URL, netip.AddrPort)
	sending         func(*http.Request)

	address netip.AddrPort // the last that was tried
	conn    userland.Conn
	isOpen  bool
}

const (
	maxRedirects = 20
	maxHeader    = 256 << 10
)

var errUnresolved = errors.New("bad address")

func parseURL(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil {
		return nil, err
	}
	if _, err := strconv.ParseUint(cmp.Or(u.Port(), "80"), 10, 16); err != nil || u.Hostname() == "" {
		return nil, errUnresolved
	}
	return u, nil
}

func (c *client) addHeaders(lines []string) {
	for _, line := range lines {
		name, value, _ := strings.Cut(line, ":")
		c.header.Set(strings.TrimSpace(name), strings.TrimSpace(value))
	}
}

// send returns once the response's header has come. Its body is closed by the next send, or with the process.
func (c *client) send(u *url.URL) (reply, error) {
	started := c.p.Now()
	if err := c.connect(u); err != nil {
		return reply{}, err
	}
	if u.Scheme != "http" {
		c.p.Refuse("with " + u.Scheme)
	}
	if c.transferTimeout < flags.Forever {
		c.conn.SetTimeout(c.transferTimeout - c.p.Now().Sub(started))
	}
	request := &http.Request{Method: c.method, URL: u, Host: cmp.Or(c.header.Get("Host"), u.Host), Header: c.header.Clone()}
	if c.body != "" {
		request.Body, request.ContentLength = io.NopCloser(strings.NewReader(c.body)), int64(len(c.body))
	}
	if password, _ := u.User.Password(); u.User != nil {
		request.SetBasicAuth(u.User.Username(), password)
	}
	if c.sending != nil {
		c.sending(request)
	}
	var message bytes.Buffer
	if err := request.Write(&message); err != nil {
		return reply{}, err
	}
	if _, err := message.WriteTo(c.conn); err != nil {
		return reply{}, err
	}
	limited := &io.LimitedReader{R: c.conn, N: maxHeader}
	response, err := http.ReadResponse(bufio.NewReader(limited), request) //nolint:bodyclose // Closing it would read a body without end.
	limited.N = math.MaxInt64
	return reply{response}, err
}

func (c *client) connect(u *url.URL) error {
	if c.isOpen {
		c.conn.Close()
	}
	addresses, err := c.p.Resolve(u.Hostname())
	if err != nil {
		return errUnresolved
	}
	port, _ := strconv.ParseUint(cmp.Or(u.Port(), map[string]string{"https": "443"}[u.Scheme], "80"), 10, 16) // Nothing listens on 0.
	c.address = netip.AddrPortFrom(addresses[0], uint16(port))
	c.connecting(u, c.address)
	c.conn, err = c.p.Dial(c.address, min(c.connectTimeout, c.transferTimeout))
	c.isOpen = err == nil
	return err
}

// A reply is a response whose body needs no closing.
type reply struct{ *http.Response }

// redirect returns where the reply sends the client, if anywhere.
func (r reply) redirect() (*url.URL, bool) {
	to, err := r.Location()
	return to, err == nil && r.StatusCode/100 == 3
}

func (r reply) headerLines() []string {
	return slices.Insert(headerLines(r.Header), 0, r.Proto+" "+r.Status)
}

func headerLines(header http.Header) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(header)) {
		for _, value := range header[name] {
			lines = append(lines, name+": "+value)
		}
	}
	return lines
}

// reason words a failure to connect as the C library does.
func reason(err error) string {
	switch {
	case errors.Is(err, userland.ErrRefused):
		return "Connection refused"
	case errors.Is(err, userland.ErrDropped):
		return "Connection timed out"
	}
	return "Network is unreachable"
}
