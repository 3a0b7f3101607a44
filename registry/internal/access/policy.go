package access

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// policy follows bindings from a user to their rules:
//
//	user or group ◄── ClusterRoleBinding ──► ClusterRole            holds everywhere
//	              ◄── RoleBinding ─────────► Role or ClusterRole    holds in the binding's namespace
type policy struct {
	allowAll     bool
	roles        decoded.Set[*rbacv1.Role]
	clusterRoles decoded.Set[*rbacv1.ClusterRole]
	bindings     decoded.Set[*rbacv1.RoleBinding]
	// clusterGrants is an index, since every request would otherwise read every ClusterRoleBinding.
	clusterGrants func() map[holder][]grant
}

// A grant is one role given to one subject.
type grant struct {
	binding   string
	namespace string // empty for a ClusterRoleBinding
	role      rbacv1.RoleRef
	subject   rbacv1.Subject
}

// A holder is a user or a group. A service account is a user with a name of a certain form.
type holder struct {
	name  string
	group bool
}

func newPolicy(st *store.Store, allowAll bool) *policy {
	clusterBindings := decoded.NewSet[*rbacv1.ClusterRoleBinding](st)
	return &policy{
		allowAll:     allowAll,
		roles:        decoded.NewSet[*rbacv1.Role](st),
		clusterRoles: decoded.NewSet[*rbacv1.ClusterRole](st),
		bindings:     decoded.NewSet[*rbacv1.RoleBinding](st),
		clusterGrants: decoded.Derive(func() map[holder][]grant {
			index := map[holder][]grant{}
			for _, binding := range clusterBindings.List("") {
				for _, subject := range binding.Subjects {
					g := grant{binding: binding.Name, role: binding.RoleRef, subject: subject}
					index[g.holder()] = append(index[g.holder()], g)
				}
			}
			return index
		}, clusterBindings),
	}
}

// grants yields what the user has been given everywhere, then what they have been given in the namespace.
func (p *policy) grants(who user.Info, namespace string) iter.Seq[grant] {
	holders := append(make([]holder, 0, 1+len(who.GetGroups())), holder{name: who.GetName()})
	for _, group := range who.GetGroups() {
		holders = append(holders, holder{name: group, group: true})
	}
	return func(yield func(grant) bool) {
		index := p.clusterGrants()
		for _, h := range holders {
			for _, g := range index[h] {
				if !yield(g) {
					return
				}
			}
		}
		if namespace == "" {
			return
		}
		for _, binding := range p.bindings.List(namespace) {
			for _, subject := range binding.Subjects {
				g := grant{binding: binding.Name, namespace: namespace, role: binding.RoleRef, subject: subject}
				if slices.Contains(holders, g.holder()) && !yield(g) {
					return
				}
			}
		}
	}
}

// rules returns the rules of the role that a binding in the namespace refers to.
func (p *policy) rules(ref rbacv1.RoleRef, namespace string) ([]rbacv1.PolicyRule, error) {
	if ref.Kind == "Role" {
		if role, found := p.roles.Get(namespace, ref.Name); found {
			return role.Rules, nil
		}
	} else if role, found := p.clusterRoles.Get("", ref.Name); found {
		return role.Rules, nil
	}
	return nil, apierrors.NewNotFound(rbacv1.Resource(strings.ToLower(ref.Kind)), ref.Name)
}

// held returns every rule that the user has in the namespace, and an error for each role that is missing.
func (p *policy) held(who user.Info, namespace string) (held []rbacv1.PolicyRule, dangling []error) {
	for g := range p.grants(who, namespace) {
		rules, err := p.rules(g.role, g.namespace)
		if err != nil {
			dangling = append(dangling, err)
		}
		held = append(held, rules...)
	}
	return held, dangling
}

func (g grant) holder() holder {
	if g.subject.Kind == rbacv1.ServiceAccountKind {
		return holder{name: serviceaccount.MakeUsername(cmp.Or(g.subject.Namespace, g.namespace), g.subject.Name)}
	}
	return holder{name: g.subject.Name, group: g.subject.Kind == rbacv1.GroupKind}
}

func (g grant) String() string {
	kind, binding, subject := "ClusterRoleBinding", g.binding, g.subject.Name
	if g.namespace != "" {
		kind, binding = "RoleBinding", binding+"/"+g.namespace
	}
	if g.subject.Kind == rbacv1.ServiceAccountKind {
		subject += "/" + cmp.Or(g.subject.Namespace, g.namespace)
	}
	return fmt.Sprintf("%s %q of %s %q to %s %q", kind, binding, g.role.Kind, g.role.Name, g.subject.Kind, subject)
}
