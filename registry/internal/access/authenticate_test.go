package access_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/google/go-cmp/cmp"
	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/internal/serving"
	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

const (
	core = "/api/v1/namespaces/default"
	rbac = "/apis/rbac.authorization.k8s.io/v1"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// client has no credentials but those that change gives it.
func client(s *apitest.Server, change func(*rest.Config)) *kubernetes.Clientset {
	config := rest.AnonymousClientConfig(s.Config)
	change(config)
	return kubernetes.NewForConfigOrDie(config)
}

// whoami gives the user and groups, or the reason for the refusal.
func whoami(t *testing.T, s *apitest.Server, change func(*rest.Config)) string {
	t.Helper()
	review, err := client(s, change).AuthenticationV1().SelfSubjectReviews().Create(t.Context(), &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if err != nil {
		return string(apierrors.ReasonForError(err))
	}
	return review.Status.UserInfo.Username + " in " + strings.Join(review.Status.UserInfo.Groups, ",")
}

func bearer(token string) func(*rest.Config) { return func(c *rest.Config) { c.BearerToken = token } }

func issue(t testing.TB, s *apitest.Server, spec authenticationv1.TokenRequestSpec) string {
	t.Helper()
	return must(s.Client.CoreV1().ServiceAccounts("default").CreateToken(t.Context(), "ci", &authenticationv1.TokenRequest{Spec: spec}, metav1.CreateOptions{})).Status.Token
}

func TestCredentials(t *testing.T) {
	t.Parallel()
	trusted := serving.NewAuthority()
	s := apitest.New(t, registry.Config{ClientCAs: trusted.Pool, Tokens: map[string]user.Info{"sesame": &user.DefaultInfo{Name: "bob"}}})
	certificate := func(credentials serving.Credentials, token string) func(*rest.Config) {
		return func(c *rest.Config) {
			c.CertData, c.KeyData, c.BearerToken = credentials.Certificate, credentials.Key, token
		}
	}
	ada, forged := must(trusted.Client("ada", "team")), must(serving.NewAuthority().Client("ada", "team"))
	for name, c := range map[string]struct {
		credentials func(*rest.Config)
		want        string
	}{
		"certificate":                       {certificate(ada, ""), "ada in team,system:authenticated"},
		"certificate before token":          {certificate(ada, "sesame"), "ada in team,system:authenticated"},
		"another authority's certificate":   {certificate(forged, ""), "Unauthorized"},
		"a server's certificate":            {certificate(must(trusted.Server()), ""), "Unauthorized"},
		"certificate without a name":        {certificate(must(trusted.Client("", "system:masters")), ""), "Unauthorized"},
		"bad certificate with a good token": {certificate(forged, "sesame"), "bob in system:authenticated"},
		"token":                             {bearer("sesame"), "bob in system:authenticated"},
		"wrong token":                       {bearer("barley"), "Unauthorized"},
		"nothing":                           {bearer(""), "Forbidden"},
	} {
		for range 2 { // The second answer may come from memory.
			if got := whoami(t, s, c.credentials); got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestAnonymousCallersGetHealthAndVersionOnly(t *testing.T) {
	t.Parallel()
	for _, allowAll := range []bool{false, true} {
		s := apitest.New(t, registry.Config{AllowAll: allowAll})
		nobody := client(s, bearer("")).RESTClient()
		for path, want := range map[string]int{
			"/healthz": 200, "/livez": 200, "/readyz": 200, "/version": 200,
			"/": 403, "/api": 403, "/metrics": 403, "/openapi/v3": 403, core + "/secrets": 403,
		} {
			var got int
			if nobody.Get().AbsPath(path).Do(t.Context()).StatusCode(&got); got != want {
				t.Errorf("with AllowAll %v, %s: got %d, want %d", allowAll, path, got, want)
			}
		}
		if got := s.Do("GET", core+"/secrets", "", as("ada")...).Code; (got == http.StatusOK) != allowAll {
			t.Errorf("with AllowAll %v, a user without roles got %d", allowAll, got)
		}
	}
}

func TestImpersonation(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{Tokens: map[string]user.Info{"sesame": &user.DefaultInfo{Name: "bob"}}})
	grant(s, "bob", `{"verbs":["impersonate"],"apiGroups":[""],"resources":["users","groups","serviceaccounts"],"resourceNames":["ada","team","ci"]},
		{"verbs":["impersonate"],"apiGroups":["authentication.k8s.io"],"resources":["userextras/example.com/scope"],"resourceNames":["read"]}`)
	type config = rest.ImpersonationConfig
	for _, c := range []struct {
		as   config
		want string
	}{
		{config{UserName: "ada", Groups: []string{"team"}}, "ada in team,system:authenticated"},
		{config{UserName: "system:serviceaccount:x:ci"}, "system:serviceaccount:x:ci in system:serviceaccounts,system:serviceaccounts:x,system:authenticated"},
		{config{UserName: "ada", Extra: map[string][]string{"example.com/scope": {"read"}}}, "ada in system:authenticated"},
		{config{UserName: "ada", Extra: map[string][]string{"example.com/scope": {"read", "write"}}}, "Forbidden"},
		{config{UserName: "ada", Groups: []string{"team", "system:masters"}}, "Forbidden"},
		{config{UserName: "ada", UID: "7"}, "Forbidden"},
		{config{UserName: "eve"}, "Forbidden"},
		{config{Groups: []string{"team"}}, "BadRequest"},
	} {
		if got := whoami(t, s, func(r *rest.Config) { r.BearerToken, r.Impersonate = "sesame", c.as }); got != c.want {
			t.Errorf("as %+v: got %q, want %q", c.as, got, c.want)
		}
	}
}

const ci = "system:serviceaccount:default:ci in system:serviceaccounts,system:serviceaccounts:default,system:authenticated"

func TestTokensEndWithWhatTheyName(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	s.Create(core+"/serviceaccounts", `{"metadata":{"name":"ci"}}`)
	for _, c := range []struct{ kind, path, name, rest string }{
		{"Pod", core + "/pods", "a", `,"spec":{"serviceAccountName":"ci","containers":[{"name":"c","image":"i"}]}`},
		{"Secret", core + "/secrets", "a", ""},
		{"Node", "/api/v1/nodes", "a", ""},
		{"", core + "/serviceaccounts", "ci", ""},
	} {
		var spec authenticationv1.TokenRequestSpec
		body := `{"metadata":{"name":"` + c.name + `"}` + c.rest + `}`
		if c.kind != "" {
			s.Create(c.path, body)
			spec.BoundObjectRef = &authenticationv1.BoundObjectReference{APIVersion: "v1", Kind: c.kind, Name: c.name}
		}
		token := bearer(issue(t, s, spec))
		fresh := whoami(t, s, token)
		s.Do("DELETE", c.path+"/"+c.name, "")
		deleted := whoami(t, s, token)
		s.Create(c.path, body)
		if diff := cmp.Diff([]string{ci, "Unauthorized", "Unauthorized"}, []string{fresh, deleted, whoami(t, s, token)}); diff != "" {
			t.Errorf("%s, when fresh, deleted and made again: %s", c.path, diff)
		}
	}
}

func TestTokenAudiences(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	s.Create(core+"/serviceaccounts", `{"metadata":{"name":"ci"}}`)
	token := issue(t, s, authenticationv1.TokenRequestSpec{Audiences: []string{"vault", "bank"}})
	if got := whoami(t, s, bearer(token)); got != "Unauthorized" {
		t.Errorf("a token for others let in %s", got)
	}
	for _, c := range []struct {
		token       string
		asked, want []string
	}{
		{token, []string{"shop", "vault"}, []string{"vault"}},
		{token, []string{"shop"}, nil},
		{token, nil, nil},
		{s.Config.BearerToken, []string{"vault"}, nil},
	} {
		review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: c.token, Audiences: c.asked}}
		got := must(s.Client.AuthenticationV1().TokenReviews().Create(t.Context(), review, metav1.CreateOptions{})).Status
		if !cmp.Equal(got.Audiences, c.want) || got.Authenticated != (c.want != nil) {
			t.Errorf("for %q: got %+v, want the audiences %q", c.asked, got, c.want)
		}
	}
}

func TestTokenSignaturesAndExpiry(t *testing.T) {
	t.Parallel()
	for method, key := range map[jwt.SigningMethod]crypto.Signer{
		jwt.SigningMethodRS256: must(rsa.GenerateKey(rand.Reader, 2048)),
		jwt.SigningMethodES384: must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)),
	} {
		s := apitest.New(t, registry.Config{ServiceAccountKey: key})
		s.Create(core+"/serviceaccounts", `{"metadata":{"name":"ci"}}`)
		issued := issue(t, s, authenticationv1.TokenRequestSpec{})
		resign := func(method jwt.SigningMethod, key any, claim string, value any) string {
			claims := jwt.MapClaims{}
			if _, _, err := jwt.NewParser().ParseUnverified(issued, claims); err != nil {
				t.Fatal(err)
			}
			claims[claim] = value
			return must(jwt.NewWithClaims(method, claims).SignedString(key))
		}
		for name, c := range map[string]struct{ token, want string }{
			"as issued":      {issued, ci},
			"signed again":   {resign(method, key, "jti", "1"), ci},
			"expired":        {resign(method, key, "exp", time.Now().Add(-2*time.Minute).Unix()), "Unauthorized"},
			"without expiry": {resign(method, key, "exp", nil), "Unauthorized"},
			"another issuer": {resign(method, key, "iss", "elsewhere"), "Unauthorized"},
			"another key":    {resign(jwt.SigningMethodES256, serving.NewKey(), "jti", "1"), "Unauthorized"},
			"unsigned":       {resign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "jti", "1"), "Unauthorized"},
		} {
			if got := whoami(t, s, bearer(c.token)); got != c.want {
				t.Errorf("%s, %s: got %q, want %q", method.Alg(), name, got, c.want)
			}
		}
	}
}
