package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

const listLength = 3000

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
	for _, s := range compared {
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
