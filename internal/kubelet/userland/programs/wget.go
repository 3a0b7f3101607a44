package programs

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

// wget is BusyBox's.
func wget(p *userland.Process) int {
	line := flags.Parse(p, `q|quiet O|output-document= T|timeout= t|tries= S|server-response U|user-agent=
		spider header= post-data= no-check-certificate`).Need(1)
	w := downloader{line: line}
	w.client = client{p: p, method: http.MethodGet, header: http.Header{"User-Agent": {line.String("user-agent", "Wget")}}}
	w.connectTimeout, w.transferTimeout = flags.Forever, line.Duration("timeout", 15*time.Minute)
	w.connecting = func(u *url.URL, address netip.AddrPort) { w.tell("Connecting to %s (%s)", u.Host, address) }
	if line.Has("post-data") {
		w.method, w.body = http.MethodPost, line.String("post-data", "")
		w.header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	w.addHeaders(line.All("header"))
	for _, target := range line.Args {
		u, err := parseURL(target)
		if err != nil {
			return p.Fail(1, "bad address '%s'", strings.TrimPrefix(target, "http://"))
		}
		w.save(u, w.get(u))
	}
	return 0
}

type downloader struct {
	client
	line flags.Line
}

func (w *downloader) tell(format string, args ...any) {
	if !w.line.Has("quiet") {
		w.p.Eprintf(format+"\n", args...)
	}
}

func (w *downloader) get(u *url.URL) reply {
	for range maxRedirects {
		response, err := w.send(u)
		w.check(u, err)
		if w.line.Has("server-response") {
			w.p.Eprintf("  %s\n  \n", strings.Join(response.headerLines(), "\n  "))
		}
		if response.StatusCode >= http.StatusBadRequest {
			w.p.Fatal(1, "server returned error: %s %s", response.Proto, response.Status)
		}
		var moved bool
		if u, moved = response.redirect(); !moved {
			return response
		}
	}
	w.p.Fatal(1, "too many redirections")
	return reply{}
}

func (w *downloader) check(u *url.URL, err error) {
	switch {
	case err == nil:
	case errors.Is(err, errUnresolved):
		w.p.Fatal(1, "bad address '%s'", u.Host)
	case errors.Is(err, userland.ErrTimeout) || errors.Is(err, userland.ErrDropped) && w.transferTimeout < userland.ConnectTimeout:
		w.p.Fatal(1, "download timed out")
	case !w.isOpen:
		w.p.Fatal(1, "can't connect to remote host (%s): %s", w.address.Addr(), reason(err))
	default:
		w.p.Fatal(1, "error getting response: %v", err)
	}
}

func (w *downloader) save(u *url.URL, response reply) {
	if w.line.Has("spider") {
		w.tell("remote file exists")
		return
	}
	p := w.p
	_, file := path.Split(u.Path)
	name := w.line.String("output-document", cmp.Or(file, "index.html"))
	out, before, after := p.Stdout(), "writing to stdout", "written to stdout"
	if name != "-" {
		if _, err := p.FS.Lstat(name); err == nil && !w.line.Has("output-document") {
			p.Quit(cannot(p, "open", name, vfs.ErrExist))
		}
		var err error
		if out, err = p.Open(name, vfs.Replacing); err != nil {
			p.Quit(cannot(p, "open", name, err))
		}
		before, after = "saving to '"+name+"'", "'"+name+"' saved"
	}
	w.tell("%s", before)
	size, err := io.Copy(out, response.Body)
	w.check(u, err)
	w.tell("%-20.20s 100%% |%s| %5d  0:00:00 ETA", path.Base(name), strings.Repeat("*", 32), size)
	w.tell("%s", after)
}
