package registry

import (
	"cmp"
	"context"
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/netip"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/minikubeapi/minikube-api/registry/internal/access"
	"github.com/minikubeapi/minikube-api/registry/internal/admission"
	"github.com/minikubeapi/minikube-api/registry/internal/crd"
	"github.com/minikubeapi/minikube-api/registry/internal/httpapi"
	"github.com/minikubeapi/minikube-api/registry/internal/metrics"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
	"github.com/minikubeapi/minikube-api/registry/internal/usage"
	"github.com/minikubeapi/minikube-api/registry/internal/verbs"
	"github.com/minikubeapi/minikube-api/registry/internal/webhook"
)

// Config describes one API server. Only Etcd is required, but nobody gets in without ClientCAs or Tokens.
type Config struct {
	Etcd *clientv3.Client
	// Name must differ from that of every other running server on the same etcd. It is random if empty.
	// A name that stays the same over restarts lets the server reuse its few keys outside /registry.
	Name string
	// Logger is told of each request and each change, at Debug level.
	Logger *slog.Logger

	// ClientCAs are the authorities whose client certificates are believed.
	ClientCAs *x509.CertPool
	// Tokens are users by their bearer tokens.
	Tokens map[string]user.Info
	// ServiceAccountKey, RSA or ECDSA, signs the tokens of service accounts. Without it none are issued.
	ServiceAccountKey    crypto.Signer
	ServiceAccountIssuer string
	// AllowAll turns RBAC off: any authenticated user may do anything.
	AllowAll bool
	// EnableAdmissionPlugins and DisableAdmissionPlugins add to and take from the default set, out of
	// [AdmissionPlugins]. That set is kube-apiserver's without ServiceAccount, as in envtest.
	EnableAdmissionPlugins, DisableAdmissionPlugins []string

	// ServiceCIDR is the IPv4 range of cluster IPs: 10.0.0.0/16 by default.
	ServiceCIDR netip.Prefix
	// MaxRequestsInflight and MaxMutatingRequestsInflight add up to the requests served at once: 400 and 200 by default.
	MaxRequestsInflight, MaxMutatingRequestsInflight int
	// CompactionInterval is how much history etcd keeps: 5 minutes by default.
	CompactionInterval time.Duration
	// WebhookServices maps a Service, as "namespace/name", to the host:port where its webhook listens.
	WebhookServices map[string]string

	// PodLogs writes the log of options.Container. Without it, Pods have none.
	PodLogs func(ctx context.Context, pod *corev1.Pod, options *corev1.PodLogOptions, w io.Writer) error
	// Connect serves an exec, attach, port-forward or proxy request that has been authorized and admitted. The target
	// is a Pod, Service or Node, which must not be changed, and the options are such as *corev1.PodExecOptions.
	// It returns an error only if it has answered nothing. Without it, those requests are refused.
	Connect func(w http.ResponseWriter, r *http.Request, target, options runtime.Object) error
	// PodUsage returns what each running container of a Pod uses, by name. With it, metrics.k8s.io is served.
	PodUsage func(pod *corev1.Pod) map[string]corev1.ResourceList
	// Intercept wraps the handling of each authenticated request. The user and the RequestInfo are in its
	// context, where k8s.io/apiserver/pkg/endpoints/request finds them.
	Intercept func(http.Handler) http.Handler
}

// AdmissionPlugins names the plugins that can be enabled, in the order in which they run.
func AdmissionPlugins() []string { return admission.Names() }

// Server is one API server.
type Server struct {
	verbs        *verbs.Verbs
	webhooks     *webhook.Client
	handler      http.Handler
	compactEvery time.Duration
}

// New reads etcd, and adds whichever are missing of the objects that every cluster has. It leaves nothing running.
func New(ctx context.Context, c Config) (*Server, error) {
	if err := c.complete(); err != nil {
		return nil, fmt.Errorf("registry: %w", err)
	}
	plugins, err := admission.Choose(c.EnableAdmissionPlugins, c.DisableAdmissionPlugins)
	if err != nil {
		return nil, fmt.Errorf("registry: %w", err)
	}
	st, err := store.Open(ctx, c.Etcd, c.Name, c.Logger.With("server", c.Name))
	if err != nil {
		return nil, err
	}
	v := &verbs.Verbs{Store: st, ServiceCIDR: c.ServiceCIDR, Logger: c.Logger}
	webhooks := webhook.New(c.WebhookServices)
	figures := metrics.New(st, v.Catalog)
	v.Definitions = crd.New(crd.Config{Store: st, Metrics: figures.Registry, Webhooks: webhooks, Logger: c.Logger})
	v.Guard = access.New(access.Config{
		Store: st, Metrics: figures, ClientCAs: c.ClientCAs, Tokens: c.Tokens, AllowAll: c.AllowAll,
		ServiceAccountKey: c.ServiceAccountKey, ServiceAccountIssuer: c.ServiceAccountIssuer,
		MaxRequestsInflight: c.MaxRequestsInflight, MaxMutatingRequestsInflight: c.MaxMutatingRequestsInflight,
	})
	v.Admission = admission.New(admission.Config{
		Plugins: plugins, Store: st, Catalog: v.Catalog, Authorizer: v.Guard.Authorizer(), Metrics: figures, Webhooks: webhooks,
	})
	if err := v.Bootstrap(ctx); err != nil {
		return nil, fmt.Errorf("storing the objects that every cluster has: %w", err)
	}
	handler := httpapi.New(httpapi.Config{
		Verbs: v, Metrics: figures, Usage: usage.New(st, c.PodUsage),
		Name: c.Name, Logger: c.Logger, PodLogs: c.PodLogs, Connect: c.Connect, Intercept: c.Intercept,
	})
	return &Server{verbs: v, webhooks: webhooks, handler: handler, compactEvery: c.CompactionInterval}, nil
}

func (c *Config) complete() error {
	c.Name = cmp.Or(c.Name, rand.Text())
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	c.ServiceCIDR = cmp.Or(c.ServiceCIDR, netip.MustParsePrefix("10.0.0.0/16")).Masked()
	c.CompactionInterval = cmp.Or(c.CompactionInterval, 5*time.Minute)
	switch {
	case c.Etcd == nil:
		return errors.New("Config.Etcd is required")
	case !c.ServiceCIDR.Addr().Is4() || c.ServiceCIDR.Bits() < 8 || c.ServiceCIDR.Bits() > 29:
		return fmt.Errorf("the range of cluster IPs is %v, and must be IPv4, from /8 to /29", c.ServiceCIDR)
	case c.CompactionInterval < 0:
		return fmt.Errorf("the compaction interval is %v, and must be positive", c.CompactionInterval)
	}
	return nil
}

// Handler returns the API. It works while Run runs.
func (s *Server) Handler() http.Handler { return s.handler }

// Run follows etcd until ctx ends, and then ends every watch and returns nil. It may be called only once.
func (s *Server) Run(ctx context.Context) error {
	defer s.webhooks.Close()
	var running sync.WaitGroup
	running.Go(func() { s.verbs.Store.Run(ctx, s.compactEvery) })
	running.Go(func() { s.verbs.Definitions.Run(ctx, s.verbs.DeleteAll) })
	running.Go(func() { s.verbs.Guard.Run(ctx) })
	running.Wait()
	return nil
}

// FreezeCache stops the server from hearing of changes, or lets it catch up. While it is frozen its watches are
// silent and its reads at resourceVersion=0 are stale. Other reads go to etcd, and stay right.
func (s *Server) FreezeCache(frozen bool) { s.verbs.Store.Freeze(frozen) }
