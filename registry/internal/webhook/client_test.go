package webhook

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func TestRequestsAreBuiltAsKubernetesBuildsThem(t *testing.T) {
	var refused atomic.Bool
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/here", http.StatusTemporaryRedirect)
		case r.URL.Path == "/missing":
			http.NotFound(w, r)
		case r.URL.Path == "/busy" && !refused.Swap(true):
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			fmt.Fprintf(w, "%q", r.URL.EscapedPath()+"|"+r.Header.Get("Accept")+"|"+r.UserAgent())
		}
	}))
	defer server.Close()
	client := New(nil)
	defer client.Close()
	call := func(path string) (seen string, err error) {
		authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		err = client.Call(t.Context(), Endpoint{URL: server.URL + path, CABundle: authority}, 30*time.Second, "review", &seen)
		return seen, err
	}

	for path, want := range map[string]string{
		"": "/", "//validate": "/validate", "/validate/": "/validate", "/a/../b/./c": "/b/c", "/a%20b": "/a%20b",
		"/moved": "/here", "/busy": "/busy",
	} {
		want += "|application/json, */*|kube-apiserver-admission"
		if got, err := call(path); got != want || err != nil {
			t.Errorf("a webhook at %q saw %q, %v; want %q", path, got, err, want)
		}
	}
	if _, err := call("/missing"); err == nil || apierrors.IsNotFound(err) || !strings.Contains(err.Error(), "could not find the requested resource") {
		t.Errorf("a webhook that answers 404 gave %#v, want an error that says so and is no Status", err)
	}
}
