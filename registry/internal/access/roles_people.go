package access

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

const aggregateTo = "rbac.authorization.k8s.io/aggregate-to-"

// rolesForPeople returns what everybody may do, and the four roles that are meant to be handed out.
func rolesForPeople() []kinds.Object {
	everybody := subjects(rbacv1.GroupKind, user.AllAuthenticated, user.AllUnauthenticated)
	known := subjects(rbacv1.GroupKind, user.AllAuthenticated)

	// A controller keeps view, edit and admin equal to the roles that are labelled for them. They start
	// out as it would leave them, so that they hold when no controller runs.
	view := aggregated("view", viewRules())
	edit := aggregated("edit", editRules(), viewRules())
	admin := aggregated("admin", editRules(), viewRules(), adminRules())
	return slices.Concat(
		given("cluster-admin", subjects(rbacv1.GroupKind, user.SystemPrivilegedGroup), everything()...),
		given("system:public-info-viewer", everybody, mayGet("/healthz /livez /readyz /version /version/")),
		given("system:discovery", known,
			mayGet("/api /api/* /apis /apis/* /healthz /livez /openapi /openapi/* /readyz /version /version/")),
		given("system:basic-user", known,
			may("create", "authorization.k8s.io", "selfsubjectaccessreviews selfsubjectrulesreviews"),
			may("create", "authentication.k8s.io", "selfsubjectreviews")),
		[]kinds.Object{
			partOf("view", clusterRole("system:aggregate-to-view", viewRules()...)),
			partOf("edit", clusterRole("system:aggregate-to-edit", editRules()...)),
			partOf("admin", clusterRole("system:aggregate-to-admin", adminRules()...)),
			partOf("edit", view), partOf("admin", edit), admin,
		})
}

func aggregated(name string, parts ...[]rbacv1.PolicyRule) *rbacv1.ClusterRole {
	role := clusterRole(name, slices.Concat(parts...)...)
	role.AggregationRule = &rbacv1.AggregationRule{
		ClusterRoleSelectors: []metav1.LabelSelector{{MatchLabels: map[string]string{aggregateTo + name: "true"}}},
	}
	return role
}

func partOf(whole string, role *rbacv1.ClusterRole) *rbacv1.ClusterRole {
	role.Labels[aggregateTo+whole] = "true"
	return role
}

// viewRules leave out Secrets, since reading one may be as good as being its owner.
func viewRules() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		may(read, "core", "configmaps endpoints persistentvolumeclaims persistentvolumeclaims/status pods "+
			"replicationcontrollers replicationcontrollers/scale serviceaccounts services services/status"),
		may(read, "core", "bindings events limitranges namespaces/status pods/log pods/status "+
			"replicationcontrollers/status resourcequotas resourcequotas/status"),
		may(read, "core", "namespaces"),
		may(read, "discovery.k8s.io", "endpointslices"),
		may(read, "apps", "controllerrevisions daemonsets daemonsets/status deployments deployments/scale deployments/status "+
			"replicasets replicasets/scale replicasets/status statefulsets statefulsets/scale statefulsets/status"),
		may(read, "autoscaling", "horizontalpodautoscalers horizontalpodautoscalers/status"),
		may(read, "batch", "cronjobs cronjobs/status jobs jobs/status"),
		may(read, "policy", "poddisruptionbudgets poddisruptionbudgets/status"),
		may(read, "networking.k8s.io", "ingresses ingresses/status networkpolicies"),
		may(read, "resource.k8s.io", "resourceclaims resourceclaims/status resourceclaimtemplates"),
	}
}

func editRules() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		may(read, "core", "pods/attach pods/exec pods/portforward pods/proxy secrets services/proxy"),
		may("impersonate", "core", "serviceaccounts"),
		may(write, "core", "pods pods/attach pods/exec pods/portforward pods/proxy"),
		may("create", "core", "pods/eviction"),
		may(write, "core", "configmaps events persistentvolumeclaims replicationcontrollers replicationcontrollers/scale "+
			"secrets serviceaccounts services services/proxy"),
		may("create", "core", "serviceaccounts/token"),
		may(write, "apps", "daemonsets deployments deployments/rollback deployments/scale replicasets replicasets/scale "+
			"statefulsets statefulsets/scale"),
		may(write, "autoscaling", "horizontalpodautoscalers"),
		may(write, "batch", "cronjobs jobs"),
		may(write, "policy", "poddisruptionbudgets"),
		may(write, "networking.k8s.io", "ingresses networkpolicies"),
		may(read+" "+write, "coordination.k8s.io", "leases"),
		may(write, "resource.k8s.io", "resourceclaims resourceclaimtemplates"),
	}
}

func adminRules() []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{
		may("create", "authorization.k8s.io", "localsubjectaccessreviews"),
		may(read+" "+write, rbacv1.GroupName, "rolebindings roles"),
	}
}
