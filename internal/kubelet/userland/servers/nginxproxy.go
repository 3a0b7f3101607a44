package servers

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// upstreams resolves a location's proxy_pass. Nginx does so once, at its start, and does not start if that fails.
func upstreams(p *userland.Process, location *directive) (addresses []netip.AddrPort, err error) {
	target := location.own("proxy_pass")
	if target == nil {
		return nil, nil
	}
	u, err := url.Parse(target[0])
	if err != nil || u.Scheme != "http" || strings.Contains(target[0], "$") {
		p.Refuse("with proxy_pass " + target[0])
	}
	hosts := []string{u.Host}
	for _, upstream := range location.parent.parent.all("upstream") {
		if servers := upstream.all("server"); upstream.args[0] == u.Host && len(servers) > 0 {
			hosts = nil
			for _, server := range servers {
				hosts = append(hosts, server.args[0])
			}
		}
	}
	for _, host := range hosts {
		name, portText, _ := strings.Cut(host, ":")
		port, errPort := strconv.ParseUint(cmp.Or(portText, "80"), 10, 16)
		found, err := p.Resolve(name)
		if err != nil || errPort != nil {
			return nil, fmt.Errorf("host not found in upstream %q in %s", host, location.place)
		}
		for _, address := range found {
			addresses = append(addresses, netip.AddrPortFrom(address, uint16(port)))
		}
	}
	return addresses, nil
}

func proxy(location *directive, r request) (response, error) {
	const patience = time.Minute
	address := location.upstreams[location.requests%len(location.upstreams)]
	location.requests++
	conn, err := r.p.Dial(address, patience)
	var answer response
	if err == nil {
		conn.SetTimeout(patience)
		answer, err = exchange(r.p, conn, forwarded(location, r))
	}
	if err == nil {
		return answer, nil
	}
	status := http.StatusBadGateway
	if errors.Is(err, userland.ErrDropped) || errors.Is(err, userland.ErrTimeout) {
		status = http.StatusGatewayTimeout
	}
	return plain(status, ""), fmt.Errorf("upstream %s failed (%w)", address, err)
}

func forwarded(location *directive, r request) *http.Request {
	target, _ := url.Parse(location.own("proxy_pass")[0]) // Load has checked it.
	u := &url.URL{Path: r.cleanPath(), RawQuery: r.URL.RawQuery}
	if target.Path != "" {
		u.Path = target.Path + strings.TrimPrefix(u.Path, location.args[len(location.args)-1])
	}
	out := &http.Request{Method: r.Method, URL: u, Header: r.Header.Clone(), Close: true}
	if r.body != "" {
		out.Body, out.ContentLength = io.NopCloser(strings.NewReader(r.body)), int64(len(r.body))
	}
	for name, value := range headers(location, "proxy_set_header", r) {
		out.Header.Set(name, value)
	}
	out.Host = cmp.Or(out.Header.Get("Host"), target.Host)
	return out
}

func exchange(p *userland.Process, conn userland.Conn, out *http.Request) (response, error) {
	if err := out.Write(conn); err != nil {
		return response{}, err
	}
	in, err := http.ReadResponse(bufio.NewReader(counted{p, conn}), out) //nolint:bodyclose // It is closed with the thread.
	if err != nil {
		return response{}, err
	}
	body, err := p.ReadAll(in.Body)
	return response{status: in.StatusCode, header: in.Header, body: body}, err
}
