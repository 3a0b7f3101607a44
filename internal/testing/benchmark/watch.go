package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
)

const (
	watchers      = 100
	watchedWrites = 500
)

// fanOut counts from the first create until every watcher has the last.
func fanOut(ctx context.Context, c *client, namespace string) (float64, error) {
	namespace += "-watched"
	if err := c.createNamespace(ctx, namespace); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var watching errgroup.Group
	for range watchers {
		w := &watcher{client: c, path: configMaps(namespace), missing: watchedWrites}
		if err := w.open(ctx, ""); err != nil {
			return 0, err
		}
		watching.Go(func() error { return w.follow(ctx) })
	}
	started := time.Now()
	_, err := share(watchedWrites, func(_, n int) error { return c.createConfigMap(ctx, namespace, n, 1024) })
	err = errors.Join(err, watching.Wait())
	return watchers * watchedWrites / time.Since(started).Seconds(), err
}

// A watcher counts events without decoding them.
type watcher struct {
	client  *client
	path    string
	stream  io.ReadCloser
	missing int
	last    []byte
}

func (w *watcher) open(ctx context.Context, resourceVersion string) (err error) {
	w.stream, err = w.client.open(ctx, http.MethodGet, w.path+"?watch=1&resourceVersion="+resourceVersion, w.client.mediaType, nil)
	return err
}

// follow resumes, as an informer would, when the server ends the stream: kube-apiserver cuts off a watcher that lags.
func (w *watcher) follow(ctx context.Context) error {
	for {
		if err := w.read(); !errors.Is(err, io.EOF) {
			return err
		}
		resourceVersion, err := w.position()
		if err == nil {
			err = w.open(ctx, resourceVersion)
		}
		if err != nil {
			return err
		}
	}
}

func (w *watcher) read() error {
	defer w.stream.Close()
	reader := bufio.NewReaderSize(w.stream, 32<<10)
	for ; w.missing > 0; w.missing-- {
		event, err := w.frame(reader)
		if err != nil {
			return err
		}
		w.last = append(w.last[:0], event...)
	}
	return nil
}

func (w *watcher) frame(reader *bufio.Reader) ([]byte, error) {
	if w.client.mediaType == runtime.ContentTypeJSON {
		return reader.ReadSlice('\n')
	}
	var size uint32
	if err := binary.Read(reader, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	event, err := reader.Peek(int(size))
	_, _ = reader.Discard(len(event)) // It is in the buffer.
	return event, err
}

// position returns the resourceVersion of the last event.
func (w *watcher) position() (_ string, err error) {
	var event metav1.WatchEvent
	switch {
	case w.last == nil:
		return "", nil
	case w.client.mediaType == runtime.ContentTypeJSON:
		err = json.Unmarshal(w.last, &event)
	default:
		err = event.Unmarshal(w.last)
	}
	var note corev1.ConfigMap
	err = errors.Join(err, runtime.DecodeInto(scheme.Codecs.UniversalDeserializer(), event.Object.Raw, &note))
	return note.ResourceVersion, err
}
