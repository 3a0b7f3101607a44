package admission

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admission/v1"
	admissionv1beta1 "k8s.io/api/admission/v1beta1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/uuid"
	apiadmission "k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	webhookerrors "k8s.io/apiserver/pkg/admission/plugin/webhook/errors"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/generic"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	reviews "k8s.io/apiserver/pkg/admission/plugin/webhook/request"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/apiserver/pkg/warning"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/webhook"
)

// admissionWebhook is one entry of a configuration.
type admissionWebhook struct {
	registrationv1.MutatingWebhook
	mutates    bool
	scope      scope
	conditions func() matchconditions.Matcher
}

func newWebhook(spec registrationv1.MutatingWebhook, mutates bool) *admissionWebhook {
	match := registrationv1.MatchResources{
		NamespaceSelector: spec.NamespaceSelector, ObjectSelector: spec.ObjectSelector, MatchPolicy: spec.MatchPolicy,
	}
	for _, rule := range spec.Rules {
		match.ResourceRules = append(match.ResourceRules, registrationv1.NamedRuleWithOperations{RuleWithOperations: rule})
	}
	hook := &admissionWebhook{MutatingWebhook: spec, mutates: mutates, scope: newScope(match)}
	hook.conditions = sync.OnceValue(func() matchconditions.Matcher {
		compiled := cel.NewConditionCompiler(kinds.CEL()).CompileCondition(conditionsOf(spec.MatchConditions),
			cel.OptionalVariableDeclarations{HasAuthorizer: true}, environment.StoredExpressions)
		return matchconditions.NewMatcher(compiled, spec.FailurePolicy, "webhook", hook.label(), spec.Name)
	})
	return hook
}

func conditionsOf(conditions []registrationv1.MatchCondition) (expressions []cel.ExpressionAccessor) {
	for _, condition := range conditions {
		expressions = append(expressions, new(matchconditions.MatchCondition(condition)))
	}
	return expressions
}

// label is the webhook's type in metrics.
func (h *admissionWebhook) label() string {
	if h.mutates {
		return "admit"
	}
	return "validating"
}

func (h *admissionWebhook) endpoint() webhook.Endpoint {
	to := webhook.Endpoint{URL: ptr.Deref(h.ClientConfig.URL, ""), CABundle: h.ClientConfig.CABundle}
	if service := h.ClientConfig.Service; service != nil {
		to.Namespace, to.Service = service.Namespace, service.Name
		to.Port, to.Path = ptr.Deref(service.Port, 443), ptr.Deref(service.Path, "")
	}
	return to
}

// call is one request, about to be shown to one webhook.
type call struct {
	hook    *admissionWebhook
	request *Request
	version *kinds.Kind
	view    *apiadmission.VersionedAttributes
}

// prepare returns nil if the webhook does not want to see the request.
func (w *webhooks) prepare(ctx context.Context, r *Request, hook *admissionWebhook) (*call, error) {
	version, err := w.match(ctx, r, hook.scope)
	if version == nil {
		return nil, err
	}
	view, err := viewOf(ctx, r, version)
	if err != nil {
		return nil, apierrors.NewInternalError(err)
	}
	if len(hook.MatchConditions) > 0 {
		if result := hook.conditions().Match(ctx, view, nil, w.authorizer); result.Error != nil {
			return nil, apierrors.NewForbidden(r.Kind.GroupResource(), r.Name, result.Error)
		} else if !result.Matches {
			return nil, nil
		}
	}
	harmless := []registrationv1.SideEffectClass{registrationv1.SideEffectClassNone, registrationv1.SideEffectClassNoneOnDryRun}
	if r.DryRun && !slices.Contains(harmless, ptr.Deref(hook.SideEffects, "")) {
		return nil, webhookerrors.NewDryRunUnsupportedErr(hook.Name)
	}
	return &call{hook, r, version, view}, nil
}

// send returns the webhook's patch, or its refusal. The failurePolicy is only about getting no answer:
// a webhook that says no is always obeyed.
func (w *webhooks) send(ctx context.Context, c *call) (jsonpatch.Patch, error) {
	start := time.Now()
	answer, patch, err := w.exchange(ctx, c)
	switch {
	case err == nil:
		for _, text := range answer.Warnings {
			warning.AddWarning(ctx, "", text)
		}
		if !answer.Allowed {
			err = webhookerrors.ToStatusErr(c.hook.Name, answer.Result)
		}
	case ptr.Deref(c.hook.FailurePolicy, "") == registrationv1.Ignore && ctx.Err() == nil:
		w.failedOpen.WithLabelValues(c.hook.Name, c.hook.label()).Inc()
		err = nil
	default:
		err = apierrors.NewInternalError(fmt.Errorf("failed calling webhook %q: %w", c.hook.Name, err))
	}
	w.latency.WithLabelValues(c.hook.Name, c.hook.label(), string(c.request.Operation), strconv.FormatBool(err != nil)).
		Observe(time.Since(start).Seconds())
	return patch, err
}

func (w *webhooks) exchange(ctx context.Context, c *call) (answer *reviews.AdmissionResponse, patch jsonpatch.Patch, err error) {
	question, reply, err := c.review()
	if err != nil {
		return nil, nil, err
	}
	timeout := time.Duration(ptr.Deref(c.hook.TimeoutSeconds, 10)) * time.Second
	if err := w.client.Call(ctx, c.hook.endpoint(), timeout, question, reply); err != nil {
		return nil, nil, fmt.Errorf("failed to call webhook: %w", err)
	}
	if answer, err = reviews.VerifyAdmissionResponse(question.Request.UID, c.hook.mutates, reply); err != nil {
		return nil, nil, fmt.Errorf("received invalid webhook response: %w", err)
	}
	if !answer.Allowed || len(answer.Patch) == 0 {
		return answer, nil, nil
	}
	if answer.PatchType != admissionv1.PatchTypeJSONPatch {
		return nil, nil, fmt.Errorf("unsupported patch type %q", answer.PatchType)
	}
	if patch, err = jsonpatch.DecodePatch(answer.Patch); err != nil {
		return nil, nil, fmt.Errorf("received undecodable patch in webhook response: %w", err)
	}
	return answer, patch, nil
}

// review returns the question and an empty reply, in the first version that both sides know. The questions
// of v1 and v1beta1 have the same fields, but less is demanded of a reply in v1beta1.
func (c *call) review() (question *admissionv1.AdmissionReview, reply runtime.Object, err error) {
	question = reviews.CreateV1AdmissionReview(uuid.NewUUID(), c.view, &generic.WebhookInvocation{
		Resource: c.version.GVR(), Subresource: c.request.Subresource, Kind: c.view.VersionedKind,
	})
	for _, version := range c.hook.AdmissionReviewVersions {
		question.Kind, question.APIVersion = "AdmissionReview", admissionv1.GroupName+"/"+version
		switch version {
		case "v1":
			return question, &admissionv1.AdmissionReview{}, nil
		case "v1beta1":
			return question, &admissionv1beta1.AdmissionReview{}, nil
		}
	}
	return nil, nil, errors.New("webhook does not accept known AdmissionReview versions (v1, v1beta1)")
}

// apply replaces the request's object by the patched one, and reports whether that is any different.
func (c *call) apply(ctx context.Context, patch jsonpatch.Patch) (changed bool, err error) {
	if len(patch) == 0 {
		return false, nil
	}
	r := c.request
	if r.Object == nil {
		return false, apierrors.NewInternalError(fmt.Errorf(
			"admission webhook %q attempted to modify the object, which is not supported for this operation", c.hook.Name))
	}
	patched, err := c.patched(patch)
	if err == nil {
		changed = differs(c.view.VersionedObject.Object(), patched)
		patched, err = inVersion(ctx, r, patched, r.Kind)
	}
	if err != nil {
		return false, apierrors.NewInternalError(fmt.Errorf("applying the patch of admission webhook %q: %w", c.hook.Name, err))
	}
	r.Object = patched
	return changed, nil
}

func (c *call) patched(patch jsonpatch.Patch) (kinds.Object, error) {
	document, err := json.Marshal(c.view.VersionedObject.Object())
	if err != nil {
		return nil, err
	}
	if document, err = patch.Apply(document); err != nil {
		return nil, err
	}
	codec := bodyKind(c.request, c.version).Codec
	obj := codec.New()
	if err := utiljson.Unmarshal(document, obj); err != nil {
		return nil, err
	}
	if got := obj.GetObjectKind().GroupVersionKind(); got != c.view.VersionedKind {
		return nil, fmt.Errorf("it turns the object into %v", got)
	}
	codec.Default(obj)
	return obj, nil
}

func differs(a, b runtime.Object) bool { return !equality.Semantic.DeepEqual(a, b) }
