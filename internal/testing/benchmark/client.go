package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
)

const clients = 16

// A client uses client-go's transport, and reads each answer to its end without decoding it.
type client struct {
	host, mediaType string
	http            *http.Client
}

func newClient(config *rest.Config, mediaType string) (*client, error) {
	httpClient, err := rest.HTTPClientFor(config)
	return &client{host: strings.TrimSuffix(config.Host, "/"), mediaType: mediaType, http: httpClient}, err
}

func (c *client) open(ctx context.Context, method, path, contentType string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.host+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", c.mediaType)
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Accept-Encoding", "identity") // To compress for loopback would only slow envtest down.
	response, err := c.http.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		defer response.Body.Close()
		message, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("%s %s: %s: %q", method, path, response.Status, message)
	}
	return response.Body, nil
}

func (c *client) do(ctx context.Context, method, path, contentType string, body []byte) error {
	answer, err := c.open(ctx, method, path, contentType, body)
	if err != nil {
		return err
	}
	defer answer.Close()
	_, err = io.Copy(io.Discard, answer)
	return err
}

func (c *client) get(ctx context.Context, path string) error {
	return c.do(ctx, http.MethodGet, path, c.mediaType, nil)
}

func (c *client) create(ctx context.Context, path string, obj runtime.Object) error {
	info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), c.mediaType)
	body, err := runtime.Encode(scheme.Codecs.WithoutConversion().EncoderForVersion(info.Serializer, corev1.SchemeGroupVersion), obj)
	if err != nil {
		return err
	}
	return c.do(ctx, http.MethodPost, path, c.mediaType, body)
}

func (c *client) createNamespace(ctx context.Context, name string) error {
	return c.create(ctx, "/api/v1/namespaces", &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
}

func configMaps(namespace string) string { return "/api/v1/namespaces/" + namespace + "/configmaps" }

func (c *client) createConfigMap(ctx context.Context, namespace string, n, size int) error {
	return c.create(ctx, configMaps(namespace), &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("c", n)}, Data: map[string]string{"text": strings.Repeat("x", size)},
	})
}

// share has the clients make n calls between them, and returns the calls a second.
func share(n int, call func(client, n int) error) (float64, error) {
	var taken atomic.Int64
	var running errgroup.Group
	started := time.Now()
	for client := range clients {
		running.Go(func() error {
			for i := int(taken.Add(1)) - 1; i < n; i = int(taken.Add(1)) - 1 {
				if err := call(client, i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err := running.Wait()
	return float64(n) / time.Since(started).Seconds(), err
}

// typicalTime makes n calls one after another, and returns the median in milliseconds.
func typicalTime(n int, call func(n int) error) (float64, error) {
	times := make([]float64, n)
	for i := range times {
		started := time.Now()
		if err := call(i); err != nil {
			return 0, err
		}
		times[i] = inMilliseconds(time.Since(started))
	}
	return median(times), nil
}
