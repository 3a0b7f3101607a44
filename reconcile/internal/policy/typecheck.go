package policy

import (
	"context"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/cel/openapi/resolver"
	"k8s.io/client-go/restmapper"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/objects"
)

// TypeChecking holds each ValidatingAdmissionPolicy's expressions against the schemas of the kinds that it matches.
// A misspelt field is only a warning in the status, since the kind may be a CRD that has yet to gain it.
func TypeChecking(c *loop.Controller) loop.Reconciler {
	policies := loop.Watch(c, loop.Self[*registrationv1.ValidatingAdmissionPolicy])
	return func(ctx context.Context, key loop.Key) error {
		policy, found := policies.Get(key)
		if !found || policy.Status.ObservedGeneration >= policy.Generation {
			return nil
		}
		resources, err := restmapper.GetAPIGroupResources(c.Client().Discovery())
		if err != nil {
			return err
		}
		checker := validating.TypeChecker{
			RestMapper: restmapper.NewDiscoveryRESTMapper(resources), SchemaResolver: &resolver.ClientDiscoveryResolver{Discovery: c.Client().Discovery()},
		}
		policy = policy.DeepCopy()
		policy.Status.ObservedGeneration = policy.Generation
		policy.Status.TypeChecking = &registrationv1.TypeChecking{ExpressionWarnings: checker.Check(policy)}
		return objects.UpdateStatus(ctx, policies, c.Client().AdmissionregistrationV1().ValidatingAdmissionPolicies().UpdateStatus, policy)
	}
}
