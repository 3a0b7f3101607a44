package access_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

// BenchmarkGuard reads from the cache with no network in between, so the guard is much of what is measured.
func BenchmarkGuard(b *testing.B) {
	s := apitest.New(b, registry.Config{})
	s.Create(core+"/serviceaccounts", `{"metadata":{"name":"ci"}}`)
	s.Create(rbac+"/namespaces/default/rolebindings", binding("system:serviceaccount:default:ci", "ClusterRole", "edit"))
	for who, token := range map[string]string{"admin": s.Config.BearerToken, "account": issue(b, s, authenticationv1.TokenRequestSpec{})} {
		b.Run(who, func(b *testing.B) {
			request := httptest.NewRequest(http.MethodGet, core+"/serviceaccounts/ci?resourceVersion=0", nil)
			request.Header.Set("Authorization", "Bearer "+token)
			b.ReportAllocs()
			for b.Loop() {
				answer := httptest.NewRecorder()
				if s.Handler().ServeHTTP(answer, request); answer.Code != http.StatusOK {
					b.Fatal(answer.Body)
				}
			}
		})
	}
}
