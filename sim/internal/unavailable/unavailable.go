// Package unavailable has the shape of package registry, and answers every request with 503.
package unavailable

import (
	"context"
	"crypto"
	"crypto/x509"
	"log/slog"
	"net/http"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"k8s.io/apiserver/pkg/authentication/user"
)

type Config struct {
	Etcd                                             *clientv3.Client
	Name                                             string
	Logger                                           *slog.Logger
	ClientCAs                                        *x509.CertPool
	Tokens                                           map[string]user.Info
	ServiceAccountKey                                crypto.Signer
	MaxRequestsInflight, MaxMutatingRequestsInflight int
	CompactionInterval                               time.Duration
	WebhookServices                                  map[string]string
	PodLogs                                          any
	Intercept                                        func(http.Handler) http.Handler
}

type Server struct{}

func New(context.Context, Config) (*Server, error) { return &Server{}, nil }
func (*Server) Run(context.Context) error          { return nil }
func (*Server) FreezeCache(bool)                   {}
func (*Server) Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
}
