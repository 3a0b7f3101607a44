package access

import (
	"slices"

	certificatesv1 "k8s.io/api/certificates/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

// rolesForAddOns returns the roles that charts bind their own accounts to, and do not make themselves.
func rolesForAddOns() []kinds.Object {
	const certificates, requests = certificatesv1.GroupName, "certificatesigningrequests"
	approver := func(signer string) kinds.Object {
		return clusterRole("system:certificates.k8s.io:"+signer+"-approver", only(may("approve", certificates, "signers"), "kubernetes.io/"+signer))
	}
	reader := givenInSystem("extension-apiserver-authentication-reader", subjects(rbacv1.UserKind, user.KubeControllerManager, user.KubeScheduler),
		only(may(read, "core", "configmaps"), "extension-apiserver-authentication"))
	reader[1].SetName("system::" + reader[1].GetName())
	return slices.Concat(reader,
		given("system:service-account-issuer-discovery", subjects(rbacv1.GroupKind, serviceaccount.AllServiceAccountsGroup),
			mayGet(IssuerPath+" "+IssuerPath+"/ "+KeysPath+" "+KeysPath+"/")),
		[]kinds.Object{
			clusterRole("system:auth-delegator",
				may("create", "authentication.k8s.io", "tokenreviews"),
				may("create", "authorization.k8s.io", "subjectaccessreviews")),
			clusterRole("system:kubelet-api-admin",
				may(read+" proxy", "core", "nodes"),
				may("*", "core", "nodes/configz nodes/healthz nodes/log nodes/metrics nodes/pods nodes/proxy nodes/stats")),
			clusterRole("system:node-bootstrapper", may(read+" create", certificates, requests)),
			clusterRole("system:node-problem-detector", may("get", "core", "nodes"), may("patch", "core", "nodes/status"), recordEvents()),
			clusterRole("system:node-proxier",
				may("list watch", "core", "endpoints services"), may(read, "core", "nodes"), recordEvents(),
				may("list watch", "networking.k8s.io", "servicecidrs"), may("list watch", "discovery.k8s.io", "endpointslices")),
			clusterRole("system:persistent-volume-provisioner",
				may(read+" create delete", "core", "persistentvolumes"), may(read+" update", "core", "persistentvolumeclaims"),
				may(read, "storage.k8s.io", "storageclasses"), may("watch", "core", "events"), recordEvents()),
			clusterRole("system:volume-scheduler",
				may(read+" patch update", "core", "persistentvolumeclaims persistentvolumes"), may(read, "storage.k8s.io", "storageclasses")),
			approver("kube-apiserver-client"), approver("kube-apiserver-client-kubelet"), approver("kubelet-serving"),
		})
}

// only narrows a rule to objects of these names.
func only(rule rbacv1.PolicyRule, names ...string) rbacv1.PolicyRule {
	rule.ResourceNames = names
	return rule
}
