package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/warning"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/metrics"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// policies do the work of a validating webhook inside the server, where nothing can be down or slow.
type policies struct {
	matcher
	store      *store.Store
	authorizer authorizer.Authorizer
	bound      func() []*boundPolicy
	failures   *prometheus.CounterVec
}

func newPolicies(c Config) *policies {
	specs := decoded.NewSet[*registrationv1.ValidatingAdmissionPolicy](c.Store)
	bindings := decoded.NewSet[*registrationv1.ValidatingAdmissionPolicyBinding](c.Store)
	p := &policies{
		matcher: newMatcher(c), store: c.Store, authorizer: c.Authorizer,
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "apiserver_validating_admission_policy_check_total", Help: "Checks of a policy that failed, by what followed.",
		}, []string{"policy", "policy_binding", "enforcement_action"}),
	}
	c.Metrics.Registry.MustRegister(p.failures)
	keepOnly := metrics.KeepOnly("policy_binding", p.failures)
	p.bound = decoded.Derive(func() []*boundPolicy {
		all, names := bindings.List(""), sets.New[string]()
		for _, b := range all {
			names.Insert(b.Name)
		}
		keepOnly(names)
		return bind(specs.List(""), all)
	}, specs, bindings)
	return p
}

// validate runs every policy, so that all warnings are given, and returns the first refusal.
func (p *policies) validate(ctx context.Context, r *Request) (refusal error) {
	// A policy must not be able to prevent its own removal, nor to break logging in.
	if strings.HasPrefix(r.Kind.Resource, "validatingadmissionpolic") && exempt(r) || r.Kind.Prefix == "" && r.Kind.GVK.Group != "" {
		return nil
	}
	for _, policy := range p.bound() {
		refusal = cmp.Or(refusal, p.enforce(ctx, r, policy))
	}
	return refusal
}

func (p *policies) enforce(ctx context.Context, r *Request, policy *boundPolicy) (refusal error) {
	version, err := p.match(ctx, r, policy.scope)
	var paramKind *kinds.Kind
	if version != nil {
		paramKind, err = p.paramKind(policy.Spec.ParamKind)
	}
	if version == nil || err != nil {
		return policy.broken(r, nil, err)
	}
	for _, b := range policy.bindings {
		results, err := p.evaluate(ctx, r, version, policy, b, paramKind)
		refusal = cmp.Or(refusal, policy.broken(r, &b, err))
		for _, result := range results {
			refusal = cmp.Or(refusal, p.act(ctx, r, policy, b, result))
		}
	}
	return refusal
}

// evaluate runs a policy once for each parameter of one binding.
func (p *policies) evaluate(ctx context.Context, r *Request, version *kinds.Kind, policy *boundPolicy, b binding, paramKind *kinds.Kind) (results []validating.ValidateResult, err error) {
	if matched, err := p.match(ctx, r, b.scope); matched == nil {
		return nil, err
	}
	params, err := p.params(paramKind, b.Spec.ParamRef, r.Namespace)
	if len(params) == 0 {
		return nil, err
	}
	view, err := viewOf(ctx, r, version)
	if err != nil {
		return nil, fmt.Errorf("failed to convert object version: %w", err)
	}
	var namespace *corev1.Namespace
	if r.Kind.Namespaced {
		if namespace, err = p.namespace(ctx, r); err != nil {
			return nil, err
		}
	}
	for _, param := range params {
		results = append(results, policy.validator().Validate(ctx, version.GVR(), view, param, namespace, celconfig.RuntimeCELCostBudget, p.authorizer))
	}
	return results, nil
}

// act does what the binding asks for each check that failed. With no audit log, Audit only counts.
func (p *policies) act(ctx context.Context, r *Request, policy *boundPolicy, b binding, result validating.ValidateResult) (refusal error) {
	for _, decision := range result.Decisions {
		if decision.Action != validating.ActionDeny {
			continue
		}
		for _, action := range b.Spec.ValidationActions {
			p.failures.WithLabelValues(policy.Name, b.Name, strings.ToLower(string(action))).Inc()
			switch action {
			case registrationv1.Deny:
				refusal = cmp.Or(refusal, policy.deny(r, &b, decision.Reason, decision.Message))
			case registrationv1.Warn:
				warning.AddWarning(ctx, "", "Validation failed for "+policy.describe(&b)+": "+decision.Message)
			}
		}
	}
	for _, annotation := range result.AuditAnnotations {
		if annotation.Action == validating.AuditAnnotationActionError {
			refusal = cmp.Or(refusal, policy.deny(r, &b, "", annotation.Error))
		}
	}
	return refusal
}

func (p *policies) paramKind(wanted *registrationv1.ParamKind) (*kinds.Kind, error) {
	if wanted == nil {
		return nil, nil
	}
	gvk := schema.FromAPIVersionAndKind(wanted.APIVersion, wanted.Kind)
	if kind := findKind(p.catalog(), gvk); kind != nil {
		return kind, nil
	}
	return nil, fmt.Errorf("failed to find resource referenced by paramKind: '%v'", gvk)
}

// params returns the objects that a binding names. A policy that takes none runs once, with nil.
func (p *policies) params(kind *kinds.Kind, ref *registrationv1.ParamRef, namespace string) (params []kinds.Object, err error) {
	switch {
	case kind == nil || ref == nil:
		return []kinds.Object{nil}, nil
	case !kind.Namespaced && ref.Namespace != "":
		return nil, errors.New("paramRef.namespace must not be provided for a cluster-scoped `paramKind`")
	case kind.Namespaced && ref.Namespace == "" && namespace == "":
		return nil, errors.New("cannot use namespaced paramRef in policy binding that matches cluster-scoped resources")
	}
	all, namespace := decoded.SetOf[kinds.Object](p.store, kind), cmp.Or(ref.Namespace, namespace)
	if ref.Name == "" {
		selector := selectorOf(ref.Selector)
		params = slices.DeleteFunc(all.List(namespace), func(obj kinds.Object) bool { return !selector.Matches(labels.Set(obj.GetLabels())) })
	} else if param, found := all.Get(namespace, ref.Name); found {
		params = append(params, param)
	}
	if len(params) == 0 && ptr.Deref(ref.ParameterNotFoundAction, "") == registrationv1.DenyAction {
		return nil, errors.New("no params found for policy binding with `Deny` parameterNotFoundAction")
	}
	return params, nil
}

// broken returns the refusal, if any, that follows when a policy or one of its bindings cannot be run.
func (p *boundPolicy) broken(r *Request, b *binding, cause error) error {
	switch {
	case cause == nil || ptr.Deref(p.Spec.FailurePolicy, "") == registrationv1.Ignore:
		return nil
	case b == nil:
		return p.deny(r, nil, "", "failed to configure policy: "+cause.Error())
	}
	return p.deny(r, b, "", "failed to configure binding: "+cause.Error())
}

var policyCodes = map[metav1.StatusReason]int32{
	metav1.StatusReasonUnauthorized:          http.StatusUnauthorized,
	metav1.StatusReasonForbidden:             http.StatusForbidden,
	metav1.StatusReasonRequestEntityTooLarge: http.StatusRequestEntityTooLarge,
}

func (p *boundPolicy) deny(r *Request, b *binding, reason metav1.StatusReason, why string) error {
	message := p.describe(b) + " denied request: " + why
	err := apierrors.NewForbidden(r.Kind.GroupResource(), r.Name, errors.New(message))
	err.ErrStatus.Reason = cmp.Or(reason, metav1.StatusReasonInvalid)
	err.ErrStatus.Code = cmp.Or(policyCodes[reason], http.StatusUnprocessableEntity)
	err.ErrStatus.Details.Causes = []metav1.StatusCause{{Message: message}}
	return err
}

func (p *boundPolicy) describe(b *binding) string {
	if b == nil {
		return fmt.Sprintf("ValidatingAdmissionPolicy '%s'", p.Name)
	}
	return fmt.Sprintf("ValidatingAdmissionPolicy '%s' with binding '%s'", p.Name, b.Name)
}
