package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	utiljson "k8s.io/apimachinery/pkg/util/json"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/utils/lru"
)

// maxTransports bounds the pools of connections, of which each certificate authority needs its own.
const maxTransports = 64

// Endpoint is a webhook's clientConfig.
type Endpoint struct {
	URL                      string // if it is empty, the Service counts
	Namespace, Service, Path string
	CABundle                 []byte
}

// Client calls webhooks, and keeps its connections for the next call.
type Client struct {
	services map[string]string
	open     context.Context
	close    context.CancelFunc

	mu         sync.Mutex
	transports *lru.Cache // from trust to *http.Transport
}

// trust is what a server's certificate must match.
type trust struct{ caBundle, serverName string }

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

	url, serverName, err := c.resolve(to)
	if err != nil {
		return err
	}
	transport, err := c.transport(trust{string(bytes.TrimSpace(to.CABundle)), serverName})
	if err != nil {
		return err
	}
	body, err := json.Marshal(review)
	if err != nil {
		return err
	}
	reply, err := post(ctx, transport, url+"?timeout="+timeout.String(), body)
	if err != nil {
		return err
	}
	return utiljson.Unmarshal(reply, answer)
}

func (c *Client) resolve(to Endpoint) (url, serverName string, err error) {
	if to.URL != "" {
		return to.URL, "", nil
	}
	service := to.Namespace + "/" + to.Service
	address, found := c.services[service]
	if !found {
		return "", "", fmt.Errorf("no process runs behind the simulated Service %[1]s: give the webhook a url, or say where it "+
			"listens with --webhook-service %[1]s=HOST:PORT (in Go, sim.Config.WebhookServices)", service)
	}
	return "https://" + address + "/" + strings.TrimPrefix(to.Path, "/"), to.Service + "." + to.Namespace + ".svc", nil
}

func (c *Client) transport(t trust) (*http.Transport, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.open.Err(); err != nil {
		return nil, fmt.Errorf("the API server is stopping: %w", err)
	}
	if known, found := c.transports.Get(t); found {
		return known.(*http.Transport), nil
	}
	config := &tls.Config{ServerName: t.serverName}
	if t.caBundle != "" {
		var err error
		if config.RootCAs, err = certutil.NewPoolFromBytes([]byte(t.caBundle)); err != nil {
			return nil, fmt.Errorf("unable to load root certificates from caBundle: %w", err)
		}
	}
	transport := &http.Transport{
		TLSClientConfig: config, TLSHandshakeTimeout: 10 * time.Second, MaxIdleConnsPerHost: 25, IdleConnTimeout: time.Minute,
	}
	c.transports.Add(t, transport)
	return transport, nil
}

func post(ctx context.Context, transport http.RoundTripper, url string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("%s %q: %w", "Post", url, err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("%s answered with status %d: %.200q", url, response.StatusCode, bytes.TrimSpace(reply))
	}
	return reply, err
}
