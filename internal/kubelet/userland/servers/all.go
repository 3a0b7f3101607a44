package servers

import (
	"fmt"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
)

// All returns the servers, by the name of the program.
func All() map[string]userland.Program {
	return map[string]userland.Program{
		"agnhost": agnhost, "apache2-foreground": hpaExample, "echo-server": echoServer, "etcd": etcd, "goproxy": goproxy,
		"hello-app": helloApp, "http-echo": httpEcho, "httpd": busyboxHTTPD, "httpd-foreground": apache, "nginx": nginx,
		"pause": pause, "redis-cli": redisCLI, "redis-server": redisServer,
		"serve_hostname": standalone(serveHostname), "server": standalone(liveness), "test-webserver": standalone(testWebserver),
	}
}

// standalone is a subcommand of agnhost from the time when each had its own image.
func standalone(subcommand func(*userland.Process, []string) int) userland.Program {
	return func(p *userland.Process) int {
		actAsGoProgram(p)
		return subcommand(p, p.Args[1:])
	}
}

// exitOn ends the process with a status on any of the signals. PID 1 would otherwise ignore them.
func exitOn(p *userland.Process, status int, signals ...userland.Signal) {
	for _, signal := range signals {
		p.Handle(signal, func() { p.Terminate(status) })
	}
}

// shutDownOn is exitOn with status 0, for a server that has something to do or to say first.
func shutDownOn(p *userland.Process, last func(thread *userland.Process), signals ...userland.Signal) {
	for _, signal := range signals {
		p.Handle(signal, func() {
			if p.Go(func(thread *userland.Process) { last(thread); p.Terminate(0) }) != nil {
				p.Terminate(0)
			}
		})
	}
}

// actAsGoProgram gives the memory of Go's runtime, and its way with a signal that PID 1 cannot die of: it exits with 2.
func actAsGoProgram(p *userland.Process) {
	p.Occupy(2 << 20)
	if p.PID() == 1 {
		exitOn(p, 2, userland.SIGTERM, userland.SIGINT, userland.SIGHUP, userland.SIGQUIT)
	}
}

// goLog writes a line as Go's package log does.
func goLog(p *userland.Process, format string, args ...any) {
	p.Eprintf("%s %s\n", p.Now().Format("2006/01/02 15:04:05"), fmt.Sprintf(format, args...))
}

func pause(p *userland.Process) int {
	exitOn(p, 0, userland.SIGTERM, userland.SIGINT)
	return userland.Idle
}
