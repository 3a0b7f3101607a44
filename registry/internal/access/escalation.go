package access

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// maxPermissions bounds the check, which takes a rule apart into every combination of its lists.
const maxPermissions = 100_000

// CheckEscalation refuses a role or a binding that would grant more than its author holds, unless
// the author has the verb escalate or bind on the role. Objects of other kinds pass. For a create, old is nil.
func (g *Guard) CheckEscalation(ctx context.Context, obj, old kinds.Object) error {
	p, who := g.policy, userOf(ctx)
	var resource string
	var err error
	switch obj := obj.(type) {
	case *rbacv1.Role:
		resource, err = "roles", p.checkRole(who, obj.Namespace, rbacv1.RoleRef{Kind: "Role", Name: obj.Name}, obj.Rules)
	case *rbacv1.ClusterRole:
		resource, err = "clusterroles", p.checkClusterRole(who, obj, old)
	case *rbacv1.RoleBinding:
		resource, err = "rolebindings", p.checkBinding(who, obj.Namespace, obj.RoleRef)
	case *rbacv1.ClusterRoleBinding:
		resource, err = "clusterrolebindings", p.checkBinding(who, "", obj.RoleRef)
	}
	var missing *apierrors.StatusError
	switch {
	case err == nil, old != nil && onlyCollecting(obj, old):
		return nil
	case errors.As(err, &missing): // Kubernetes gives the name of the role with the resource of the binding.
		return apierrors.NewNotFound(rbacv1.Resource(resource), missing.ErrStatus.Details.Name)
	}
	return apierrors.NewForbidden(rbacv1.Resource(resource), obj.GetName(), err)
}

func (p *policy) checkRole(who user.Info, namespace string, role rbacv1.RoleRef, rules []rbacv1.PolicyRule) error {
	if p.excused(who, "escalate", namespace, role) {
		return nil
	}
	return p.checkHolds(who, namespace, rules)
}

func (p *policy) checkClusterRole(who user.Info, role *rbacv1.ClusterRole, old kinds.Object) error {
	ref := rbacv1.RoleRef{Kind: "ClusterRole", Name: role.Name}
	if err := p.checkRole(who, "", ref, role.Rules); err != nil {
		return err
	}
	// An aggregated role may come to hold any rule at all.
	before, _ := old.(*rbacv1.ClusterRole)
	aggregated := role.AggregationRule != nil || before != nil && before.AggregationRule != nil
	if aggregated && p.checkRole(who, "", ref, everything()) != nil {
		return errors.New("must have cluster-admin privileges to use the aggregationRule")
	}
	return nil
}

func (p *policy) checkBinding(who user.Info, namespace string, role rbacv1.RoleRef) error {
	if p.excused(who, "bind", namespace, role) {
		return nil
	}
	rules, err := p.rules(role, namespace)
	if err != nil {
		return err
	}
	return p.checkHolds(who, namespace, rules)
}

func (p *policy) excused(who user.Info, verb, namespace string, role rbacv1.RoleRef) bool {
	return p.decide(&authorizer.AttributesRecord{
		User: who, Verb: verb, ResourceRequest: true,
		APIGroup: rbacv1.GroupName, Resource: strings.ToLower(role.Kind) + "s", Namespace: namespace, Name: role.Name,
	}).allowed
}

func (p *policy) checkHolds(who user.Info, namespace string, rules []rbacv1.PolicyRule) error {
	var permissions float64 // An int could overflow.
	for _, r := range rules {
		objects := float64(len(r.APIGroups)) * float64(len(r.Resources)) * float64(max(1, len(r.ResourceNames)))
		permissions += float64(len(r.Verbs)) * (objects + float64(len(r.NonResourceURLs)))
	}
	if permissions > maxPermissions {
		return fmt.Errorf("the rules spell out more than %d permissions, too many to check against those of user %q",
			maxPermissions, who.GetName())
	}
	held, dangling := p.held(who, namespace)
	covered, missing := validation.Covers(held, rules)
	if covered {
		return nil
	}
	message := fmt.Sprintf("user %q (groups=%q) is attempting to grant RBAC permissions not currently held:\n%s",
		who.GetName(), who.GetGroups(), describe(missing))
	if len(dangling) > 0 {
		message += fmt.Sprintf("; resolution errors: %v", dangling)
	}
	return errors.New(message)
}

// describe lists single permissions, with a line for all the verbs on one thing.
func describe(permissions []rbacv1.PolicyRule) string {
	verbs := map[string][]string{}
	for _, p := range permissions {
		thing := fmt.Sprintf("APIGroups:%q, Resources:%q", p.APIGroups, p.Resources)
		if len(p.NonResourceURLs) > 0 {
			thing = fmt.Sprintf("NonResourceURLs:%q", p.NonResourceURLs)
		} else if len(p.ResourceNames) > 0 {
			thing += fmt.Sprintf(", ResourceNames:%q", p.ResourceNames)
		}
		verbs[thing] = append(verbs[thing], p.Verbs...)
	}
	var lines []string
	for thing := range verbs {
		lines = append(lines, fmt.Sprintf("{%s, Verbs:%q}", thing, verbs[thing]))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// onlyCollecting reports whether an update changes nothing but owners and finalizers. The garbage
// collector must be able to do that to any role.
func onlyCollecting(obj, old kinds.Object) bool {
	undone := obj.DeepCopyObject().(kinds.Object)
	undone.SetOwnerReferences(old.GetOwnerReferences())
	undone.SetFinalizers(old.GetFinalizers())
	undone.SetManagedFields(old.GetManagedFields())
	undone.SetResourceVersion(old.GetResourceVersion())
	return equality.Semantic.DeepEqual(undone, old)
}
