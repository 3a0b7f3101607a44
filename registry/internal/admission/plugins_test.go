package admission_test

import (
	"strings"
	"testing"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/admission"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

func TestAWrongChoiceOfPluginsIsRefused(t *testing.T) {
	for want, c := range map[string]struct{ enable, disable []string }{
		`no admission plugin is called "Quota"`: {disable: []string{"Quota"}},
		"NodeRestriction is not simulated":      {enable: []string{"NodeRestriction"}},
		"both enabled and disabled":             {enable: []string{"Priority"}, disable: []string{"Priority"}},
	} {
		if _, err := admission.Choose(c.enable, c.disable); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gave %v, want %q", c, err, want)
		}
	}
}

func TestChosenPlugins(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{
		EnableAdmissionPlugins: []string{
			"ServiceAccount", "AlwaysPullImages", "DenyServiceExternalIPs", "ExtendedResourceToleration",
			"LimitPodHardAntiAffinityTopology", "OwnerReferencesPermissionEnforcement",
		},
		DisableAdmissionPlugins: []string{"DefaultTolerationSeconds", "NodeRestriction"},
	})
	const try, accounts = "POST " + pods + "?dryRun=All", inDefault + "/serviceaccounts"
	pod := func(spec string) string {
		return `{metadata: {name: a}, spec: {containers: [{name: c, image: "i:1"}], ` + spec + `}}`
	}
	s.Expect(try, pod("serviceAccountName: absent"), 403, `error looking up service account default/absent`)
	s.Create(accounts, `{metadata: {name: default}, imagePullSecrets: [{name: registry}]}`)
	s.Create(accounts, `{metadata: {name: strict, annotations: {kubernetes.io/enforce-mountable-secrets: "true"}},
		automountServiceAccountToken: false, secrets: [{name: own}]}`)
	s.Expect(try, pod(""), 201, `"serviceAccountName":"default"`, `"serviceAccount":"default"`, `"expirationSeconds":3607`,
		`"readOnly":true,"mountPath":"/var/run/secrets/kubernetes.io/serviceaccount"`, `"imagePullSecrets":[{"name":"registry"}]`,
		`"imagePullPolicy":"Always"`, "!tolerations")
	s.Expect(try, pod("automountServiceAccountToken: false"), 201, "!kube-api-access")
	s.Expect(try, pod("serviceAccountName: strict, automountServiceAccountToken: true"), 201, "kube-api-access")
	s.Expect(try, pod("serviceAccountName: strict, volumes: [{name: v, secret: {secretName: own}}]"), 201, "!kube-api-access")
	s.Expect(try, pod("serviceAccountName: strict, volumes: [{name: v, secret: {secretName: other}}]"), 403, "does not reference that secret")

	s.Expect(try, pod("initContainers: [{name: i, image: i, resources: {limits: {example.com/gpu: 1}}}]"), 201,
		`"tolerations":[{"key":"example.com/gpu","operator":"Exists","effect":"NoSchedule"}]`)
	s.Expect(try, pod("affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}"), 403, "topology key zone")
	s.Expect("POST "+inDefault+"/services", `{metadata: {name: a}, spec: {ports: [{port: 80}], externalIPs: [192.0.2.1]}}`, 403, "external IPs")

	const rbac = "/apis/rbac.authorization.k8s.io/v1/namespaces/default"
	s.Create(rbac+"/roles", `{metadata: {name: r}, rules: [{apiGroups: [""], resources: [configmaps], verbs: [create, patch]},
		{apiGroups: [""], resources: [pods/finalizers], verbs: [update]}]}`)
	s.Create(rbac+"/rolebindings", `{metadata: {name: r}, roleRef: {kind: Role, name: r}, subjects: [{kind: User, name: ada}]}`)
	ownedBy := func(kind string) string {
		return `{"metadata":{"name":"a","ownerReferences":[{"apiVersion":"v1","kind":"` + kind + `","name":"o","uid":"` + kind + `","blockOwnerDeletion":true}]}}`
	}
	converse(t, s, []exchange{
		{"POST " + inDefault + "/configmaps ada", ownedBy("Secret"), 403, "can't set finalizers on"},
		{"POST " + inDefault + "/configmaps ada", ownedBy("Unknown"), 403, "cannot find RESTMapping"},
		{"POST " + inDefault + "/configmaps ada", ownedBy("Pod"), 201, ""},
		{"PATCH " + inDefault + "/configmaps/a ada", `{"data":{"a":"b"}}`, 200, ""},
		{"PATCH " + inDefault + "/configmaps/a ada", `{"metadata":{"ownerReferences":null}}`, 403, "you can't delete"},
	})
}

func TestPoliciesSeeTheOperationsOptionsAndTheURLsName(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	const group, maps = "/apis/admissionregistration.k8s.io/v1", inDefault + "/configmaps"
	policy := func(expression string) string {
		return `{metadata: {name: p}, spec: {validations: [{expression: "` + expression + `",
			messageExpression: "dyn(request.options).kind + ' for [' + (has(request.name) ? request.name : '') + ']'"}],
			matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: ["*"], resources: [configmaps]}]}}}`
	}
	s.Expect("POST "+group+"/validatingadmissionpolicies", policy("[2, 1].sort() == [1, 2]"), 422, "undeclared reference to 'sort'")
	s.Create(group+"/validatingadmissionpolicies", policy("false"))
	s.Create(group+"/validatingadmissionpolicybindings", `{metadata: {name: p}, spec: {policyName: p, validationActions: [Warn]}}`)
	s.Expect("APPLY "+maps+"/a?fieldManager=m", `{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}`, 201, "CreateOptions for [a]")
	s.Expect("MERGE "+maps+"/a", `{data: {a: b}}`, 200, "UpdateOptions for [a]")
	s.Expect("DELETE "+maps, "", 200, "DeleteOptions for []")
}

func TestAConnectionIsAdmitted(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	const group = "/apis/admissionregistration.k8s.io/v1"
	s.Create(pods, podWith("a", ""))
	s.Create(group+"/validatingadmissionpolicies", `{metadata: {name: p}, spec: {validations: [{expression: "false",
		messageExpression: "request.operation + ' ' + request.kind.kind + ' ' + object.command[1]"}],
		matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CONNECT], resources: [pods/*]}]}}}`)
	s.Create(group+"/validatingadmissionpolicybindings", `{metadata: {name: p}, spec: {policyName: p, validationActions: [Deny]}}`)
	s.Expect("POST "+pods+"/a/exec?command=ls&command=-l&stdout=true", "", 422, "CONNECT PodExecOptions -l")
	s.Expect("GET "+pods+"/a/log", "", 204)
}

func TestPodSecurityIsThatOfOurRelease(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	s.Expect("MERGE "+inDefault, `{metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}}`, 200)
	for name, code := range map[string]int{"tcp_rmem": 201, "tcp_notsent_lowat": 403} {
		s.Expect("POST "+pods+"?dryRun=All", podWith("a", "", `"securityContext":{"sysctls":[{"name":"net.ipv4.`+name+`","value":"1"}]}`), code)
	}
}
