package servers

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/flags"
)

func headerText(r request, format func(name, value string) string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.Header)) {
		text.WriteString(format(name, strings.Join(r.Header[name], ", ")))
	}
	return text.String()
}

// EchoNginx is the nginx of registry.k8s.io/echoserver, which describes each request.
func EchoNginx(p *userland.Process) int {
	p.Occupy(3 << 20)
	exitOn(p, 0, userland.SIGTERM, userland.SIGQUIT, userland.SIGINT)
	return listen(p, "8080", overHTTP(func(r request) response {
		r.Header.Set("Host", r.Host)
		answer := plain(http.StatusOK, fmt.Sprintf(
			"Hostname: %s\n\nRequest Information:\n\tclient_address=%s\n\tmethod=%s\n\treal path=%s\n\tquery=%s\n\trequest_version=1.1\n\n"+
				"Request Headers:\n%s\nRequest Body:\n\t%s\n",
			p.Container().Hostname, r.peer.Addr(), r.Method, r.RequestURI, r.URL.RawQuery,
			headerText(r, func(name, value string) string { return "\t" + strings.ToLower(name) + "=" + value + "\n" }),
			cmp.Or(r.body, "-no body in request-")))
		r.p.Printf("%s \"-\" %+q\n", commonLog(r, answer), r.UserAgent())
		return answer
	}))
}

// echoServer is kicbase/echo-server, of minikube's first steps.
func echoServer(p *userland.Process) int {
	actAsGoProgram(p)
	port := cmp.Or(p.Getenv("PORT"), "8080")
	p.Printf("Echo server listening on port %s.\n", port)
	return listen(p, port, overHTTP(func(r request) response {
		r.p.Printf("%s | %s %s\n", r.peer, r.Method, r.RequestURI)
		return plain(http.StatusOK, fmt.Sprintf("Request served by %s\n\n%s %s %s\n\nHost: %s\n%s\n%s",
			p.Container().Hostname, r.Proto, r.Method, r.RequestURI, r.Host,
			headerText(r, func(name, value string) string { return name + ": " + value + "\n" }), r.body))
	}))
}

// httpEcho is hashicorp/http-echo, which answers with a given text.
func httpEcho(p *userland.Process) int {
	actAsGoProgram(p)
	line := flags.ParseGo(p, "text= listen= status-code=", p.Args[1:])
	text, address, status := line.String("text", p.Getenv("ECHO_TEXT")), line.String("listen", ":5678"), line.Int("status-code", http.StatusOK)
	if text == "" {
		return p.Fail(127, "Missing -text option or ECHO_TEXT env var!")
	}
	goLog(p, "[INFO] server is listening on %s", address)
	return listen(p, address, overHTTP(func(r request) response {
		if r.URL.Path == "/health" {
			return typed(http.StatusOK, "application/json", `{"status":"ok"}`+"\n")
		}
		goLog(r.p, "%s %s %+q %d %d", r.Host, r.peer, r.Method+" "+r.RequestURI+" "+r.Proto, status, len(text)+1)
		return plain(status, text+"\n")
	}))
}
