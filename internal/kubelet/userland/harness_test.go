package userland_test

import (
	"context"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/images"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// The tests run in synctest bubbles, whose clock leaps whenever all goroutines wait, and which fail if one is left behind.
type clock struct{ timers atomic.Int64 }

func (*clock) Now() time.Time { return time.Now() }

func (c *clock) AfterFunc(d time.Duration, f func()) func() bool {
	c.timers.Add(1)
	return time.AfterFunc(d, f).Stop
}

// network has one Pod, which is also the Service web. Packets for 10.96.0.66 are dropped.
type network struct {
	mu        sync.Mutex
	listeners map[uint16]func(net.Conn)
}

func (*network) Query(_ context.Context, _ netip.Addr, kind, name string) ([]userland.Record, error) {
	value := map[string]string{
		"A web.default.svc.cluster.local": "10.96.0.20", "A walled.default.svc.cluster.local": "10.96.0.66",
		"PTR 10.96.0.20": "web.default.svc.cluster.local",
	}[kind+" "+name]
	if value == "" {
		return nil, userland.ErrNoSuchName
	}
	return []userland.Record{{Name: name, Kind: kind, Value: value}}, nil
}

func (*network) Ping(_ context.Context, to netip.Addr) error {
	if to.String() == "10.96.0.66" {
		return userland.ErrDropped
	}
	return nil
}

type fromPod struct{ net.Conn }

func (fromPod) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(10, 244, 0, 5), Port: 40000} }

func (n *network) Dial(_ context.Context, to netip.AddrPort) (net.Conn, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if to.Addr().String() == "10.96.0.66" {
		return nil, userland.ErrDropped
	}
	if n.listeners[to.Port()] == nil {
		return nil, userland.ErrRefused
	}
	client, server := net.Pipe()
	n.listeners[to.Port()](fromPod{server})
	return client, nil
}

func (n *network) Listen(at netip.AddrPort, serve func(net.Conn)) (func(), error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.listeners[at.Port()] != nil {
		return nil, userland.ErrAddressInUse
	}
	n.listeners[at.Port()] = serve
	return func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.listeners, at.Port())
	}, nil
}

// output keeps the first mebibyte, and counts all.
type output struct {
	mu   sync.Mutex
	text strings.Builder
	size int
}

func (o *output) Write(b []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.size += len(b); o.text.Len() < 1<<20 {
		o.text.Write(b)
	}
	return len(b), nil
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

type pod struct {
	t       *testing.T
	clock   *clock
	runtime *userland.Runtime
	network *network
}

func inPod(t *testing.T, name string, test func(*testing.T, *pod)) {
	t.Helper()
	t.Run(name[:min(len(name), 60)], func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) { test(t, newPod(t)) })
	})
}

func newPod(t *testing.T) *pod {
	c := new(clock)
	return &pod{t: t, clock: c, runtime: userland.NewRuntime(c), network: &network{listeners: map[uint16]func(net.Conn){}}}
}

func projected(files map[string]string) *vfs.Volume {
	volume := vfs.NewVolume(0o777, 0)
	project(volume, files)
	return volume
}

func project(volume *vfs.Volume, files map[string]string) {
	content := map[string]vfs.File{}
	for name, text := range files {
		content[name] = vfs.File{Data: []byte(text), Mode: 0o644}
	}
	volume.Project(content, time.Now())
}

func mountFile(at, text string) vfs.Mount {
	return vfs.Mount{Path: at, Volume: projected(map[string]string{"file": text}), SubPath: "file", ReadOnly: true}
}

type container struct {
	*userland.Container
	t     *testing.T
	image *userland.Image
}

func (p *pod) create(reference string, spec userland.Spec) container {
	p.t.Helper()
	image, ok := images.Lookup(reference)
	if !ok {
		p.t.Fatalf("%s is unknown", reference)
	}
	spec.Image, spec.Network, spec.Hostname, spec.Address = image, p.network, "pod", "10.244.0.5"
	spec.Mounts = append(spec.Mounts, mountFile("/etc/resolv.conf",
		"search default.svc.cluster.local svc.cluster.local cluster.local\nnameserver 10.96.0.10\noptions ndots:5\n"))
	c, err := p.runtime.Create(spec)
	if err != nil {
		p.t.Fatal(err)
	}
	p.t.Cleanup(c.Close)
	return container{c, p.t, image}
}

type process struct {
	*userland.Process
	t   *testing.T
	out *output
}

func (c container) startCommand(cmd userland.Command) process {
	c.t.Helper()
	out := new(output)
	cmd.Stdout, cmd.Stderr = out, out
	p, err := c.Start(cmd)
	if err != nil {
		c.t.Fatal(err)
	}
	return process{p, c.t, out}
}

func (c container) sh(script string) process {
	c.t.Helper()
	return c.startCommand(userland.Command{Args: []string{"sh", "-c", script}})
}

// serve starts the image's own command, or its entrypoint with args.
func (c container) serve(args ...string) process {
	c.t.Helper()
	if args == nil {
		args = c.image.Cmd
	}
	p := c.startCommand(userland.Command{Args: slices.Concat(c.image.Entrypoint, args)})
	<-c.Settled()
	return p
}

func (p process) endsWithin(d time.Duration) bool {
	select {
	case <-p.Done():
		return true
	case <-time.After(d):
		return false
	}
}

// want checks the exit status and the whole output, in which … stands for any text.
func (p process) want(status int, text string) {
	p.t.Helper()
	if !p.endsWithin(time.Hour) {
		p.t.Fatalf("still running, after %q", p.out)
	}
	if p.Exit().Code != status {
		p.t.Errorf("the status is %d, want %d", p.Exit().Code, status)
	}
	p.wrote(text)
}

func (p process) wrote(text string) {
	p.t.Helper()
	if !regexp.MustCompile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(text), "…", ".*") + `$`).MatchString(p.out.String()) {
		p.t.Errorf("the output is\n%.2000q, want\n%q", p.out, text)
	}
}

type scriptCase struct {
	script string
	status int
	output string
}

func runScripts(t *testing.T, image, sh string, cases []scriptCase) {
	t.Helper()
	for _, c := range cases {
		inPod(t, c.script, func(_ *testing.T, p *pod) {
			p.create(image, userland.Spec{}).startCommand(userland.Command{Args: []string{sh, "-c", c.script}}).want(c.status, c.output)
		})
	}
}
