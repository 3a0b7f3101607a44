package admission

import (
	"context"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// A scope is the requests that a webhook, a policy or a binding asks to see.
type scope struct {
	rules, excluded     []registrationv1.NamedRuleWithOperations
	namespaces, objects labels.Selector
	// equivalent lets a rule for one version catch the others, or a new version would be a way round it.
	equivalent bool
}

var everyRequest = []registrationv1.NamedRuleWithOperations{{RuleWithOperations: registrationv1.RuleWithOperations{
	Operations: []registrationv1.OperationType{"*"},
	Rule:       registrationv1.Rule{APIGroups: []string{"*"}, APIVersions: []string{"*"}, Resources: []string{"*/*"}},
}}}

func newScope(m registrationv1.MatchResources) scope {
	return scope{
		rules: m.ResourceRules, excluded: m.ExcludeResourceRules,
		namespaces: selectorOf(m.NamespaceSelector), objects: selectorOf(m.ObjectSelector),
		equivalent: ptr.Deref(m.MatchPolicy, registrationv1.Equivalent) == registrationv1.Equivalent,
	}
}

// selectorOf reads a selector that is absent or unreadable as "everything", so that no check is skipped by mistake.
func selectorOf(selector *metav1.LabelSelector) labels.Selector {
	if parsed, err := metav1.LabelSelectorAsSelector(selector); selector != nil && err == nil {
		return parsed
	}
	return labels.Everything()
}

// matcher decides whether a request falls in a scope.
type matcher struct {
	catalog    func() *kinds.Catalog
	namespaces decoded.Set[*corev1.Namespace]
}

func newMatcher(c Config) matcher {
	return matcher{c.Catalog, decoded.NewSet[*corev1.Namespace](c.Store)}
}

// match returns the version in which the scope's owner expects to see the request, or nil if it does not.
func (m matcher) match(ctx context.Context, r *Request, s scope) (*kinds.Kind, error) {
	if _, fromClient := request.RequestInfoFrom(ctx); !fromClient {
		return nil, nil // The server is emptying a deleted CRD, whose operator and webhooks have often gone already.
	}
	selected := func(obj kinds.Object) bool { return obj != nil && s.objects.Matches(labels.Set(obj.GetLabels())) }
	// The old object counts too, or taking a label off would be a way out.
	if !s.objects.Empty() && !selected(r.Object) && !selected(r.Old) {
		return nil, nil
	}
	version := m.firstVersion(ctx, r, s.rules, s.equivalent)
	if version == nil || m.firstVersion(ctx, r, s.excluded, s.equivalent) != nil {
		return nil, nil
	}
	if s.namespaces.Empty() || r.Namespace == "" && !aboutNamespace(r) {
		return version, nil
	}
	namespace, err := m.namespace(ctx, r)
	if err != nil || !s.namespaces.Matches(labels.Set(namespace.Labels)) {
		return nil, err
	}
	return version, nil
}

// firstVersion tries the request's own version, and then the others that keep their objects in the same place.
func (m matcher) firstVersion(ctx context.Context, r *Request, named []registrationv1.NamedRuleWithOperations, equivalent bool) *kinds.Kind {
	covered := func(version *kinds.Kind) bool {
		attributes := attributesOf(ctx, r, version)
		return slices.ContainsFunc(named, func(rule registrationv1.NamedRuleWithOperations) bool {
			return (&rules.Matcher{Rule: rule.RuleWithOperations, Attr: attributes}).Matches() &&
				(len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, attributes.GetName()))
		})
	}
	if len(named) == 0 {
		return nil
	}
	if covered(r.Kind) {
		return r.Kind
	}
	if equivalent && r.Kind.Prefix != "" {
		for _, other := range m.catalog().All() {
			if other.Prefix == r.Kind.Prefix && other != r.Kind && covered(other) {
				return other
			}
		}
	}
	return nil
}

func aboutNamespace(r *Request) bool { return r.Kind.GroupResource() == corev1.Resource("namespaces") }

// namespace returns the namespace that a request is in, or for a Namespace, that object as it is to be.
func (m matcher) namespace(ctx context.Context, r *Request) (*corev1.Namespace, error) {
	for _, obj := range []kinds.Object{r.Object, r.Old} {
		if namespace, ok := obj.(*corev1.Namespace); ok {
			return namespace, nil
		}
	}
	return m.namespaces.Find(ctx, "", r.Namespace)
}
