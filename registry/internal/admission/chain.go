package admission

import (
	"cmp"
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/metrics"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
	"github.com/minikubeapi/minikube-api/registry/internal/webhook"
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
	Store      *store.Store
	Catalog    func() *kinds.Catalog
	Authorizer authorizer.Authorizer
	Metrics    *metrics.Metrics
	Webhooks   *webhook.Client
}

// A plugin refuses a request by returning an error.
type plugin func(context.Context, *Request) error

// Chain is the plugins, in the order in which they run.
type Chain struct {
	mutating   plugin
	validating []plugin
	store      *store.Store
}

// New returns the chain of one server.
func New(c Config) *Chain {
	hooks := newWebhooks(c)
	return &Chain{
		store: c.Store,
		mutating: hooks.mutateAfter(
			namespaceLifecycle(c.Store),
			defaultResources(c.Store),
			taintNewNode,
			resolvePriority(c.Store),
			defaultTolerations,
			defaultStorageClass(c.Store),
			protectStorage,
			applyRuntimeClass(c.Store),
			defaultIngressClass(c.Store),
		),
		validating: []plugin{
			limitResources(c.Store),
			podSecurity(c.Store),
			oneDefaultPriority(c.Store),
			expandableClaim(c.Store),
			guardSigners(c.Authorizer),
			newPolicies(c).validate,
			hooks.validate,
		},
	}
}

// Mutate runs the plugins that may change or replace r.Object.
func (c *Chain) Mutate(ctx context.Context, r *Request) error { return c.mutating(ctx, r) }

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

// created returns the object if the request creates one of the type T.
func created[T kinds.Object](r *Request) (T, bool) {
	obj, is := r.Object.(T)
	return obj, is && r.Operation == admissionv1.Create && r.Subresource == ""
}

// forbidden is how a built-in plugin says no.
func (r *Request) forbidden(format string, args ...any) *apierrors.StatusError {
	name := r.Name
	if r.Object != nil {
		name = cmp.Or(name, r.Object.GetName(), r.Object.GetGenerateName())
	}
	return apierrors.NewForbidden(r.Kind.GroupResource(), name, fmt.Errorf(format, args...))
}
