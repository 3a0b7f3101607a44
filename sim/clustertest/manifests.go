package clustertest

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// Load applies the CRDs and other manifests in files and folders, Namespaces and CRDs first. A folder that has a
// kustomization is built first, as by kubectl apply -k.
func (c *Cluster) Load(t testing.TB, paths ...string) {
	t.Helper()
	c.Call(t, "load", absolute(t, paths), nil)
}

// Apply does what kubectl apply does with YAML or JSON. It returns created, configured or unchanged for each object.
func (c *Cluster) Apply(t testing.TB, manifest string) (outcomes []string) {
	t.Helper()
	c.Call(t, "apply", manifest, &outcomes)
	return outcomes
}

// Operator applies the service accounts, roles and bindings among the manifests, and returns the path of a
// kubeconfig for the account that they are bound to. Roles without any binding are bound to default/operator.
// Each permission that the account turns out to lack fails the test, by name.
func (c *Cluster) Operator(t testing.TB, paths ...string) (kubeconfig string) {
	t.Helper()
	c.Call(t, "operator", absolute(t, paths), &kubeconfig)
	return kubeconfig
}

// User returns the path of a kubeconfig for a user, who may do what RBAC allows. In the group system:masters they
// may do anything, and the name only tells their requests apart in a [Match].
func (c *Cluster) User(t testing.TB, name string, groups ...string) (kubeconfig string) {
	t.Helper()
	c.Call(t, "user", map[string]any{"name": name, "groups": groups}, &kubeconfig)
	return kubeconfig
}

// WebhookServer says where a test must serve its webhooks. The fields are those of controller-runtime's
// webhook.Options.
type WebhookServer struct {
	Host    string
	Port    int
	CertDir string // holds tls.crt and tls.key
}

// LoadWebhooks is [Cluster.Load] for manifests that name a webhook's Service: webhook configurations, and CRDs with
// a conversion webhook. It points each at a loopback server that the test then starts, and keeps its path.
func (c *Cluster) LoadWebhooks(t testing.TB, paths ...string) (server *WebhookServer) {
	t.Helper()
	c.Call(t, "webhooks/load", absolute(t, paths), &server)
	return server
}

// Wait returns when the server is listening. Until then, the requests that need a webhook fail.
func (s *WebhookServer) Wait(t testing.TB) {
	t.Helper()
	authority, err := os.ReadFile(filepath.Join(s.CertDir, "ca.crt"))
	if err != nil {
		t.Fatal(err)
	}
	dialer := tls.Dialer{Config: &tls.Config{RootCAs: x509.NewCertPool()}}
	dialer.Config.RootCAs.AppendCertsFromPEM(authority)
	WaitFor(t, true, func(ctx context.Context) (bool, error) {
		connection, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(s.Host, strconv.Itoa(s.Port)))
		if err != nil {
			return false, err
		}
		return true, connection.Close()
	})
}

// absolute is needed because the test may have changed its folder since the child started.
func absolute(t testing.TB, paths []string) (resolved []string) {
	t.Helper()
	for _, path := range paths {
		path, err := filepath.Abs(path)
		if err != nil {
			t.Fatal(err)
		}
		resolved = append(resolved, path)
	}
	return resolved
}
