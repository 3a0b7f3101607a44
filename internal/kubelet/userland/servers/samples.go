package servers

import (
	"cmp"
	"fmt"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
)

// Bootcamp is the node of kubernetes-bootcamp, which runs the image's one script.
func Bootcamp(p *userland.Process) int {
	const stamp = "2006-01-02T15:04:05.000Z"
	actAsNode(p)
	host, requests := p.Getenv("HOSTNAME"), 0
	p.Printf("Kubernetes Bootcamp App Started At: %s | Running On:  %s \n\n", p.Now().Format(stamp), host)
	return listen(p, "8080", overHTTP(func(r request) response {
		requests++
		r.p.Printf("Running On: %s | Total Requests: %d | App Uptime: %.3f seconds | Log Time: %s\n",
			host, requests, p.Now().Sub(p.Started()).Seconds(), p.Now().Format(stamp))
		return plain(http.StatusOK, fmt.Sprintf("Hello Kubernetes bootcamp! | Running on: %s | v=%s\n", host, p.Container().Image.Version))
	}))
}

// NodeHello is the node of node-hello.
func NodeHello(p *userland.Process) int {
	actAsNode(p)
	return listen(p, "8080", overHTTP(func(request) response { return plain(http.StatusOK, "Hello Kubernetes!") }))
}

// SimpleApp is dgkanatsios/simpleapp, which CKAD exercises use.
func SimpleApp(p *userland.Process) int {
	p.Occupy(20 << 20)
	exitOn(p, 0, userland.SIGTERM, userland.SIGINT)
	return listen(p, "8080", overHTTP(func(request) response {
		return plain(http.StatusOK, fmt.Sprintf("Hello world from %s and version 2.0\n", p.Container().Hostname))
	}))
}

// actAsNode sets no handler, as node does not, so these containers wait out their grace period.
func actAsNode(p *userland.Process) {
	if len(p.Args) != 2 || path.Base(p.Args[1]) != "server.js" {
		p.Refuse("beyond the image's server.js")
	}
	p.Occupy(9 << 20)
}

func helloApp(p *userland.Process) int {
	actAsGoProgram(p)
	port := cmp.Or(p.Getenv("PORT"), "8080")
	goLog(p, "Server listening on port %s", port)
	return listen(p, port, overHTTP(func(r request) response {
		goLog(r.p, "Serving request: %s", r.URL.EscapedPath())
		return plain(http.StatusOK, fmt.Sprintf("Hello, world!\nVersion: %s.0\nHostname: %s\n", p.Container().Image.Version, p.Container().Hostname))
	}))
}

// goproxy is only ever probed for its open port.
func goproxy(p *userland.Process) int {
	actAsGoProgram(p)
	return listen(p, "8080", overHTTP(func(r request) response { return r.notSimulated("goproxy's proxying") }))
}

// etcd answers health checks, and stores nothing.
func etcd(p *userland.Process) int {
	line := flags.ParseGo(p, "name= data-dir= listen-client-urls= advertise-client-urls= log-level=", p.Args[1:])
	p.Occupy(12 << 20)
	exitOn(p, 0, userland.SIGTERM, userland.SIGINT)
	for address := range strings.SplitSeq(line.String("listen-client-urls", "http://localhost:2379"), ",") {
		address, ok := strings.CutPrefix(address, "http://")
		if !ok {
			p.Refuse("with TLS")
		}
		listen(p, address, overHTTP(func(r request) response {
			switch {
			case r.URL.Path == userland.HealthPath && r.URL.Query().Get("service") != "":
				return healthStatus("SERVICE_UNKNOWN")
			case r.URL.Path == userland.HealthPath:
				return healthStatus("SERVING")
			case r.URL.Path == "/health":
				return typed(http.StatusOK, "application/json", `{"health":"true","reason":""}`)
			}
			return r.notSimulated("etcd in a Pod, beyond health checks,")
		}))
	}
	p.Eprintf(`{"level":"info","ts":%q,"msg":"ready to serve client requests"}`+"\n", p.Now().Format(time.RFC3339))
	return userland.Idle
}
