package access

import (
	"context"
	"errors"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/component-helpers/auth/rbac/validation"

	"github.com/minikubeapi/minikube-api/registry/internal/decoded"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// UpgradeRoles gives the default ClusterRoles that are already stored any rules that they lack, since the
// controllers of this release may need more than those of the last. It takes no rule away, and leaves alone a
// role whose autoupdate annotation is false.
func (g *Guard) UpgradeRoles(ctx context.Context) error {
	stored := decoded.NewSet[*rbacv1.ClusterRole](g.store)
	if _, found := stored.Get("", "cluster-admin"); !found {
		return nil // The cluster is new.
	}
	for _, obj := range Bootstrap() {
		wanted, isRole := obj.(*rbacv1.ClusterRole)
		role, found := stored.Get("", obj.GetName())
		if !isRole || !found || role.Annotations[rbacv1.AutoUpdateAnnotationKey] == "false" {
			continue
		}
		role, had := role.DeepCopy(), len(role.Rules)
		for _, rule := range wanted.Rules {
			if covered, _ := validation.Covers(role.Rules, []rbacv1.PolicyRule{rule}); !covered {
				role.Rules = append(role.Rules, rule)
			}
		}
		if len(role.Rules) == had {
			continue
		}
		// A conflict is another server that is starting too.
		if err := g.rewrite(ctx, kinds.Of(role), role); err != nil && !errors.As(err, new(*store.Conflict)) {
			return err
		}
	}
	return nil
}
