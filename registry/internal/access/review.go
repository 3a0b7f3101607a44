package access

import (
	"context"
	"fmt"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"k8s.io/apimachinery/pkg/api/equality"
)

// Review answers one of the six kinds that are questions: they are created, get a status, and are never
// stored. The namespace is that of the URL.
func (g *Guard) Review(ctx context.Context, namespace string, obj kinds.Object) (kinds.Object, error) {
	if problems := checkReview(namespace, obj); len(problems) > 0 {
		return nil, apierrors.NewInvalid(obj.GetObjectKind().GroupVersionKind().GroupKind(), "", problems)
	}
	switch review := obj.(type) {
	case *authenticationv1.SelfSubjectReview: // kubectl auth whoami
		review.ObjectMeta = metav1.ObjectMeta{CreationTimestamp: clock.From(ctx).Stamp()}
		review.Status.UserInfo = userInfo(userOf(ctx))
	case *authenticationv1.TokenReview:
		if review.Spec.Token == "" {
			return nil, apierrors.NewBadRequest("token is required for TokenReview in authentication")
		}
		g.reviewToken(ctx, review)
	case *authorizationv1.SelfSubjectAccessReview: // kubectl auth can-i
		review.Status = g.reviewAccess(userOf(ctx), review.Spec.ResourceAttributes, review.Spec.NonResourceAttributes)
	case *authorizationv1.SubjectAccessReview:
		review.Status = g.reviewSubject(review.Spec)
	case *authorizationv1.LocalSubjectAccessReview:
		review.Status = g.reviewSubject(review.Spec)
	case *authorizationv1.SelfSubjectRulesReview: // kubectl auth can-i --list
		if review.Spec.Namespace == "" {
			return nil, apierrors.NewBadRequest("no namespace on request")
		}
		*review = authorizationv1.SelfSubjectRulesReview{TypeMeta: review.TypeMeta, Status: g.reviewRules(userOf(ctx), review.Spec.Namespace)}
	default:
		return nil, fmt.Errorf("a %T is not a review", obj)
	}
	return obj, nil
}

// checkReview makes sure that an access review asks one question, about somebody.
func checkReview(namespace string, obj kinds.Object) (problems field.ErrorList) {
	var spec authorizationv1.SubjectAccessReviewSpec
	invalid := func(path string, value any, why string) {
		problems = append(problems, field.Invalid(field.NewPath(path), value, why))
	}
	switch review := obj.(type) {
	case *authorizationv1.SelfSubjectAccessReview:
		spec.User, spec.ResourceAttributes, spec.NonResourceAttributes = "the caller", review.Spec.ResourceAttributes, review.Spec.NonResourceAttributes
	case *authorizationv1.SubjectAccessReview:
		spec = review.Spec
	case *authorizationv1.LocalSubjectAccessReview:
		if spec = review.Spec; spec.NonResourceAttributes != nil {
			invalid("spec.nonResourceAttributes", spec.NonResourceAttributes, "disallowed on this kind of request")
		}
		if about := spec.ResourceAttributes; about != nil && about.Namespace != namespace {
			invalid("spec.resourceAttributes.namespace", about.Namespace, "must match metadata.namespace")
		}
	default:
		return nil
	}
	if spec.ResourceAttributes == nil && spec.NonResourceAttributes == nil {
		invalid("spec.resourceAttributes", nil, "exactly one of nonResourceAttributes or resourceAttributes must be specified")
	} else if spec.ResourceAttributes != nil && spec.NonResourceAttributes != nil {
		invalid("spec.nonResourceAttributes", spec.NonResourceAttributes, "cannot be specified in combination with resourceAttributes")
	}
	if spec.User == "" && len(spec.Groups) == 0 {
		invalid("spec.user", "", "at least one of user or group must be specified")
	}
	metadata := obj.(metav1.ObjectMetaAccessor).GetObjectMeta().(*metav1.ObjectMeta)
	if !equality.Semantic.DeepEqual(metadata, &metav1.ObjectMeta{Namespace: namespace, UID: metadata.UID, ManagedFields: metadata.ManagedFields}) {
		invalid("metadata", metadata, "must be empty")
	}
	return append(problems, checkSelectors(spec.ResourceAttributes)...)
}

func (g *Guard) reviewToken(ctx context.Context, r *authenticationv1.TokenReview) {
	who, audiences, err := g.identifyToken(ctx, r.Spec.Token, r.Spec.Audiences)
	if err != nil {
		r.Status.Authenticated, r.Status.Error = false, err.Error()
		return
	}
	r.Status = authenticationv1.TokenReviewStatus{Authenticated: true, User: userInfo(who), Audiences: audiences}
}

func (g *Guard) reviewSubject(spec authorizationv1.SubjectAccessReviewSpec) authorizationv1.SubjectAccessReviewStatus {
	return g.reviewAccess(&user.DefaultInfo{Name: spec.User, Groups: spec.Groups}, spec.ResourceAttributes, spec.NonResourceAttributes)
}

func (g *Guard) reviewAccess(who user.Info, resource *authorizationv1.ResourceAttributes,
	other *authorizationv1.NonResourceAttributes) authorizationv1.SubjectAccessReviewStatus {
	a := &authorizer.AttributesRecord{User: who}
	if resource != nil {
		a.ResourceRequest, a.Verb, a.Namespace, a.Name = true, resource.Verb, resource.Namespace, resource.Name
		a.APIGroup, a.Resource, a.Subresource = resource.Group, resource.Resource, resource.Subresource
	} else {
		a.Verb, a.Path = other.Verb, other.Path
	}
	v := g.policy.decide(a)
	return authorizationv1.SubjectAccessReviewStatus{Allowed: v.allowed, Reason: v.reason(), EvaluationError: unreadableSelector(resource)}
}

func (g *Guard) reviewRules(who user.Info, namespace string) authorizationv1.SubjectRulesReviewStatus {
	status := authorizationv1.SubjectRulesReviewStatus{
		ResourceRules: []authorizationv1.ResourceRule{}, NonResourceRules: []authorizationv1.NonResourceRule{},
	}
	rules, dangling := g.policy.held(who, namespace)
	if g.policy.allowAll && g.policy.unlimited(who) {
		rules, dangling = everything(), nil
	}
	for _, rule := range rules {
		if len(rule.Resources) > 0 {
			status.ResourceRules = append(status.ResourceRules, authorizationv1.ResourceRule{
				Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames,
			})
		}
		if len(rule.NonResourceURLs) > 0 {
			status.NonResourceRules = append(status.NonResourceRules,
				authorizationv1.NonResourceRule{Verbs: rule.Verbs, NonResourceURLs: rule.NonResourceURLs})
		}
	}
	if len(dangling) > 0 {
		status.EvaluationError = utilerrors.NewAggregate(dangling).Error()
	}
	return status
}

func userInfo(who user.Info) authenticationv1.UserInfo {
	extra := map[string]authenticationv1.ExtraValue{}
	for key, values := range who.GetExtra() {
		extra[key] = values
	}
	return authenticationv1.UserInfo{Username: who.GetName(), UID: who.GetUID(), Groups: who.GetGroups(), Extra: extra}
}
