package servers

import (
	"errors"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
)

const simpleErrorPage = "<html><head><title>%[1]s</title></head>\n<body><h1>%[1]s</h1></body></html>\n"

func busyboxHTTPD(p *userland.Process) int {
	line := flags.Parse(p, "f v p= h=")
	home, err := p.FS.Realpath(line.String("h", ".") + "/")
	if err != nil {
		return p.Fail(1, "can't change directory to '%s': %v", line.String("h", "."), err)
	}
	serve := func(p *userland.Process) int {
		return listen(p, line.String("p", "80"), overHTTP(func(r request) response {
			answer, _ := serveFile(r, home+r.cleanPath(), "index.html") // It keeps no log of errors.
			if answer.status == http.StatusForbidden {
				answer.status = http.StatusNotFound
			}
			if line.Has("v") {
				r.p.Eprintf("%s: response:%d\n", r.peer, answer.status)
			}
			return answer.withErrorPage(simpleErrorPage)
		}))
	}
	if line.Has("f") {
		return serve(p)
	}
	return daemonize(p, serve)
}

const apacheConfig = "/usr/local/apache2/conf/httpd.conf"

// apache takes its port and its files from its configuration, and says that it ignores anything else there.
func apache(p *userland.Process) int {
	flags.Parse(p, "")
	config, err := p.ReadFile(apacheConfig)
	if err != nil {
		return p.Fail(1, "Could not open configuration file %s: %v", apacheConfig, err)
	}
	settings, ignored := map[string]string{"Listen": "80", "DocumentRoot": "/usr/local/apache2/htdocs"}, false
	for line := range strings.Lines(config) {
		switch name, value, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case settings[name] != "":
			settings[name] = strings.Trim(value, `" `)
		case name != "" && name[0] != '#':
			ignored = true
		}
	}
	if ignored {
		p.NotSimulated("httpd.conf beyond Listen and DocumentRoot")
	}
	p.Occupy(12 << 20)
	if err := p.WriteFile("/usr/local/apache2/logs/httpd.pid", fmt.Sprintln(p.PID()), vfs.Replacing); err != nil {
		return p.Fail(1, "AH00099: could not create /usr/local/apache2/logs/httpd.pid: %v", err)
	}
	version := "Apache/" + p.Container().Image.Version + " (Unix)"
	notice := func(thread *userland.Process, message string) {
		thread.Eprintf("[%s] [mpm_event:notice] [pid %d] %s\n", p.Now().Format("Mon Jan 02 15:04:05.000000 2006"), p.PID(), message)
	}
	shutDownOn(p, func(thread *userland.Process) { notice(thread, "AH00491: caught a signal, shutting down") },
		userland.SIGWINCH, userland.SIGTERM, userland.SIGINT)
	defer notice(p, "AH00489: "+version+" configured -- resuming normal operations")
	return listen(p, settings["Listen"], overHTTP(func(r request) response {
		dropRoot(r.p, "www-data")
		name := settings["DocumentRoot"] + r.cleanPath()
		answer, err := serveFile(r, name, "index.html")
		if errors.Is(err, errNoIndex) {
			answer = listDirectory(r, name)
		}
		answer = answer.withErrorPage(simpleErrorPage)
		answer.header.Set("Server", version)
		r.p.Print(commonLog(r, answer) + "\n")
		return answer
	}))
}

func listDirectory(r request, dir string) response {
	entries, err := r.p.FS.ReadDir(dir)
	if err != nil {
		return typed(http.StatusForbidden, "text/html", "")
	}
	var page strings.Builder
	fmt.Fprintf(&page, "<html><body><h1>Index of %s</h1>\n<ul>\n", html.EscapeString(r.cleanPath()))
	for _, entry := range entries {
		n, _ := fmt.Fprintf(&page, "<li><a href=\"./%s\">%s</a></li>\n", url.PathEscape(entry.Name), html.EscapeString(entry.Name))
		r.p.Allocate(n)
	}
	return typed(http.StatusOK, "text/html", page.String()+"</ul></body></html>\n")
}

// hpaExample is the autoscaler walkthrough's php-apache, whose one page keeps a core busy for a while.
func hpaExample(p *userland.Process) int {
	p.Occupy(10 << 20)
	exitOn(p, 0, userland.SIGTERM, userland.SIGWINCH, userland.SIGINT)
	return listen(p, "80", overHTTP(func(r request) response {
		answer := typed(http.StatusNotFound, "text/html", "").withErrorPage(simpleErrorPage)
		if r.URL.Path == "/" || r.URL.Path == "/index.php" {
			r.p.Compute(100 * time.Millisecond)
			answer = typed(http.StatusOK, "text/html; charset=UTF-8", "OK!")
		}
		r.p.Printf("%s \"-\" %+q\n", commonLog(r, answer), r.UserAgent())
		return answer
	}))
}
