package apitest

import (
	"encoding/base64"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/minikubeapi/minikube-api/internal/serving"
)

// Webhook is a TLS server on loopback, with an authority of its own. Its certificate is also for hook.default.svc.
type Webhook struct {
	*httptest.Server
	CABundle string // in base64, as in a manifest
}

// NewWebhook starts a webhook that stops with the test.
func NewWebhook(t testing.TB, handler http.Handler) *Webhook {
	t.Helper()
	authority := serving.NewAuthority()
	credentials, err := authority.Server("hook.default.svc")
	must(t, err)
	certificate, err := credentials.Pair()
	must(t, err)
	server := httptest.NewUnstartedServer(handler)
	server.TLS, server.Config.ErrorLog = serving.TLS(certificate), log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	return &Webhook{server, base64.StdEncoding.EncodeToString(authority.PEM)}
}

// ClientConfig returns, in YAML, the way to reach it.
func (w *Webhook) ClientConfig() string {
	return fmt.Sprintf("{url: %q, caBundle: %q}", w.URL, w.CABundle)
}
