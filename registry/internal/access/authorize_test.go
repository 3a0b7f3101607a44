package access_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/access"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
)

func as(user string) []string { return []string{"Impersonate-User", user} }

// grant gives a user some rules everywhere.
func grant(s *apitest.Server, user, rules string) {
	s.Create(rbac+"/clusterroles", fmt.Sprintf(`{"metadata":{"name":%q},"rules":[%s]}`, user, rules))
	s.Create(rbac+"/clusterrolebindings", binding(user, "ClusterRole", user))
}

func binding(user, kind, role string) string {
	return fmt.Sprintf(`{"metadata":{"generateName":"b-"},"roleRef":{"kind":%q,"name":%q},"subjects":[{"kind":"User","name":%q}]}`, kind, role, user)
}

func TestRules(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	grant(s, "ada", `{"verbs":["get"],"apiGroups":[""],"resources":["pods","nodes/status"]},
		{"verbs":["get","list"],"apiGroups":[""],"resources":["secrets"],"resourceNames":["a"]},
		{"verbs":["*"],"apiGroups":["*"],"resources":["*/scale"]},
		{"verbs":["get"],"nonResourceURLs":["/logs/*"]}`)
	for _, role := range []string{"view", "edit", "admin", "cluster-admin"} {
		s.Create(rbac+"/namespaces/default/rolebindings", binding(role, "ClusterRole", role))
	}
	for request, allowed := range map[string]bool{
		"ada GET " + core + "/pods/a":                                             true,
		"ada GET " + core + "/pods":                                               false,
		"ada DELETE " + core + "/pods/a":                                          false,
		"ada GET " + core + "/pods/a/status":                                      false,
		"ada GET /apis/example.com/v1/namespaces/default/pods/a":                  false,
		"ada GET /api/v1/nodes/a/status":                                          true,
		"ada GET /api/v1/nodes/a":                                                 false,
		"ada GET " + core + "/secrets/a":                                          true,
		"ada GET " + core + "/secrets/b":                                          false,
		"ada GET " + core + "/secrets":                                            false,
		"ada GET " + core + "/secrets?fieldSelector=metadata.name%3Da":            true,
		"ada PUT /apis/apps/v1/namespaces/x/deployments/a/scale":                  true,
		"ada PUT /apis/apps/v1/namespaces/x/deployments/a":                        false,
		"ada GET /logs/today":                                                     true,
		"ada GET /logs":                                                           false,
		"view GET " + core + "/pods":                                              true,
		"view GET " + core + "/secrets":                                           false,
		"view GET /api/v1/pods":                                                   false,
		"view GET /api/v1/namespaces/kube-system/pods":                            false,
		"edit GET " + core + "/pods":                                              true,
		"edit POST " + core + "/secrets":                                          true,
		"edit GET " + rbac + "/namespaces/default/roles":                          false,
		"admin GET " + rbac + "/namespaces/default/roles":                         true,
		"admin POST " + core + "/secrets":                                         true,
		"admin POST " + core + "/resourcequotas":                                  false,
		"cluster-admin POST " + core + "/resourcequotas":                          true,
		"cluster-admin GET /api/v1/nodes":                                         false,
		"cluster-admin GET /metrics":                                              false,
		"system:kube-controller-manager GET /api/v1/secrets":                      true,
		"system:kube-controller-manager DELETE " + core + "/pods/a":               false,
		"system:serviceaccount:kube-system:job-controller POST " + core + "/pods": true,
		"system:serviceaccount:default:job-controller POST " + core + "/pods":     false,
	} {
		words := strings.Fields(request)
		if got := s.Do(words[1], words[2], "", as(words[0])...); (got.Code != http.StatusForbidden) != allowed {
			t.Errorf("%s: got %d, want allowed: %v", request, got.Code, allowed)
		}
	}
}

func TestABindingHoldsAtOnceAndARefusalNamesAMissingRole(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	s.Create(rbac+"/clusterrolebindings", binding("ada", "ClusterRole", "reader"))
	s.Create(rbac+"/clusterroles", `{"metadata":{"name":"reader"},"rules":[{"verbs":["list"],"apiGroups":[""],"resources":["pods"]}]}`)
	if got := s.Do("GET", core+"/pods", "", as("ada")...); got.Code != http.StatusOK {
		t.Errorf("with the role: %s", got.Body)
	}
	s.Do("DELETE", rbac+"/clusterroles/reader", "")
	const want = `pods is forbidden: User "ada" cannot list resource "pods" in API group "" in the namespace "default": ` +
		`RBAC: clusterrole.rbac.authorization.k8s.io "reader" not found`
	if got := message(s.Do("GET", core+"/pods", "", as("ada")...)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func message(r apitest.Response) string {
	var status metav1.Status
	_ = json.Unmarshal([]byte(r.Body), &status) // Anything else has no message.
	return status.Message
}

func TestEscalation(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	const writeRoles = `{"verbs":["create","patch"],"apiGroups":["rbac.authorization.k8s.io"],"resources":["*"]}`
	grant(s, "ada", writeRoles+`,{"verbs":["get"],"apiGroups":[""],"resources":["pods"]}`)
	grant(s, "trusted", writeRoles+`,{"verbs":["escalate"],"apiGroups":["*"],"resources":["roles"]},
		{"verbs":["bind"],"apiGroups":["*"],"resources":["clusterroles"],"resourceNames":["edit"]}`)
	s.Create(rbac+"/namespaces/default/rolebindings", binding("ada", "ClusterRole", "view"))
	role := func(resources string) string {
		return `{"metadata":{"generateName":"r-"},"rules":[{"verbs":["get"],"apiGroups":[""],"resources":[` + resources + `]}]}`
	}
	many := strings.Repeat(`"a",`, 1000) + `"a"`
	const here, notHeld = "/namespaces/default", "not currently held"
	for _, c := range []struct{ who, method, path, body, refusal string }{
		{"ada", "POST", "/clusterroles", role(`"pods"`), ""},
		{"ada", "POST", here + "/roles", role(`"services"`), ""},
		{"ada", "POST", "/clusterroles", role(`"services"`), notHeld},
		{"ada", "POST", here + "/roles", role(`"pods","secrets"`), notHeld + ":\n" + `{APIGroups:[""], Resources:["secrets"], Verbs:["get"]}`},
		{"ada", "POST", here + "/roles", role(`"*"`), notHeld},
		{"ada", "POST", here + "/roles", role(many + `],"resourceNames":[` + many), "too many to check"},
		{"ada", "POST", here + "/rolebindings", binding("bob", "ClusterRole", "view"), ""},
		{"ada", "POST", "/clusterrolebindings", binding("bob", "ClusterRole", "view"), notHeld},
		{"ada", "POST", here + "/rolebindings", binding("ada", "Role", "later"), `"later" not found`},
		{"ada", "POST", "/clusterroles", `{"metadata":{"name":"all"},"aggregationRule":{"clusterRoleSelectors":[{}]}}`, "cluster-admin privileges"},
		{"ada", "PATCH", "/clusterroles/ada", role(`"secrets"`), notHeld},
		{"ada", "PATCH", "/clusterrolebindings/cluster-admin", `{"subjects":[{"kind":"User","name":"ada"}]}`, notHeld},
		{"ada", "PATCH", "/clusterroles/trusted", `{"metadata":{"labels":{"a":"b"}}}`, notHeld},
		{"ada", "PATCH", "/clusterroles/trusted", `{"metadata":{"finalizers":["example.com/a"]}}`, ""},
		{"trusted", "POST", here + "/roles", role(`"secrets"`), ""},
		{"trusted", "POST", "/clusterroles", role(`"secrets"`), notHeld},
		{"trusted", "POST", here + "/rolebindings", binding("bob", "ClusterRole", "edit"), ""},
		{"trusted", "POST", here + "/rolebindings", binding("bob", "ClusterRole", "admin"), notHeld},
	} {
		mediaType := map[string]string{"POST": "application/json", "PATCH": "application/merge-patch+json"}[c.method]
		got := s.Do(c.method, rbac+c.path, c.body, append(as(c.who), "Content-Type", mediaType)...)
		if (got.Code < 300) != (c.refusal == "") || !strings.Contains(message(got), c.refusal) {
			t.Errorf("%s, %s %s %.200s: got %d %.300s, want the refusal %q", c.who, c.method, c.path, c.body, got.Code, message(got), c.refusal)
		}
	}
}

func TestAccessReviews(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	s.Create(rbac+"/namespaces/default/rolebindings", `{"metadata":{"name":"b"},"roleRef":{"kind":"ClusterRole","name":"view"},
		"subjects":[{"kind":"Group","name":"team"},{"kind":"ServiceAccount","name":"ci"}]}`)
	const pods = `"resourceAttributes":{"namespace":"default","verb":"get","resource":"pods"}`
	const local, account = "namespaces/default/localsubjectaccessreviews", "system:serviceaccount:default:ci"
	for _, c := range []struct{ who, path, spec, want string }{
		{account, "selfsubjectaccessreviews", pods, `allowed by RoleBinding \"b/default\" of ClusterRole \"view\" to ServiceAccount \"ci/default\"`},
		{"ada", "selfsubjectaccessreviews", pods, `"allowed":false`},
		{"ada", "selfsubjectaccessreviews", `"nonResourceAttributes":{"verb":"get","path":"/apis/apps"}`, `"allowed":true`},
		{"ada", "selfsubjectaccessreviews", "", "exactly one of"},
		{account, "selfsubjectrulesreviews", `"namespace":"default"`, `"poddisruptionbudgets"`},
		{"ada", "selfsubjectrulesreviews", "", "no namespace"},
		{"ada", "subjectaccessreviews", `"user":"bob",` + pods, "Forbidden"},
		{"", "subjectaccessreviews", `"groups":["team"],` + pods, `"allowed":true`},
		{"", "subjectaccessreviews", `"user":"team",` + pods, `"allowed":false`},
		{"", "subjectaccessreviews", pods, "at least one of user or group"},
		{"", local, `"groups":["team"],` + pods, `"allowed":true`},
		{"", local, `"user":"a","resourceAttributes":{"namespace":"other"}`, "must match metadata.namespace"},
	} {
		if got := s.Do("POST", "/apis/authorization.k8s.io/v1/"+c.path, `{"spec":{`+c.spec+`}}`, as(c.who)...); !strings.Contains(got.Body, c.want) {
			t.Errorf("%s, %s {%s}: got %s, want %s", c.who, c.path, c.spec, got.Body, c.want)
		}
	}
}

// They go straight into etcd, so nothing else would notice a mistake in one.
func TestBootstrapObjectsAreValid(t *testing.T) {
	for _, obj := range access.Bootstrap() {
		if problems := kinds.Of(obj).Validate(t.Context(), obj, nil); len(problems) > 0 {
			t.Errorf("%s: %v", obj.GetName(), problems)
		}
	}
}
