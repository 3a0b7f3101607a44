package simtest

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/minikubeapi/minikube-api/internal/manifest"
	"github.com/minikubeapi/minikube-api/internal/serving"
	"github.com/minikubeapi/minikube-api/sim"
)

// WebhookServer says where a test must serve its webhooks. The fields are those of controller-runtime's
// webhook.Options.
type WebhookServer struct {
	Host    string
	Port    int
	CertDir string // holds tls.crt and tls.key

	authority *serving.Authority
}

// LoadWebhooks is [Load] for manifests that name a webhook's Service: webhook configurations, and CRDs with a
// conversion webhook. It points each at a loopback server that the test then starts, and keeps its path.
//
//	hooks := simtest.LoadWebhooks(t, cluster, "config/webhook/manifests.yaml")
//	manager, err := ctrl.NewManager(cluster.RESTConfig(), ctrl.Options{
//		WebhookServer: webhook.NewServer(webhook.Options{Host: hooks.Host, Port: hooks.Port, CertDir: hooks.CertDir}),
//	})
//	... register the webhooks and start the manager ...
//	hooks.Wait(t)
func LoadWebhooks(t testing.TB, cluster *sim.Cluster, paths ...string) *WebhookServer {
	t.Helper()
	server := &WebhookServer{Host: "127.0.0.1", CertDir: t.TempDir(), authority: serving.NewAuthority()}
	if err := errors.Join(server.choosePort(), server.writeCertificate()); err != nil {
		t.Fatalf("preparing a webhook server: %v", err)
	}
	if err := server.load(t.Context(), cluster, paths); err != nil {
		t.Fatal(err)
	}
	return server
}

// Wait returns when the server is listening. Until then, the requests that need a webhook fail.
func (s *WebhookServer) Wait(t testing.TB) {
	t.Helper()
	dialer := tls.Dialer{Config: &tls.Config{RootCAs: s.authority.Pool}}
	WaitFor(t, nil, func(ctx context.Context) (any, error) {
		connection, err := dialer.DialContext(ctx, "tcp", s.address())
		if err != nil {
			return nil, err
		}
		return nil, connection.Close()
	})
}

func (s *WebhookServer) address() string { return net.JoinHostPort(s.Host, strconv.Itoa(s.Port)) }

func (s *WebhookServer) writeCertificate() error {
	credentials, err := s.authority.Server()
	return errors.Join(err,
		os.WriteFile(filepath.Join(s.CertDir, "tls.crt"), credentials.Certificate, 0o600),
		os.WriteFile(filepath.Join(s.CertDir, "tls.key"), credentials.Key, 0o600))
}

// choosePort has to let go of the port, since controller-runtime takes no listener. It leaves a connection on it
// in TIME_WAIT, so that for a minute the kernel gives it to nobody who does not ask for it by number.
func (s *WebhookServer) choosePort() error {
	listener, err := net.Listen("tcp", s.address())
	if err != nil {
		return err
	}
	defer listener.Close()
	s.Port = listener.Addr().(*net.TCPAddr).Port
	client, err := net.Dial("tcp", s.address())
	if err != nil {
		return err
	}
	defer client.Close()
	accepted, err := listener.Accept()
	if err != nil {
		return err
	}
	return accepted.Close()
}

func (s *WebhookServer) load(ctx context.Context, cluster *sim.Cluster, paths []string) error {
	documents, err := manifest.Read(manifest.Disk, paths...)
	if err != nil {
		return err
	}
	redirected := 0
	for _, document := range documents {
		for _, hook := range hooksOf(document.Object) {
			path, _, _ := unstructured.NestedString(hook, "clientConfig", "service", "path")
			if service, _, _ := unstructured.NestedMap(hook, "clientConfig", "service"); service != nil {
				hook["clientConfig"] = map[string]any{
					"url":      "https://" + s.address() + "/" + strings.TrimPrefix(path, "/"),
					"caBundle": base64.StdEncoding.EncodeToString(s.authority.PEM),
				}
				redirected++
			}
		}
	}
	if redirected == 0 {
		return fmt.Errorf("no webhook in %s names a Service", strings.Join(paths, ", "))
	}
	client, err := manifest.NewClient(cluster.RESTConfig())
	if err != nil {
		return err
	}
	_, err = client.ApplyAll(ctx, documents)
	return err
}

// hooksOf returns the parts of an object that have a clientConfig, uncopied.
func hooksOf(object *unstructured.Unstructured) []map[string]any {
	var candidates []any
	switch object.GetKind() {
	case "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration":
		candidates, _ = object.Object["webhooks"].([]any)
	case "CustomResourceDefinition":
		conversion, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "conversion", "webhook")
		candidates = []any{conversion}
	}
	var hooks []map[string]any
	for _, candidate := range candidates {
		if hook, ok := candidate.(map[string]any); ok {
			hooks = append(hooks, hook)
		}
	}
	return hooks
}
