package control

import (
	"context"
	"log/slog"
)

// Host is what the minikube-api program adds to a cluster. A library may not offer these things, so they
// reach sim.Start in its context, where no other module can put them.
type Host struct {
	// Server receives the cluster's actions. A cluster in a test has none.
	Server *Server
	// Process makes each etcd member a child process, which is this program started again.
	Process bool
	// Listen is the API's address, as host:port. It is a free loopback port if empty.
	Listen string
	// Logger is told what every part does, at Debug level.
	Logger *slog.Logger
}

type hostKey struct{}

// WithHost returns a context for sim.Start.
func WithHost(ctx context.Context, h Host) context.Context {
	return context.WithValue(ctx, hostKey{}, h)
}

// HostFrom returns the zero Host if ctx has none.
func HostFrom(ctx context.Context) Host {
	h, _ := ctx.Value(hostKey{}).(Host)
	return h
}
