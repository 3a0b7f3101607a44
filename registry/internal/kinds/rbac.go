package kinds

import (
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func roleKind() *Kind {
	return Definition[*rbacv1.Role]{
		Version: rbacv1.SchemeGroupVersion, Resource: "roles", CreateOnUpdate: true,
		Name:     anyPathSegment,
		Validate: func(at place, r *rbacv1.Role) { validatePolicyRules(at.child("rules"), r.Rules, r) },
	}.Kind()
}

func clusterRoleKind() *Kind {
	return Definition[*rbacv1.ClusterRole]{
		Version: rbacv1.SchemeGroupVersion, Resource: "clusterroles", ClusterWide: true, CreateOnUpdate: true,
		Name: anyPathSegment,
		Validate: func(at place, r *rbacv1.ClusterRole) {
			validatePolicyRules(at.child("rules"), r.Rules, r)
			if r.AggregationRule != nil {
				at, selectors := at.child("aggregationRule", "clusterRoleSelectors"), r.AggregationRule.ClusterRoleSelectors
				needsSome(at, selectors)
				for at, selector := range each(at, selectors) {
					at.selector(selector)
					if _, err := metav1.LabelSelectorAsSelector(selector); err != nil {
						at.invalid(selector, "invalid label selector")
					}
				}
			}
		},
	}.Kind()
}

// validatePolicyRules never asks whether a verb or a resource exists, so a rule with a typing mistake just grants nothing.
func validatePolicyRules(at place, rules []rbacv1.PolicyRule, role Object) {
	for at, rule := range each(at, rules) {
		needsSome(at.child("verbs"), rule.Verbs)
		switch urls := rule.NonResourceURLs; {
		case len(urls) == 0:
			needsSome(at.child("apiGroups"), rule.APIGroups)
			needsSome(at.child("resources"), rule.Resources)
		case role.GetNamespace() != "":
			at.child("nonResourceURLs").invalid(urls, "are in no namespace, so only a ClusterRole can grant them")
		case len(rule.APIGroups)+len(rule.Resources)+len(rule.ResourceNames) > 0:
			at.child("nonResourceURLs").invalid(urls, "cannot share a rule with resources")
		}
	}
}

var (
	bindingColumns = []string{"Name", "Role", "Age", "Users", "Groups", "ServiceAccounts"}
	bindingWide    = bindingColumns[3:]
)

func roleBindingKind() *Kind {
	return Definition[*rbacv1.RoleBinding]{
		Version: rbacv1.SchemeGroupVersion, Resource: "rolebindings", CreateOnUpdate: true,
		Name:    anyPathSegment,
		Default: func(b *rbacv1.RoleBinding) { defaultRoleBinding(&b.RoleRef, b.Subjects) },
		Validate: func(at place, b *rbacv1.RoleBinding) {
			validateRoleRef(at.child("roleRef"), b.RoleRef, "Role", "ClusterRole")
			validateSubjects(at.child("subjects"), b.Subjects, b)
		},
		ValidateUpdate: func(at place, b, old *rbacv1.RoleBinding) { validateSameRole(at, b.RoleRef, old.RoleRef) },
		Columns:        bindingColumns, Wide: bindingWide,
		Cells: func(b *rbacv1.RoleBinding) []any { return bindingCells(b, b.RoleRef, b.Subjects) },
	}.Kind()
}

func clusterRoleBindingKind() *Kind {
	return Definition[*rbacv1.ClusterRoleBinding]{
		Version: rbacv1.SchemeGroupVersion, Resource: "clusterrolebindings", ClusterWide: true, CreateOnUpdate: true,
		Name:    anyPathSegment,
		Default: func(b *rbacv1.ClusterRoleBinding) { defaultRoleBinding(&b.RoleRef, b.Subjects) },
		Validate: func(at place, b *rbacv1.ClusterRoleBinding) {
			validateRoleRef(at.child("roleRef"), b.RoleRef, "ClusterRole")
			validateSubjects(at.child("subjects"), b.Subjects, b)
		},
		ValidateUpdate: func(at place, b, old *rbacv1.ClusterRoleBinding) { validateSameRole(at, b.RoleRef, old.RoleRef) },
		Columns:        bindingColumns, Wide: bindingWide,
		Cells: func(b *rbacv1.ClusterRoleBinding) []any { return bindingCells(b, b.RoleRef, b.Subjects) },
	}.Kind()
}

func defaultRoleBinding(role *rbacv1.RoleRef, subjects []rbacv1.Subject) {
	fill(&role.APIGroup, rbacv1.GroupName)
	for i, subject := range subjects {
		if subject.Kind == rbacv1.UserKind || subject.Kind == rbacv1.GroupKind {
			fill(&subjects[i].APIGroup, rbacv1.GroupName)
		}
	}
}

func validateRoleRef(at place, role rbacv1.RoleRef, kinds ...string) {
	oneOf(at.child("apiGroup"), role.APIGroup, rbacv1.GroupName)
	oneOf(at.child("kind"), role.Kind, kinds...)
	at.child("name").needs(role.Name, pathSegment)
}

// validateSameRole makes it safe to let someone edit a binding: they can share that role, but not choose a better one.
func validateSameRole(at place, role, old rbacv1.RoleRef) {
	if role != old {
		at.child("roleRef").invalid(role, "cannot change roleRef")
	}
}

func validateSubjects(at place, subjects []rbacv1.Subject, binding Object) {
	for at, subject := range each(at, subjects) {
		at.child("name").needs(subject.Name)
		oneOf(at.child("kind"), subject.Kind, rbacv1.ServiceAccountKind, rbacv1.UserKind, rbacv1.GroupKind)
		switch subject.Kind {
		case rbacv1.ServiceAccountKind:
			at.child("name").mayBe(subject.Name, dnsSubdomain)
			oneOf(at.child("apiGroup"), subject.APIGroup, "")
			if binding.GetNamespace() == "" {
				at.child("namespace").needs(subject.Namespace)
			}
		case rbacv1.UserKind, rbacv1.GroupKind:
			oneOf(at.child("apiGroup"), subject.APIGroup, rbacv1.GroupName)
		}
	}
}

func bindingCells(binding Object, role rbacv1.RoleRef, subjects []rbacv1.Subject) []any {
	names := map[string][]string{}
	for _, subject := range subjects {
		if subject.Kind == rbacv1.ServiceAccountKind {
			subject.Name = subject.Namespace + "/" + subject.Name
		}
		names[subject.Kind] = append(names[subject.Kind], subject.Name)
	}
	list := func(kind string) string { return strings.Join(names[kind], ", ") }
	return []any{
		binding.GetName(), role.Kind + "/" + role.Name, age(binding),
		list(rbacv1.UserKind), list(rbacv1.GroupKind), list(rbacv1.ServiceAccountKind),
	}
}
