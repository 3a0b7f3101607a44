package access_test

import (
	"encoding/json"
	"testing"

	"github.com/go-jose/go-jose/v4"
	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

func TestATokenCanBeCheckedWithThePublishedKey(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{ServiceAccountIssuer: "https://issuer.example.com"})
	const accounts = "/api/v1/namespaces/default/serviceaccounts"
	s.Create(accounts, "metadata: {name: a}")
	s.Expect("POST "+accounts+"/a/token", "metadata: {uid: another}", 409)
	s.Expect("GET /.well-known/openid-configuration", "", 200, `"issuer":"https://issuer.example.com"`, s.Config.Host+"/openid/v1/jwks", "ES256")

	var request authenticationv1.TokenRequest
	if err := json.Unmarshal([]byte(s.Expect("POST "+accounts+"/a/token", "spec: {}", 201).Body), &request); err != nil {
		t.Fatal(err)
	}
	s.Expect("GET "+accounts+"/a", "", 200, `"uid":"`+string(request.UID)+`"`)
	var keys jose.JSONWebKeySet
	published := s.Do("GET", "/openid/v1/jwks", "", "Authorization", "Bearer "+request.Status.Token)
	if err := json.Unmarshal([]byte(published.Body), &keys); err != nil || len(keys.Keys) != 1 || !keys.Keys[0].IsPublic() {
		t.Fatalf("the keys are %s, %v", published.Body, err)
	}
	token, err := jose.ParseSigned(request.Status.Token, []jose.SignatureAlgorithm{jose.ES256})
	if err == nil {
		_, err = token.Verify(keys)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestDefaultRolesRegainTheirRulesAtAStart(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	const roles = "/apis/rbac.authorization.k8s.io/v1/clusterroles/"
	s.Expect("MERGE "+roles+"system:kube-scheduler", "rules: [{verbs: [get], nonResourceURLs: [/own]}]", 200)
	s.Expect("MERGE "+roles+"system:discovery", `{metadata: {annotations: {rbac.authorization.kubernetes.io/autoupdate: "false"}}, rules: []}`, 200)
	s = apitest.New(t, registry.Config{Etcd: s.Etcd})
	s.Expect("GET "+roles+"system:kube-scheduler", "", 200, "/own", "pods/binding")
	s.Expect("GET "+roles+"system:discovery", "", 200, "!/openapi")
}
