package admission

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/metrics"
	"github.com/minikubeapi/minikube-api/registry/internal/webhook"
)

// webhooks are the plugins that users write: servers to which a write is shown before it is stored.
type webhooks struct {
	matcher
	client               *webhook.Client
	authorizer           authorizer.Authorizer
	mutating, validating func() []*admissionWebhook // in order of their configurations' names

	latency    *prometheus.HistogramVec
	failedOpen *prometheus.CounterVec
}

func newWebhooks(c Config) *webhooks {
	w := &webhooks{
		matcher: newMatcher(c), client: c.Webhooks, authorizer: c.Authorizer,
		latency: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "apiserver_admission_webhook_admission_duration_seconds", Help: "How long admission webhooks took to answer.",
		}, []string{"name", "type", "operation", "rejected"}),
		failedOpen: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "apiserver_admission_webhook_fail_open_count", Help: "Writes that went ahead although a webhook had failed.",
		}, []string{"name", "type"}),
	}
	c.Metrics.Registry.MustRegister(w.latency, w.failedOpen)

	mutating := decoded.NewSet[*registrationv1.MutatingWebhookConfiguration](c.Store)
	keepMutating := w.keeper()
	w.mutating = decoded.Derive(func() (hooks []*admissionWebhook) {
		for _, configuration := range mutating.List("") {
			for _, spec := range configuration.Webhooks {
				hooks = append(hooks, newWebhook(spec, true))
			}
		}
		return keepMutating(hooks)
	}, mutating)
	validating := decoded.NewSet[*registrationv1.ValidatingWebhookConfiguration](c.Store)
	keepValidating := w.keeper()
	w.validating = decoded.Derive(func() (hooks []*admissionWebhook) {
		for _, configuration := range validating.List("") {
			for _, spec := range configuration.Webhooks {
				hooks = append(hooks, newWebhook(asMutating(spec), false))
			}
		}
		return keepValidating(hooks)
	}, validating)
	return w
}

// keeper returns a function that passes on each new list of webhooks, and drops the series of those that have left it.
func (w *webhooks) keeper() func([]*admissionWebhook) []*admissionWebhook {
	keepOnly := metrics.KeepOnly("name", w.latency, w.failedOpen)
	return func(hooks []*admissionWebhook) []*admissionWebhook {
		names := sets.New[string]()
		for _, hook := range hooks {
			names.Insert(hook.Name)
		}
		keepOnly(names)
		return hooks
	}
}

// asMutating lets one type serve for both. A validating webhook lacks only the reinvocationPolicy.
func asMutating(v registrationv1.ValidatingWebhook) registrationv1.MutatingWebhook {
	return registrationv1.MutatingWebhook{
		Name: v.Name, ClientConfig: v.ClientConfig, AdmissionReviewVersions: v.AdmissionReviewVersions,
		Rules: v.Rules, MatchPolicy: v.MatchPolicy, MatchConditions: v.MatchConditions,
		NamespaceSelector: v.NamespaceSelector, ObjectSelector: v.ObjectSelector,
		FailurePolicy: v.FailurePolicy, SideEffects: v.SideEffects, TimeoutSeconds: v.TimeoutSeconds,
	}
}

// exempt keeps admission's own configuration out of every webhook's reach, so that a broken one can be removed.
func exempt(r *Request) bool { return r.Kind.GVK.Group == registrationv1.GroupName }

// mutateAfter returns a plugin that runs the built-in ones and then the webhooks, one at a time, each seeing
// the last one's result. If a webhook changes the object there is one more round, and never a third: the built-in
// plugins run again, and so do the webhooks that ask for it and have not seen the object as it is now.
func (w *webhooks) mutateAfter(builtin plugin) plugin {
	return func(ctx context.Context, r *Request) error {
		hooks := w.mutating()
		if err := builtin(ctx, r); err != nil || len(hooks) == 0 || exempt(r) {
			return err
		}
		rounds := reinvocation{saw: map[*admissionWebhook]int{}}
		if err := w.round(ctx, r, hooks, &rounds); err != nil || rounds.changes == 0 {
			return err
		}
		before := r.Object.DeepCopyObject()
		if err := builtin(ctx, r); err != nil {
			return err
		}
		if differs(before, r.Object) {
			rounds.changes++
		}
		rounds.second = true
		return w.round(ctx, r, hooks, &rounds)
	}
}

// reinvocation counts the changes to an object, and how many of them each webhook has seen.
type reinvocation struct {
	second  bool
	changes int
	saw     map[*admissionWebhook]int
}

func (w *webhooks) round(ctx context.Context, r *Request, hooks []*admissionWebhook, rounds *reinvocation) error {
	for _, hook := range hooks {
		saw, called := rounds.saw[hook]
		again := ptr.Deref(hook.ReinvocationPolicy, "") == registrationv1.IfNeededReinvocationPolicy
		if rounds.second && (!again || !called || saw == rounds.changes) {
			continue
		}
		call, err := w.prepare(ctx, r, hook)
		if err != nil {
			return err
		} else if call == nil {
			continue
		}
		patch, err := w.send(ctx, call)
		if err != nil {
			return err
		}
		changed, err := call.apply(ctx, patch)
		if err != nil {
			return err
		} else if changed {
			rounds.changes++
		}
		rounds.saw[hook] = rounds.changes
	}
	return nil
}

// validate asks all of its webhooks at once, since none can change what another sees.
func (w *webhooks) validate(ctx context.Context, r *Request) error {
	hooks := w.validating()
	if len(hooks) == 0 || exempt(r) {
		return nil
	}
	calls := make([]*call, len(hooks))
	for i, hook := range hooks {
		var err error
		if calls[i], err = w.prepare(ctx, r, hook); err != nil {
			return err
		}
	}
	calls = slices.DeleteFunc(calls, func(c *call) bool { return c == nil })
	refusals := make([]error, len(calls))
	var calling sync.WaitGroup
	for i, call := range calls {
		calling.Go(func() { _, refusals[i] = w.send(ctx, call) })
	}
	calling.Wait()
	return cmp.Or(refusals...)
}
