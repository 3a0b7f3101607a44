package kubelet

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/kubelet/network"
	"github.com/minikubeapi/minikube-api/internal/kubelet/podconfig"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubeversion"
)

const (
	maxHandlerOutput = 1024 // of a command, for an Event
	maxRedirects     = 10
)

// A target is a running container as its probes and hooks see it. They come from its node, and take no lock.
type target struct {
	clock   clock
	spec    *corev1.Container
	env     podconfig.Env
	box     *userland.Container
	node    *network.Host
	address netip.Addr
}

// awaitStartup reports whether the process has got going before ctx ended.
func (t *target) awaitStartup(ctx context.Context) bool {
	patience, cancel := t.clock.withTimeout(ctx, maxStartup)
	defer cancel()
	t.clock.sleep(ctx, minStartup)
	select {
	case <-t.box.Settled():
	case <-patience.Done():
	}
	return ctx.Err() == nil
}

// probe returns why the container did not pass, if it did not.
func (t *target) probe(ctx context.Context, probe *corev1.Probe) error {
	ctx, cancel := t.clock.withTimeout(ctx, seconds(max(probe.TimeoutSeconds, 1)))
	defer cancel()
	switch {
	case probe.Exec != nil:
		command, err := t.env.ExpandAll(probe.Exec.Command)
		if err != nil {
			return err
		}
		return t.exec(ctx, command)
	case probe.HTTPGet != nil:
		status, err := t.get(ctx, probe.HTTPGet, fmt.Sprintf("kube-probe/%d.%d", kubeversion.Major, kubeversion.Minor))
		if err == nil && (status < http.StatusOK || status >= http.StatusBadRequest) {
			return fmt.Errorf("HTTP probe failed with statuscode: %d", status)
		}
		return err
	case probe.TCPSocket != nil:
		return t.converse(ctx, probe.TCPSocket.Host, probe.TCPSocket.Port, func(net.Conn) error { return nil })
	case probe.GRPC != nil:
		return t.converse(ctx, "", intstr.FromInt32(probe.GRPC.Port), func(conn net.Conn) error {
			status, err := userland.CheckHealth(conn, ptr.Deref(probe.GRPC.Service, ""))
			if err == nil && status != "SERVING" {
				return fmt.Errorf("service unhealthy (responded with %q)", status)
			}
			return err
		})
	}
	return nil
}

// hook runs a postStart or preStop hook. An HTTP hook has done its work if it gets any answer.
func (t *target) hook(ctx context.Context, hook *corev1.LifecycleHandler) (err error) {
	switch {
	case hook.Exec != nil:
		err = t.exec(ctx, hook.Exec.Command)
	case hook.HTTPGet != nil:
		_, err = t.get(ctx, hook.HTTPGet, "kube-lifecycle")
	case hook.Sleep != nil:
		t.clock.sleep(ctx, seconds(hook.Sleep.Seconds))
	default:
		err = errors.New("a hook cannot be a tcpSocket")
	}
	return err
}

func (t *target) exec(ctx context.Context, command []string) error {
	if len(command) == 0 {
		return errors.New("there is no command")
	}
	output := &head{}
	p, err := t.box.Start(userland.Command{Args: command, Stdout: output, Stderr: output})
	if err != nil {
		return err
	}
	select {
	case <-p.Done():
	case <-ctx.Done():
		p.Kill()
		return fmt.Errorf("command %q timed out", strings.Join(command, " "))
	}
	if code := p.Exit().Code; code != 0 {
		return errors.New(cmp.Or(strings.TrimSpace(string(output.text)), fmt.Sprint("exit code ", code)))
	}
	return nil
}

// head keeps the start of what is written to it.
type head struct{ text []byte }

func (h *head) Write(data []byte) (int, error) {
	h.text = append(h.text, data[:min(len(data), maxHandlerOutput-len(h.text))]...)
	return len(data), nil
}

func (t *target) get(ctx context.Context, action *corev1.HTTPGetAction, agent string) (status int, err error) {
	to, err := t.locate(action.Host, action.Port)
	if err != nil {
		return 0, err
	}
	location := strings.ToLower(string(cmp.Or(action.Scheme, corev1.URISchemeHTTP))) + "://" + to.String() + "/" + strings.TrimPrefix(action.Path, "/")
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return 0, err
	}
	for _, header := range action.HTTPHeaders {
		request.Header.Add(header.Name, header.Value)
	}
	request.Host = request.Header.Get("Host")
	request.Header.Set("User-Agent", cmp.Or(request.UserAgent(), agent))
	client := http.Client{
		Transport: transport(func(ctx context.Context) (net.Conn, error) { return t.dial(ctx, to) }),
		CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
			if next.URL.Host != to.String() || len(earlier) == maxRedirects {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxHandlerOutput)
	return response.StatusCode, nil
}

// transport sends each request over a new connection from dial, whatever host its URL names. Like a kubelet's,
// it trusts any certificate.
func transport(dial func(context.Context) (net.Conn, error)) *http.Transport {
	return &http.Transport{
		DialContext:       func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) },
		TLSClientConfig:   &tls.Config{InsecureSkipVerify: true},
		DisableKeepAlives: true, DisableCompression: true,
	}
}

// converse opens a connection for talk, and breaks it off when ctx ends.
func (t *target) converse(ctx context.Context, host string, port intstr.IntOrString, talk func(net.Conn) error) error {
	to, err := t.locate(host, port)
	if err != nil {
		return err
	}
	conn, err := t.dial(ctx, to)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	return talk(conn)
}

func (t *target) dial(ctx context.Context, to netip.AddrPort) (net.Conn, error) {
	conn, err := t.node.Dial(ctx, to)
	if err != nil {
		return nil, fmt.Errorf("dial tcp %s: connect: %w", to, err)
	}
	return conn, nil
}

// locate reads a handler's host, which is the Pod by default, and its port, which may be the name of one.
func (t *target) locate(host string, port intstr.IntOrString) (to netip.AddrPort, err error) {
	number := port.String()
	if i := slices.IndexFunc(t.spec.Ports, func(p corev1.ContainerPort) bool { return p.Name == number }); i >= 0 {
		number = strconv.Itoa(int(t.spec.Ports[i].ContainerPort))
	} else if port.IntValue() == 0 {
		return to, fmt.Errorf("the container has no port named %q", number)
	}
	if host == "localhost" {
		host = "127.0.0.1"
	}
	if to, err = netip.ParseAddrPort(net.JoinHostPort(cmp.Or(host, t.address.String()), number)); err != nil {
		return to, fmt.Errorf("lookup %s: no such host", host)
	}
	return to, nil
}
