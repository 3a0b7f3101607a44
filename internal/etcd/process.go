package etcd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"runtime"
	"sync/atomic"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
)

// A process is an engine in a child process. The member's ports stay here, and lead to the child's.
type process struct {
	cmd       *exec.Cmd
	reports   *json.Decoder
	unread    io.Closer // the reports, which must not hold up the end
	term      atomic.Uint64
	url       *url.URL
	http1, h2 *http.Transport
	exited    chan struct{}
}

func startProcess(ctx context.Context, program string, settings settings) (engine, uint64, error) {
	p := &process{exited: make(chan struct{}), http1: &http.Transport{}, h2: &http.Transport{Protocols: new(http.Protocols)}}
	p.h2.Protocols.SetUnencryptedHTTP2(true)
	if err := p.spawn(program, settings); err != nil {
		return nil, 0, err
	}
	defer context.AfterFunc(ctx, p.stop)()
	var hello report
	err := p.reports.Decode(&hello)
	if err != nil || hello.Error != "" {
		p.stop()
		if err != nil {
			return nil, 0, fmt.Errorf("its process ended: %v", p.cmd.ProcessState)
		}
		return nil, 0, errors.New(hello.Error)
	}
	p.url = &url.URL{Scheme: "http", Host: hello.Address, Path: "/"}
	return p, hello.ID, nil
}

func (p *process) spawn(program string, settings settings) error {
	p.cmd = exec.Command(program, settings.Name) // The argument is for whoever reads ps.
	p.cmd.Args[0] = ChildProgram
	p.cmd.SysProcAttr = childAttributes()
	orders, err := p.cmd.StdinPipe()
	if err != nil {
		return err
	}
	reports, reporter := io.Pipe()
	p.cmd.Stdout, p.reports = reporter, json.NewDecoder(reports)
	p.unread = reports
	started := make(chan error)
	go func() {
		defer close(p.exited)
		defer reporter.Close()
		// Linux takes the thread that started a child for its parent, so the thread must last.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := p.cmd.Start()
		if started <- err; err == nil {
			_ = json.NewEncoder(orders).Encode(settings) // A child that cannot be told has ended.
			_ = p.cmd.Wait()
		}
	}()
	return <-started
}

func (p *process) run(changed func()) error {
	for {
		var next report
		if p.reports.Decode(&next) != nil {
			p.stop()
			return fmt.Errorf("its process ended: %v", p.cmd.ProcessState)
		}
		if next.Error != "" {
			return errors.New(next.Error)
		}
		p.term.Store(next.Leading)
		changed()
	}
}

func (p *process) pid() int        { return p.cmd.Process.Pid }
func (p *process) leading() uint64 { return p.term.Load() }

func (p *process) inspect(ctx context.Context, tail int) (v memberState, err error) {
	err = p.ask(ctx, fmt.Sprint("inspect?tail=", tail), &v)
	return v, err
}

func (p *process) campaign(ctx context.Context) {
	_ = p.ask(ctx, "campaign", new(any)) // If it fails, the election comes in its own time.
}

func (p *process) ask(ctx context.Context, query string, answer any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url.String()+query, nil)
	if err != nil {
		return err
	}
	response, err := p.h2.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return json.NewDecoder(response.Body).Decode(answer)
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill()
	p.unread.Close()
	<-p.exited
	p.http1.CloseIdleConnections()
	p.h2.CloseIdleConnections()
}

func (p *process) servePeer(w http.ResponseWriter, r *http.Request) {
	forward(w, r, p.url.JoinPath("peer"), p.http1)
}

func (p *process) serveClient(w http.ResponseWriter, r *http.Request) {
	forward(w, r, p.url.JoinPath("client"), p.h2)
}

func forward(w http.ResponseWriter, r *http.Request, to *url.URL, transport http.RoundTripper) {
	proxy := httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(to) }, Transport: transport, FlushInterval: -1, ErrorLog: silence(),
	}
	proxy.ServeHTTP(w, r)
}

func (p *process) clients(conn *grpc.ClientConn) (pb.KVClient, pb.WatchClient) {
	return pb.NewKVClient(conn), pb.NewWatchClient(conn)
}
