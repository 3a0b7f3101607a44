package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

const (
	listLength    = 3000
	watchers      = 100
	watchedWrites = 500
)

// A job is one kind of work. Get and list read what create left in the namespace.
type job struct {
	name, unit string
	run        func(ctx context.Context, c *client, namespace string) (float64, error)
}

var jobs = []job{
	{"Create a 1 KB ConfigMap", perSecond, func(ctx context.Context, c *client, namespace string) (float64, error) {
		return share(listLength, func(_, n int) error { return c.createConfigMap(ctx, namespace, n, 1024) })
	}},
	{"Get", perSecond, func(ctx context.Context, c *client, namespace string) (float64, error) {
		return share(2*listLength, func(_, n int) error { return c.get(ctx, fmt.Sprint(configMaps(namespace), "/c", n%listLength)) })
	}},
	{"List 3,000", milliseconds, func(ctx context.Context, c *client, namespace string) (float64, error) {
		return typicalTime(11, func(int) error { return c.get(ctx, configMaps(namespace)) })
	}},
	{"Server-side apply of a Deployment", perSecond, applyDeployments},
	{"Events to 100 watchers", perSecond, fanOut},
}

var encodings = []struct{ mediaType, namespace, suffix string }{
	{runtime.ContentTypeJSON, "json", ""}, {runtime.ContentTypeProtobuf, "protobuf", ", protobuf"},
}

func measureThroughput(ctx context.Context, results *results) error {
	if !slices.ContainsFunc(jobs, func(j job) bool { return results.wanted.MatchString(j.name) }) {
		return nil
	}
	for _, s := range []server{envtestServer, ourServer, threeMembers, idleServer} {
		if err := work(ctx, s, results); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

func work(ctx context.Context, s server, results *results) (err error) {
	config, stop, err := s.start(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stop()) }()
	for _, encoding := range encodings {
		c, err := newClient(config, encoding.mediaType)
		if err != nil {
			return err
		}
		if err := c.createNamespace(ctx, encoding.namespace); err != nil {
			return err
		}
		for i, job := range jobs {
			if i > 0 && !results.wanted.MatchString(job.name) {
				continue
			}
			value, err := job.run(ctx, c, encoding.namespace)
			if err != nil {
				return err
			}
			results.add(job.name+encoding.suffix, job.unit, s.name, value)
		}
	}
	return nil
}

// applyDeployments gives each client a Deployment of its own, whose image every apply changes.
func applyDeployments(ctx context.Context, c *client, namespace string) (float64, error) {
	const manifest = `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"d%d","labels":{"app":"web"}},"spec":{
		"replicas":3,"selector":{"matchLabels":{"app":"web"}},"template":{"metadata":{"labels":{"app":"web"}},
		"spec":{"containers":[{"name":"web","image":"nginx:%d","ports":[{"containerPort":80}]}]}}}}`
	return share(1000, func(client, n int) error {
		path := fmt.Sprintf("/apis/apps/v1/namespaces/%s/deployments/d%d?fieldManager=benchmark", namespace, client)
		return c.do(ctx, http.MethodPatch, path, string(types.ApplyYAMLPatchType), fmt.Appendf(nil, manifest, client, n))
	})
}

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
		stream, err := c.open(ctx, http.MethodGet, configMaps(namespace)+"?watch=1", c.mediaType, nil)
		if err != nil {
			return 0, err
		}
		watching.Go(func() error {
			defer stream.Close()
			return skipEvents(stream, c.mediaType, watchedWrites)
		})
	}
	started := time.Now()
	_, err := share(watchedWrites, func(_, n int) error { return c.createConfigMap(ctx, namespace, n, 1024) })
	err = errors.Join(err, watching.Wait())
	return watchers * watchedWrites / time.Since(started).Seconds(), err
}

func skipEvents(stream io.Reader, mediaType string, n int) (err error) {
	reader := bufio.NewReaderSize(stream, 32<<10)
	for ; n > 0 && err == nil; n-- {
		if mediaType == runtime.ContentTypeJSON {
			_, err = reader.ReadSlice('\n')
			continue
		}
		var size uint32
		if err = binary.Read(reader, binary.BigEndian, &size); err == nil {
			_, err = reader.Discard(int(size))
		}
	}
	return err
}
