// Package apitest gives the tests of the API server's parts a whole one, on real etcd and over real TLS.
package apitest

import (
	"context"
	"crypto/rand"
	"io"
	"maps"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/serving"
	"github.com/minikubeapi/minikube-api/internal/testing/etcdtest"
	"github.com/minikubeapi/minikube-api/registry"
)

// Server is a running API server and the ways to reach it as an administrator.
type Server struct {
	*registry.Server
	Etcd   *clientv3.Client
	Config *rest.Config
	Client *kubernetes.Clientset

	t    testing.TB
	http *http.Client
}

// New starts a server that stops with the test. Unless c has an etcd, it gets a new one of one member.
func New(t testing.TB, c registry.Config) *Server {
	t.Helper()
	if c.Etcd == nil {
		c.Etcd = etcdtest.New(t, 1).Client()
	}
	if c.ServiceAccountKey == nil {
		c.ServiceAccountKey = serving.NewKey()
	}
	token := rand.Text()
	tokens := map[string]user.Info{token: &user.DefaultInfo{Name: "admin", Groups: []string{user.SystemPrivilegedGroup}}}
	maps.Copy(tokens, c.Tokens)
	c.Tokens = tokens
	server, err := registry.New(t.Context(), c)
	must(t, err)

	authority := serving.NewAuthority()
	credentials, err := authority.Server()
	must(t, err)
	certificate, err := credentials.Pair()
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)

	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { _ = server.Run(ctx) })
	running.Go(func() { _ = serving.Serve(ctx, listener, serving.TLS(certificate), server.Handler()) })
	t.Cleanup(func() { stop(); running.Wait() })

	s := &Server{Server: server, Etcd: c.Etcd, t: t, Config: &rest.Config{
		Host: "https://" + listener.Addr().String(), BearerToken: token, QPS: -1,
		TLSClientConfig: rest.TLSClientConfig{CAData: authority.PEM}, WarningHandler: rest.NoWarnings{},
	}}
	s.http, err = rest.HTTPClientFor(s.Config)
	must(t, err)
	s.Client, err = kubernetes.NewForConfigAndClient(s.Config, s.http)
	must(t, err)
	return s
}

// In returns the server for use in a subtest.
func (s *Server) In(t testing.TB) *Server {
	inner := *s
	inner.t = t
	return &inner
}

// Response is an answer that has been read to its end.
type Response struct {
	Code   int
	Header http.Header
	Body   string
}

// Do sends one request. Headers come in pairs of name and value; the Content-Type is JSON unless they say otherwise.
func (s *Server) Do(method, path, body string, headers ...string) Response {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.Config.Host+path, strings.NewReader(body))
	must(s.t, err)
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := s.http.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	must(s.t, err)
	return Response{Code: response.StatusCode, Header: response.Header, Body: string(data)}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
