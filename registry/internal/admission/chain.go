package admission

import (
	"context"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// Request is one write that awaits admission. The user who asks is in the context.
type Request struct {
	Operation   admissionv1.Operation
	Kind        *kinds.Kind // of the resource, whatever the subresource
	Subresource string
	Namespace   string
	Name        string
	// Object is nil for a delete, and Old for a create. For the subresources scale, binding,
	// eviction and token they are of that subresource's kind.
	Object, Old kinds.Object
	Options     runtime.Object
	DryRun      bool
}

// Config is what the plugins consult.
type Config struct {
	Catalog         func() *kinds.Catalog
	WebhookServices map[string]string // "namespace/name" to host:port
}

// A plugin refuses a request by returning an error.
type plugin func(context.Context, *Request) error

// Chain is the plugins, in the order in which they run.
type Chain struct {
	mutating, validating []plugin
}

// New returns the chain of one server.
func New(c Config) *Chain {
	return &Chain{
		mutating:   []plugin{},
		validating: []plugin{},
	}
}

// Mutate runs the plugins that may change or replace r.Object.
func (c *Chain) Mutate(ctx context.Context, r *Request) error { return run(ctx, c.mutating, r) }

// Validate runs the plugins that may only refuse.
func (c *Chain) Validate(ctx context.Context, r *Request) error { return run(ctx, c.validating, r) }

func run(ctx context.Context, plugins []plugin, r *Request) error {
	for _, admit := range plugins {
		if err := admit(ctx, r); err != nil {
			return err
		}
	}
	return nil
}
