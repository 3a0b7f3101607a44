package admission

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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

	connection runtime.Object // for a connect, which has neither Object nor Old
}

// Config is what the plugins consult.
type Config struct {
	Plugins    []string // from Choose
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
	charges    bool // ResourceQuota is on
	turns      turns

	guardsNamespaces bool // NamespaceLifecycle is on
}

// New returns the chain of one server. The built-in plugins come first, and then those that users write.
func New(c Config) *Chain {
	on := func(name string) bool { return slices.Contains(c.Plugins, name) }
	chain := &Chain{store: c.Store, charges: on(resourceQuota), turns: newTurns(), guardsNamespaces: on("NamespaceLifecycle")}
	chain.validating = []plugin{guardAdminAccess(c)}
	var mutating []plugin
	for _, r := range registrations {
		if on(r.name) && r.mutate != nil {
			mutating = append(mutating, r.mutate(c))
		}
		if on(r.name) && r.validate != nil {
			chain.validating = append(chain.validating, r.validate(c))
		}
	}
	chain.mutating = func(ctx context.Context, r *Request) error { return run(ctx, mutating, r) }
	hooks := newWebhooks(c)
	if on(mutatingWebhooks) {
		chain.mutating = hooks.mutateAfter(chain.mutating)
	}
	if on(validatingPolicies) {
		chain.validating = append(chain.validating, newPolicies(c).validate)
	}
	if on(validatingWebhooks) {
		chain.validating = append(chain.validating, hooks.validate)
	}
	return chain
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
