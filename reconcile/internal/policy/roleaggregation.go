package policy

import (
	"cmp"
	"context"
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// RoleAggregation fills a ClusterRole that has an aggregationRule with the rules of the roles that it selects.
// That is how whoever adds a kind lets the roles view, edit and admin cover it, without editing them.
func RoleAggregation(c *loop.Controller) loop.Reconciler {
	var aggregating func(string) []*rbacv1.ClusterRole
	roles := loop.Watch(c, func(*rbacv1.ClusterRole) []loop.Key { return objects.Keys(aggregating("")) })
	aggregating = roles.Index(func(role *rbacv1.ClusterRole) []string {
		if role.AggregationRule == nil {
			return nil
		}
		return []string{""}
	})
	return func(ctx context.Context, key loop.Key) error {
		role, ok := roles.Get(key)
		if !ok || role.AggregationRule == nil {
			return nil
		}
		rules, err := aggregate(role, roles.All())
		if err != nil || equality.Semantic.DeepEqual(rules, role.Rules) {
			return err
		}
		role = role.DeepCopy()
		role.Rules = rules
		_, err = objects.Update(ctx, roles, c.Client().RbacV1().ClusterRoles().Update, role)
		return objects.IgnoreGone(err)
	}
}

func aggregate(into *rbacv1.ClusterRole, all []*rbacv1.ClusterRole) (rules []rbacv1.PolicyRule, _ error) {
	slices.SortFunc(all, func(a, b *rbacv1.ClusterRole) int { return cmp.Compare(a.Name, b.Name) })
	have := map[string]bool{}
	for _, term := range into.AggregationRule.ClusterRoleSelectors {
		selector, err := metav1.LabelSelectorAsSelector(&term)
		if err != nil {
			return nil, err
		}
		for _, role := range all {
			if role.Name == into.Name || !selector.Matches(labels.Set(role.Labels)) {
				continue
			}
			for _, rule := range role.Rules {
				if text := rule.String(); !have[text] {
					have[text], rules = true, append(rules, rule)
				}
			}
		}
	}
	return rules, nil
}
