package project

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/manifest"
	"github.com/minikubeapi/minikube-api/internal/serving"
)

// WebhookServer says where a test must serve its webhooks.
type WebhookServer struct {
	Host    string `json:"host"`
	Port    int    `json:"port"`
	CertDir string `json:"certDir"` // holds tls.crt, tls.key and ca.crt

	Authority *serving.Authority `json:"-"`
}

// LoadWebhooks is [Load], with every webhook that names a Service pointed at a loopback port.
func LoadWebhooks(ctx context.Context, admin *rest.Config, certDir string, paths ...string) (*WebhookServer, error) {
	documents, err := read(paths)
	if err != nil {
		return nil, err
	}
	server := &WebhookServer{Host: "127.0.0.1", CertDir: certDir, Authority: serving.NewAuthority()}
	if err := errors.Join(server.choosePort(), server.writeCertificate()); err != nil {
		return nil, fmt.Errorf("preparing a webhook server: %w", err)
	}
	if server.redirect(documents) == 0 {
		return nil, fmt.Errorf("no webhook in %s names a Service", strings.Join(paths, ", "))
	}
	client, err := manifest.NewClient(admin)
	if err != nil {
		return nil, err
	}
	// The server has its certificate, so a cluster without cert-manager need not be asked for one.
	documents = slices.DeleteFunc(documents, func(d manifest.Document) bool {
		if d.Object.GroupVersionKind().Group != "cert-manager.io" {
			return false
		}
		_, err := client.Locate(ctx, d.Object.DeepCopy())
		return err != nil
	})
	_, err = client.ApplyAll(ctx, documents)
	return server, err
}

// Address is the server's host:port.
func (s *WebhookServer) Address() string { return net.JoinHostPort(s.Host, strconv.Itoa(s.Port)) }

func (s *WebhookServer) writeCertificate() error {
	credentials, err := s.Authority.Server()
	return errors.Join(err,
		os.WriteFile(filepath.Join(s.CertDir, "ca.crt"), s.Authority.PEM, 0o600),
		os.WriteFile(filepath.Join(s.CertDir, "tls.crt"), credentials.Certificate, 0o600),
		os.WriteFile(filepath.Join(s.CertDir, "tls.key"), credentials.Key, 0o600))
}

// choosePort has to let go of the port, since controller-runtime takes no listener. It leaves a connection on it
// in TIME_WAIT, so that for a minute the kernel gives it to nobody who does not ask for it by number.
func (s *WebhookServer) choosePort() error {
	listener, err := net.Listen("tcp", s.Address())
	if err != nil {
		return err
	}
	defer listener.Close()
	s.Port = listener.Addr().(*net.TCPAddr).Port
	client, err := net.Dial("tcp", s.Address())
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

// redirect keeps each webhook's path, and counts them.
func (s *WebhookServer) redirect(documents []manifest.Document) (redirected int) {
	for _, document := range documents {
		for _, hook := range hooksOf(document.Object) {
			path, _, _ := unstructured.NestedString(hook, "clientConfig", "service", "path")
			if service, _, _ := unstructured.NestedMap(hook, "clientConfig", "service"); service != nil {
				hook["clientConfig"] = map[string]any{
					"url":      "https://" + s.Address() + "/" + strings.TrimPrefix(path, "/"),
					"caBundle": base64.StdEncoding.EncodeToString(s.Authority.PEM),
				}
				redirected++
			}
		}
	}
	return redirected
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
