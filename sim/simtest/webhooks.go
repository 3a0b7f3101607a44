package simtest

import (
	"context"
	"crypto/tls"
	"testing"

	"github.com/minikubeapi/minikube-api/internal/project"
	"github.com/minikubeapi/minikube-api/sim"
)

// WebhookServer says where a test must serve its webhooks. The fields are those of controller-runtime's
// webhook.Options.
type WebhookServer struct {
	Host    string
	Port    int
	CertDir string // holds tls.crt and tls.key

	server *project.WebhookServer
}

// LoadWebhooks is [Load] for manifests that name a webhook's Service: webhook configurations, and CRDs with a
// conversion webhook. It points each at a loopback server that the test then starts, and keeps its path.
//
//	hooks := simtest.LoadWebhooks(t, cluster, "config/crd", "config/webhook")
//	manager, err := ctrl.NewManager(cluster.RESTConfig(), ctrl.Options{
//		WebhookServer: webhook.NewServer(webhook.Options{Host: hooks.Host, Port: hooks.Port, CertDir: hooks.CertDir}),
//	})
//	... register the webhooks and start the manager ...
//	hooks.Wait(t)
func LoadWebhooks(t testing.TB, cluster *sim.Cluster, paths ...string) *WebhookServer {
	t.Helper()
	server, err := project.LoadWebhooks(t.Context(), cluster.RESTConfig(), t.TempDir(), paths...)
	if err != nil {
		t.Fatal(err)
	}
	return &WebhookServer{Host: server.Host, Port: server.Port, CertDir: server.CertDir, server: server}
}

// Wait returns when the server is listening. Until then, the requests that need a webhook fail.
func (s *WebhookServer) Wait(t testing.TB) {
	t.Helper()
	dialer := tls.Dialer{Config: &tls.Config{RootCAs: s.server.Authority.Pool}}
	WaitFor(t, nil, func(ctx context.Context) (any, error) {
		connection, err := dialer.DialContext(ctx, "tcp", s.server.Address())
		if err != nil {
			return nil, err
		}
		return nil, connection.Close()
	})
}
