package programs

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

type transfer struct {
	client
	line    flags.Line
	started time.Time
}

func curl(p *userland.Process) (status int) {
	line := flags.Parse(p, `s|silent S|show-error f|fail L|location k|insecure v|verbose i|include I|head o|output= w|write-out=
		X|request= H|header= d|data= A|user-agent= u|user= m|max-time= connect-timeout= cacert= no-progress-meter 4|ipv4`)
	if len(line.Args) == 0 {
		return p.Fail(2, "(2) no URL specified")
	}
	t := newTransfer(p, line)
	for _, target := range line.Args {
		t.started = p.Now()
		var code int
		code, status = t.run(target)
		t.writeOut(code)
	}
	return status
}

func newTransfer(p *userland.Process, line flags.Line) *transfer {
	t := &transfer{line: line}
	t.client = client{
		p: p, method: http.MethodGet, body: strings.Join(line.All("data"), "&"),
		header:         http.Header{"User-Agent": {line.String("user-agent", "curl/8.14.1")}, "Accept": {"*/*"}},
		connectTimeout: line.Duration("connect-timeout", flags.Forever), transferTimeout: line.Duration("max-time", flags.Forever),
		connecting: func(_ *url.URL, address netip.AddrPort) { t.trace("*  ", "Trying "+address.String()+"...") },
		sending: func(r *http.Request) {
			t.trace(">", r.Method+" "+r.URL.RequestURI()+" HTTP/1.1", "Host: "+r.Host)
			t.trace(">", append(headerLines(r.Header), "")...)
		},
	}
	switch {
	case strings.HasPrefix(t.body, "@"):
		p.Refuse("-d @file")
	case line.Has("head"):
		t.method = http.MethodHead
	case line.Has("data"):
		t.method = http.MethodPost
		t.header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	if line.Has("user") {
		t.header.Set("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(line.String("user", ""))))
	}
	t.method = line.String("request", t.method)
	t.addHeaders(line.All("header"))
	return t
}

func (t *transfer) trace(mark string, lines ...string) {
	if t.line.Has("verbose") {
		for _, line := range lines {
			t.p.Eprintf("%s %s\n", mark, line)
		}
	}
}

func (t *transfer) fail(status int, format string, args ...any) int {
	if !t.line.Has("silent") || t.line.Has("show-error") {
		t.p.Fail(status, "(%d) %s", status, fmt.Sprintf(format, args...))
	}
	return status
}

// run returns the last response's code, and curl's exit status.
func (t *transfer) run(target string) (code, status int) {
	u, err := parseURL(target)
	if err != nil {
		return 0, t.fail(3, "URL rejected: Malformed input to a URL function")
	}
	var head string
	for range maxRedirects {
		response, err := t.send(u)
		if err != nil {
			return 0, t.explain(u, err)
		}
		t.trace("<", append(response.headerLines(), "")...)
		if t.line.Has("include") || t.line.Has("head") {
			head += strings.Join(response.headerLines(), "\r\n") + "\r\n\r\n"
		}
		code = response.StatusCode
		switch next, moved := response.redirect(); {
		case moved && t.line.Has("location"):
			u = next
		case code >= http.StatusBadRequest && t.line.Has("fail"):
			return code, t.fail(22, "The requested URL returned error: %d", code)
		default:
			return code, t.output(u, io.MultiReader(strings.NewReader(head), response.Body))
		}
	}
	return code, t.fail(47, "Maximum (%d) redirects followed", maxRedirects)
}

func (t *transfer) output(u *url.URL, content io.Reader) int {
	out, err := t.p.Stdout(), error(nil)
	if name := t.line.String("output", "-"); name != "-" {
		if out, err = t.p.Open(name, vfs.Replacing); err == nil {
			defer out.Close()
		}
	}
	if err == nil {
		_, err = io.Copy(out, content)
	}
	if _, ofFile := errors.AsType[vfs.Errno](err); ofFile {
		return t.fail(23, "Failure writing output to destination: %v", err)
	} else if err != nil {
		return t.explain(u, err)
	}
	return 0
}

func (t *transfer) explain(u *url.URL, err error) int {
	elapsed := t.p.Now().Sub(t.started).Milliseconds()
	switch {
	case errors.Is(err, errUnresolved):
		return t.fail(6, "Could not resolve host: %s", u.Hostname())
	case errors.Is(err, userland.ErrDropped):
		return t.fail(28, "Connection timed out after %d milliseconds", elapsed)
	case errors.Is(err, userland.ErrTimeout):
		return t.fail(28, "Operation timed out after %d milliseconds", elapsed)
	case !t.isOpen:
		return t.fail(7, "Failed to connect to %s port %d after %d ms: %s", u.Hostname(), t.address.Port(), elapsed, reason(err))
	}
	return t.fail(52, "Empty reply from server")
}

var writeOutVariable = regexp.MustCompile(`%\{\w*\}|\\[nt]`)

func (t *transfer) writeOut(code int) {
	values := map[string]string{
		`\n`: "\n", `\t`: "\t", "%{http_code}": fmt.Sprintf("%03d", code), "%{remote_ip}": t.address.Addr().String(),
		"%{time_total}": fmt.Sprintf("%.6f", t.p.Now().Sub(t.started).Seconds()),
	}
	t.p.Print(writeOutVariable.ReplaceAllStringFunc(t.line.String("write-out", ""), func(name string) string {
		if values[name] == "" {
			t.p.Refuse("-w " + name)
		}
		return values[name]
	}))
}
