package servers

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
)

// agnhost is the image of Kubernetes' own tests, with the subcommands that its documentation uses.
func agnhost(p *userland.Process) int {
	if len(p.Args) < 2 {
		p.Refuse("without a subcommand")
	}
	subcommand := map[string]func(*userland.Process, []string) int{
		"netexec": netexec, "serve-hostname": serveHostname, "liveness": liveness, "test-webserver": testWebserver,
		"grpc-health-checking": grpcHealthChecking, "connect": connect, "pause": agnhostPause,
	}[p.Args[1]]
	if subcommand == nil {
		p.Refuse(p.Args[1])
	}
	actAsGoProgram(p)
	return subcommand(p, p.Args[2:])
}

func agnhostPause(p *userland.Process, _ []string) int {
	p.Print("Paused\n")
	exitOn(p, 1, userland.SIGINT)
	exitOn(p, 2, userland.SIGTERM)
	return userland.Idle
}

func netexec(p *userland.Process, args []string) int {
	line := flags.ParseGo(p, "http-port= udp-port= delay-shutdown=", args)
	port, stopping := line.String("http-port", "8080"), false
	shutDownOn(p, func(thread *userland.Process) {
		stopping = true
		thread.Sleep(line.Duration("delay-shutdown", 0))
	}, userland.SIGTERM)
	goLog(p, "Started HTTP server on port %s", port)
	return listen(p, port, overHTTP(func(r request) response {
		goLog(r.p, "GET %s", r.RequestURI)
		query := r.URL.Query()
		switch endpoint, _, _ := strings.Cut(r.cleanPath()[1:], "/"); endpoint {
		case "hostname":
			return plain(http.StatusOK, p.Container().Hostname)
		case "echo":
			status, _ := strconv.Atoi(query.Get("code")) // It is optional.
			return plain(cmp.Or(status, http.StatusOK), query.Get("msg"))
		case "clientip":
			return plain(http.StatusOK, r.peer.String())
		case "header":
			return plain(http.StatusOK, r.Header.Get(query.Get("key")))
		case "healthz", "readyz":
			if stopping && endpoint == "readyz" {
				return plain(http.StatusServiceUnavailable, "shutting down")
			}
			return plain(http.StatusOK, "")
		case "dial", "exit", "redirect", "shell", "shutdown", "upload", "serverport":
			return r.notSimulated("agnhost netexec /" + endpoint)
		}
		return plain(http.StatusOK, "NOW: "+p.Now().String())
	}))
}

// serveHostname goes on serving after SIGTERM, so that no request is lost while it leaves its Service.
func serveHostname(p *userland.Process, args []string) int {
	port, page := flags.ParseGo(p, "port= http", args).String("port", "9376"), p.Container().Hostname
	if p.Name() == "serve_hostname" {
		page += "\n"
	}
	shutDownOn(p, func(thread *userland.Process) {
		goLog(thread, "Shutting down after receiving signal: terminated.")
		thread.Sleep(time.Minute)
	}, userland.SIGTERM)
	goLog(p, "Serving on port %s.", port)
	return listen(p, port, overHTTP(func(r request) response {
		goLog(r.p, "HTTP request from %s", r.peer)
		return plain(http.StatusOK, page)
	}))
}

// liveness is healthy for its first ten seconds.
func liveness(p *userland.Process, args []string) int {
	flags.ParseGo(p, "", args)
	return listen(p, "8080", overHTTP(func(r request) response {
		switch age := p.Now().Sub(p.Started()); {
		case r.URL.Path == "/started":
			return plain(http.StatusOK, age.String())
		case r.URL.Path != "/healthz":
			return notFound()
		case age > 10*time.Second:
			return plain(http.StatusInternalServerError, fmt.Sprintf("error: %v", age.Seconds()))
		}
		return plain(http.StatusOK, "ok")
	}))
}

// testWebserver serves the container's whole file system.
func testWebserver(p *userland.Process, args []string) int {
	return listen(p, flags.ParseGo(p, "port=", args).String("port", "80"), overHTTP(func(r request) response {
		answer, err := serveFile(r, r.cleanPath(), "index.html")
		if errors.Is(err, errNoIndex) {
			answer = listDirectory(r, r.cleanPath())
		}
		return answer.withErrorPage(simpleErrorPage)
	}))
}

func healthStatus(status string) response {
	answer := plain(http.StatusOK, "")
	answer.header.Set(userland.HealthHeader, status)
	return answer
}

func grpcHealthChecking(p *userland.Process, args []string) int {
	line := flags.ParseGo(p, "port= http-port= service= delay-unhealthy-sec=", args)
	healthyFor, status := time.Duration(line.Int("delay-unhealthy-sec", -1))*time.Second, ""
	listen(p, line.String("http-port", "8080"), overHTTP(func(r request) response {
		asked, ok := map[string]string{"/make-serving": "SERVING", "/make-not-serving": "NOT_SERVING"}[r.URL.Path]
		if !ok {
			return notFound()
		}
		status = asked
		return plain(http.StatusOK, "")
	}))
	return listen(p, line.String("port", "5000"), overHTTP(func(r request) response {
		switch {
		case r.URL.Path != userland.HealthPath:
			return r.notSimulated("gRPC beyond health checks")
		case r.URL.Query().Get("service") != line.String("service", ""):
			return healthStatus("SERVICE_UNKNOWN")
		case status == "" && healthyFor >= 0 && p.Now().Sub(p.Started()) > healthyFor:
			return healthStatus("NOT_SERVING")
		}
		return healthStatus(cmp.Or(status, "SERVING"))
	}))
}

// connect tries an address, and names the kind of failure in one word.
func connect(p *userland.Process, args []string) int {
	line := flags.ParseGo(p, "timeout=", args).Need(1)
	host, portText, _ := strings.Cut(line.Args[0], ":")
	port, errPort := strconv.ParseUint(portText, 10, 16)
	addresses, err := p.Resolve(host)
	verdict := "DNS"
	if err == nil && errPort == nil {
		switch _, err = p.Dial(netip.AddrPortFrom(addresses[0], uint16(port)), line.Duration("timeout", flags.Forever)); {
		case err == nil:
			return 0
		case errors.Is(err, userland.ErrRefused):
			verdict = "REFUSED"
		case errors.Is(err, userland.ErrDropped):
			verdict = "TIMEOUT"
		default:
			verdict = "OTHER: " + err.Error()
		}
	}
	p.Eprintf("%s\n", verdict)
	return 1
}
