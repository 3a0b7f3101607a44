package servers

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

var contentTypes = map[string]string{
	".html": "text/html", ".htm": "text/html", ".txt": "text/plain", ".css": "text/css", ".js": "application/javascript",
	".json": "application/json", ".png": "image/png", ".jpg": "image/jpeg", ".svg": "image/svg+xml",
}

// cleanPath is a request's path, which cannot climb above the root.
func (r request) cleanPath() string {
	clean := path.Clean("/" + r.URL.Path)
	if strings.HasSuffix(r.URL.Path, "/") && clean != "/" {
		clean += "/"
	}
	return clean
}

// errNoIndex is for a directory that has none of the index files.
var errNoIndex = errors.New("directory index is forbidden")

// serveFile answers with a file of the container. For any status but 200, the body is the server's to fill in.
func serveFile(r request, name string, indexes ...string) (response, error) {
	info, err := r.p.FS.Stat(name)
	if info.Mode.IsDir() && !strings.HasSuffix(name, "/") {
		moved := typed(http.StatusMovedPermanently, "text/html", "")
		moved.header.Set("Location", "http://"+r.Host+r.URL.EscapedPath()+"/")
		return moved, nil
	}
	if info.Mode.IsDir() {
		err = errNoIndex
		for _, index := range indexes {
			if found, errIndex := r.p.FS.Stat(name + index); !errors.Is(errIndex, vfs.ErrNotExist) {
				name, info, err = name+index, found, errIndex
				break
			}
		}
	}
	var body string
	if err == nil {
		body, err = r.p.ReadFile(name)
	}
	switch {
	case errors.Is(err, vfs.ErrAccess) || errors.Is(err, errNoIndex):
		return typed(http.StatusForbidden, "text/html", ""), err
	case err != nil:
		return typed(http.StatusNotFound, "text/html", ""), err
	}
	answer := typed(http.StatusOK, cmp.Or(contentTypes[path.Ext(name)], "application/octet-stream"), body)
	answer.header.Set("Last-Modified", info.Modified.UTC().Format(http.TimeFormat))
	return answer, nil
}

// withErrorPage fills in the body of a response that is not a success. The page has the status as %[1]s.
func (r response) withErrorPage(page string) response {
	if r.status >= http.StatusMultipleChoices && r.body == "" {
		r.header.Set("Content-Type", "text/html")
		r.body = fmt.Sprintf(page, fmt.Sprint(r.status, " ", http.StatusText(r.status)))
	}
	return r
}

// dropRoot makes a thread act as a server's unprivileged worker does.
func dropRoot(thread *userland.Process, name string) {
	if account, ok := thread.Users().ByName(name); ok && thread.FS.User.UID == 0 {
		thread.FS.User = vfs.User{UID: account.ID, GID: account.GID}
	}
}

// daemonize runs a server in a child, while the command that started it ends. As PID 1, that ends the container.
func daemonize(p *userland.Process, server userland.Program) int {
	listening := false
	child, err := p.Fork(func(child *userland.Process) int {
		status := server(child)
		if listening = status == userland.Idle; listening {
			p.Interrupt()
		}
		return status
	})
	if err != nil {
		return p.Fail(1, "can't fork: %v", err)
	}
	if status, _ := p.Wait(child); !listening {
		return status
	}
	return 0
}
