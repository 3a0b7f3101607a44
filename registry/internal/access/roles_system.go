package access

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// rolesForComponents returns the roles of the programs that make up a cluster.
func rolesForComponents() []kinds.Object {
	manager, scheduler := subjects(rbacv1.UserKind, user.KubeControllerManager), subjects(rbacv1.UserKind, user.KubeScheduler)
	leases := may(read+" create update", "coordination.k8s.io", "leases")
	return slices.Concat(
		// The manager fills the caches that all controllers share. It is each controller's own account that writes.
		given(user.KubeControllerManager, manager, may("list watch", "*", "*"), recordEvents()),
		given(user.KubeScheduler, scheduler,
			may(read, "core", "namespaces nodes persistentvolumeclaims persistentvolumes pods"),
			may(read, "storage.k8s.io", "storageclasses"),
			may(read, "policy", "poddisruptionbudgets"),
			may("create", "core", "bindings pods/binding"),
			may("delete", "core", "pods"),
			may("patch update", "core", "persistentvolumeclaims persistentvolumes pods/status"),
			recordEvents()),
		givenInSystem("system::leader-locking-kube-controller-manager", manager, leases),
		givenInSystem("system::leader-locking-kube-scheduler", scheduler, leases),
		// It is given to nobody, since it would let any node act for every other.
		given("system:node", nil,
			may(read, "core", "configmaps nodes pods secrets services"),
			may("create patch update", "core", "events nodes"),
			may("patch update", "core", "nodes/status pods/status"),
			may("create delete", "core", "pods"),
			may("create", "core", "pods/eviction serviceaccounts/token"),
			may("get", "core", "endpoints persistentvolumeclaims persistentvolumes serviceaccounts"),
			may("create delete get patch update", "coordination.k8s.io", "leases")),
		given("system:monitoring", subjects(rbacv1.GroupKind, user.MonitoringGroup),
			mayGet("/healthz /healthz/* /livez /livez/* /metrics /metrics/slis /readyz /readyz/*")),
	)
}

// rolesForControllers is also a summary of what each controller does.
func rolesForControllers() []kinds.Object {
	const manage = read + " create delete patch update"
	pods, revisions := may(manage, "core", "pods"), may(manage, "apps", "controllerrevisions")
	return slices.Concat(
		controller("deployment-controller", runs("apps", "deployments"), may(manage, "apps", "replicasets"), may(read, "core", "pods")),
		controller("replicaset-controller", runs("apps", "replicasets"), pods),
		controller("replication-controller", runs("core", "replicationcontrollers"), pods),
		controller("statefulset-controller", runs("apps", "statefulsets"), pods, revisions, may(manage, "core", "persistentvolumeclaims"),
			may("update", "core", "pods/finalizers")),
		controller("daemon-set-controller", runs("apps", "daemonsets"), pods, revisions, may(read, "core", "nodes")),
		controller("job-controller", runs("batch", "jobs"), pods),
		controller("cronjob-controller", runs("batch", "cronjobs"), may(manage, "batch", "jobs")),
		controller("horizontal-pod-autoscaler", runs("autoscaling", "horizontalpodautoscalers"), may("get update", "*", "*/scale"),
			may("list", "core metrics.k8s.io", "pods")),
		controller("ttl-after-finished-controller", may(read+" delete", "batch", "jobs")),

		controller("generic-garbage-collector", may(read+" delete patch update", "*", "*")),
		controller("namespace-controller", may(read+" delete deletecollection", "*", "*"),
			may("update", "core", "namespaces/finalize namespaces/status")),
		controller("service-account-controller", may("create", "core", "serviceaccounts")),
		controller("token-controller", may("get", "core", "serviceaccounts"), may("delete update", "core", "secrets")),
		controller("certificate-controller", may("update", "certificates.k8s.io", "certificatesigningrequests/status"),
			only(may("sign", "certificates.k8s.io", "signers"), "kubernetes.io/*")),
		controller("validatingadmissionpolicy-status-controller", may("update", "admissionregistration.k8s.io", "validatingadmissionpolicies/status")),
		controller("root-ca-cert-publisher", may("create update", "core", "configmaps")),
		controller("event-expiry-controller", may("list delete", "core", "events")),
		controller("resourcequota-controller", may(read, "*", "*"), may("update", "core", "resourcequotas/status")),
		controller("clusterrole-aggregation-controller", may(read+" escalate patch update", rbacv1.GroupName, "clusterroles")),

		controller("node-controller", may(read+" delete patch update", "core", "nodes"), may(read+" delete", "core", "pods"),
			may("patch update", "core", "nodes/status pods/status"), may("get", "coordination.k8s.io", "leases")),
		controller("pod-garbage-collector", may(read+" delete", "core", "pods"), may(read, "core", "nodes"),
			may("patch update", "core", "pods/status")),
		controller("disruption-controller", runs("policy", "poddisruptionbudgets"), may("get", "*", "*/scale"),
			may(read, "apps", "deployments replicasets statefulsets"), may(read, "core", "replicationcontrollers")),
		controller("endpoint-controller", may(read, "core", "pods services"), may(manage, "core", "endpoints")),
		controller("endpointslice-controller", may(read, "core", "nodes pods services"), may(manage, "discovery.k8s.io", "endpointslices"),
			may("update", "core", "services/finalizers")),
		controller("endpointslicemirroring-controller", may(read, "core", "endpoints services"), may(manage, "discovery.k8s.io", "endpointslices"),
			may("update", "core", "endpoints/finalizers")),

		controller("persistent-volume-binder", runs("core", "persistentvolumeclaims"), runs("core", "persistentvolumes"),
			may("create delete", "core", "persistentvolumes"), may(read, "core", "pods"),
			may(read+" create", "storage.k8s.io", "storageclasses")),
		controller("ephemeral-volume-controller", may(read, "core", "pods"), may(read+" create", "core", "persistentvolumeclaims"),
			may("update", "core", "pods/finalizers")),
		controller("pvc-protection-controller", may(read+" patch update", "core", "persistentvolumeclaims"), may(read, "core", "pods")),
		controller("volumeattributesclass-protection-controller", may(read+" update", "storage.k8s.io", "volumeattributesclasses"),
			may(read, "core", "persistentvolumeclaims persistentvolumes")),
		controller("pv-protection-controller", may(read+" patch update", "core", "persistentvolumes")),
	)
}

// controller gives the rules to the service account of that name in kube-system.
func controller(name string, rules ...rbacv1.PolicyRule) []kinds.Object {
	return given("system:controller:"+name, subjects(rbacv1.ServiceAccountKind, name), append(rules, recordEvents())...)
}

// runs is what a controller needs on the objects that it is responsible for.
func runs(group, resource string) rbacv1.PolicyRule {
	return may(read+" patch update", group, resource+" "+resource+"/finalizers "+resource+"/status")
}

func recordEvents() rbacv1.PolicyRule {
	return may("create patch update", "core events.k8s.io", "events")
}
