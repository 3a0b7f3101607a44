package loop

import (
	"context"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

// connection is one user's way to the API server. Each client is built on first use.
type connection struct {
	config   *rest.Config
	http     *http.Client
	typed    func() *kubernetes.Clientset
	metadata func() metadata.Interface
}

// counter counts the writes that have been answered.
type counter = atomic.Int64

func connect(config *rest.Config, agent string, writes *counter) (*connection, error) {
	config = rest.CopyConfig(config)
	config.UserAgent = agent
	config.QPS, config.RateLimiter = -1, nil
	config.ContentType = runtime.ContentTypeProtobuf
	config.AcceptContentTypes = runtime.ContentTypeProtobuf + "," + runtime.ContentTypeJSON
	config.DisableCompression = true
	config.WarningHandlerWithContext = rest.NoWarnings{}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return &transport{next, writes} })
	if _, _, err := rest.DefaultServerUrlFor(config); err != nil {
		return nil, err
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	return &connection{
		config:   config,
		http:     client,
		typed:    sync.OnceValue(func() *kubernetes.Clientset { return must(kubernetes.NewForConfigAndClient(config, client)) }),
		metadata: sync.OnceValue(func() metadata.Interface { return must(metadata.NewForConfigAndClient(config, client)) }),
	}, nil
}

// rest returns a client for one built-in group, which costs far less than a whole Clientset.
func (c *connection) rest(version schema.GroupVersion) *rest.RESTClient {
	config := *c.config
	config.GroupVersion, config.APIPath = &version, "/apis"
	if version.Group == "" {
		config.APIPath = "/api"
	}
	config.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
	return must(rest.RESTClientForConfigAndClient(&config, c.http))
}

func (c *connection) close() { utilnet.CloseIdleConnectionsFor(c.http.Transport) }

// must is for constructors whose only failure, a bad address, connect has ruled out.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// An origin says why a request is made.
type origin struct {
	cause     string // the resourceVersion of the change that woke the reconciler, if one did
	reconcile int64  // tells this reconcile from every other in the process
}

type originKey struct{}

var reconciles counter

func withOrigin(ctx context.Context, o origin) context.Context {
	return context.WithValue(ctx, originKey{}, o)
}

func originOf(ctx context.Context) origin {
	o, _ := ctx.Value(originKey{}).(origin)
	return o
}

// transport tells the server which change led to a request, so that a timeline can join the two.
type transport struct {
	next   http.RoundTripper
	writes *counter
}

func (t *transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if o := originOf(r.Context()); o.reconcile != 0 {
		r = utilnet.CloneRequest(r)
		r.Header.Set("X-Caused-By", o.cause)
		r.Header.Set("X-Reconcile", strconv.FormatInt(o.reconcile, 10))
	}
	// Even a settled cluster renews its Leases.
	if r.Method != http.MethodGet && !strings.Contains(r.URL.Path, "/apis/coordination.k8s.io/") {
		defer t.writes.Add(1)
	}
	return t.next.RoundTrip(r)
}

func (t *transport) WrappedRoundTripper() http.RoundTripper { return t.next }
