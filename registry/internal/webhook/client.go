package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/klog/v2"
	"k8s.io/utils/lru"
)

// maxTransports bounds the pools of connections, of which each certificate authority and each Service needs its own.
const maxTransports = 64

// Endpoint is a webhook's clientConfig.
type Endpoint struct {
	URL                      string // if it is empty, the Service counts
	Namespace, Service, Path string
	Port                     int32
	CABundle                 []byte
}

// Client calls webhooks, and keeps its connections for the next call.
type Client struct {
	services map[string]string
	open     context.Context
	close    context.CancelFunc

	mu         sync.Mutex
	transports *lru.Cache // from route to *http.Transport
}

// A route is how a server is reached and trusted. The address is empty unless a Service stands for it.
type route struct{ caBundle, address string }

// New returns a client that finds Services in a map from "namespace/name" to host:port.
func New(services map[string]string) *Client {
	c := &Client{services: services}
	c.open, c.close = context.WithCancel(context.Background())
	c.transports = lru.NewWithEvictionFunc(maxTransports, func(_ lru.Key, transport any) {
		transport.(*http.Transport).CloseIdleConnections()
	})
	return c
}

// Close ends the calls in flight, closes the connections, and makes every later call fail.
func (c *Client) Close() {
	c.close()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.transports.Clear()
}

// Call posts the review as JSON and decodes the reply into answer.
func (c *Client) Call(ctx context.Context, to Endpoint, timeout time.Duration, review, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	defer context.AfterFunc(c.open, cancel)()

	target, address, err := c.resolve(to)
	if err != nil {
		return err
	}
	transport, err := c.transport(route{string(bytes.TrimSpace(to.CABundle)), address})
	if err != nil {
		return err
	}
	body, err := json.Marshal(review)
	if err != nil {
		return err
	}
	reply, err := post(ctx, transport, target, body)
	if err != nil {
		return err
	}
	return utiljson.Unmarshal(reply, answer)
}

// resolve returns the URL to ask for and, for a Service, the address to dial in its place.
func (c *Client) resolve(to Endpoint) (target *url.URL, address string, err error) {
	if to.URL != "" {
		target, err = url.Parse(to.URL)
		return target, "", err
	}
	service := to.Namespace + "/" + to.Service
	address, found := c.services[service]
	if !found {
		return nil, "", fmt.Errorf("no process runs behind the simulated Service %[1]s: give the webhook a url, or say where it "+
			"listens with --webhook-service %[1]s=HOST:PORT (in Go, sim.Config.WebhookServices)", service)
	}
	return &url.URL{Scheme: "https", Host: fmt.Sprintf("%s.%s.svc:%d", to.Service, to.Namespace, to.Port), Path: to.Path}, address, nil
}

func (c *Client) transport(r route) (*http.Transport, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.open.Err(); err != nil {
		return nil, fmt.Errorf("the API server is stopping: %w", err)
	}
	if known, found := c.transports.Get(r); found {
		return known.(*http.Transport), nil
	}
	transport := &http.Transport{
		TLSClientConfig: &tls.Config{}, TLSHandshakeTimeout: 10 * time.Second, MaxIdleConnsPerHost: 25, IdleConnTimeout: time.Minute,
	}
	if r.caBundle != "" {
		var err error
		if transport.TLSClientConfig.RootCAs, err = certutil.NewPoolFromBytes([]byte(r.caBundle)); err != nil {
			return nil, fmt.Errorf("unable to load root certificates from caBundle: %w", err)
		}
	}
	if r.address != "" {
		transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, r.address)
		}
	}
	c.transports.Add(r, transport)
	return transport, nil
}

// post leaves the request to client-go. It tells the webhook how long it has, in whole seconds.
func post(ctx context.Context, transport http.RoundTripper, target *url.URL, body []byte) ([]byte, error) {
	anyType := serializer.NegotiatedSerializerWrapper(runtime.SerializerInfo{
		Serializer: runtime.NoopEncoder{Decoder: scheme.Codecs.UniversalDeserializer()},
	})
	content := rest.ClientContentConfig{
		ContentType: runtime.ContentTypeJSON, Negotiator: runtime.NewClientNegotiator(anyType, metav1.Unversioned),
	}
	deadline, _ := ctx.Deadline()
	result := rest.NewRequestWithClient(&url.URL{Scheme: target.Scheme, Host: target.Host}, target.Path, content, &http.Client{Transport: transport}).
		Verb(http.MethodPost).Body(body).Timeout((time.Until(deadline)+time.Second-1).Truncate(time.Second)).
		SetHeader("Content-Type", runtime.ContentTypeJSON).SetHeader("User-Agent", "kube-apiserver-admission").
		WarningHandlerWithContext(rest.NoWarnings{}).
		Do(klog.NewContext(ctx, klog.Logger{}))
	if refusal, ok := errors.AsType[*apierrors.StatusError](result.Error()); ok {
		return nil, errors.New(refusal.Error()) // As a Status it would pass for our own answer to our own client.
	}
	return result.Raw()
}
