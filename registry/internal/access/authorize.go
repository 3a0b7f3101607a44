package access

import (
	"context"
	"net/http"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/minikubeapi/minikube-api/registry/internal/respond"
)

// Authorize answers 403 unless one of the user's roles allows the request.
func (g *Guard) Authorize(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := g.policy.require(attributesOf(r.Context())); err != nil {
			respond.Error(w, r, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Authorizer answers the same question for admission plugins.
func (g *Guard) Authorizer() authorizer.Authorizer {
	return authorizer.AuthorizerFunc(func(_ context.Context, a authorizer.Attributes) (authorizer.Decision, string, error) {
		v := g.policy.decide(a)
		if v.allowed {
			return authorizer.DecisionAllow, v.reason(), nil
		}
		return authorizer.DecisionNoOpinion, v.reason(), nil
	})
}

// attributesOf returns all that authorization and fairness know of a request.
func attributesOf(ctx context.Context) *authorizer.AttributesRecord {
	info, _ := request.RequestInfoFrom(ctx)
	return &authorizer.AttributesRecord{
		User: userOf(ctx), Verb: info.Verb, Path: info.Path, ResourceRequest: info.IsResourceRequest,
		APIGroup: info.APIGroup, APIVersion: info.APIVersion, Resource: info.Resource, Subresource: info.Subresource,
		Namespace: info.Namespace, Name: info.Name,
	}
}

// A verdict keeps its grounds, but spells them out only for those who ask.
type verdict struct {
	allowed  bool
	by       grant   // empty for a user who needs none
	dangling []error // the user's bindings whose role is missing, which is a common reason for a refusal
}

func (v verdict) reason() string {
	switch {
	case v.by.binding != "":
		return "RBAC: allowed by " + v.by.String()
	case len(v.dangling) > 0:
		return "RBAC: " + utilerrors.NewAggregate(v.dangling).Error()
	}
	return ""
}

// require returns the error that Kubernetes gives for a request that is not allowed.
func (p *policy) require(a authorizer.Attributes) error {
	if v := p.decide(a); !v.allowed {
		return responsewriters.ForbiddenStatusError(a, v.reason())
	}
	return nil
}

// decide looks for one rule that allows the request. There are no rules that deny.
func (p *policy) decide(a authorizer.Attributes) (v verdict) {
	if p.unlimited(a.GetUser()) {
		return verdict{allowed: true}
	}
	for g := range p.grants(a.GetUser(), a.GetNamespace()) {
		rules, err := p.rules(g.role, g.namespace)
		if err != nil {
			v.dangling = append(v.dangling, err)
		}
		for i := range rules {
			if allows(&rules[i], a) {
				return verdict{allowed: true, by: g}
			}
		}
	}
	return v
}

// unlimited reports whether the user is above RBAC. That system:masters is means that no mistake
// with roles can lock the administrator out.
func (p *policy) unlimited(who user.Info) bool {
	groups := who.GetGroups()
	return slices.Contains(groups, user.SystemPrivilegedGroup) || p.allowAll && !slices.Contains(groups, user.AllUnauthenticated)
}

func allows(rule *rbacv1.PolicyRule, a authorizer.Attributes) bool {
	if !listed(rule.Verbs, a.GetVerb()) {
		return false
	}
	if !a.IsResourceRequest() {
		return listedPath(rule.NonResourceURLs, a.GetPath())
	}
	return listed(rule.APIGroups, a.GetAPIGroup()) &&
		(listed(rule.Resources, resourcePath(a)) || a.GetSubresource() != "" && listed(rule.Resources, "*/"+a.GetSubresource())) &&
		(len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, a.GetName()))
}

// resourcePath names a subresource as rules do, such as pods/status. A rule for pods does not cover it.
func resourcePath(a authorizer.Attributes) string {
	if a.GetSubresource() == "" {
		return a.GetResource()
	}
	return a.GetResource() + "/" + a.GetSubresource()
}

func listed(patterns []string, value string) bool {
	return slices.Contains(patterns, value) || slices.Contains(patterns, "*")
}

func listedPath(patterns []string, path string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return pattern == path || open && strings.HasPrefix(path, prefix)
	})
}
