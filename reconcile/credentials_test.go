package reconcile_test

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/keyutil"

	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

// whoAmI returns the name that the server knows a client by, or 401.
func whoAmI(ctx context.Context, config *rest.Config) string {
	review, err := kubernetes.NewForConfigOrDie(config).AuthenticationV1().SelfSubjectReviews().
		Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
	if apierrors.IsUnauthorized(err) {
		return "401"
	} else if err != nil {
		return err.Error()
	}
	return review.Status.UserInfo.Username
}

func decodedField(c *clustertest.Cluster, what, template string) []byte {
	c.AwaitSettled()
	data, err := base64.StdEncoding.DecodeString(c.Get(what, template))
	c.Must(err)
	return data
}

func TestATokenSecretLogsInUntilItsAccountGoes(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Nodes: sim.None, Controllers: []string{"serviceaccount-token"}})
	const secret = `{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token,
		metadata: {name: ci, annotations: {kubernetes.io/service-account.name: ci}}}`
	c.Create(clustertest.Object("v1", "ServiceAccount", "ci", ""), secret)
	config := rest.AnonymousClientConfig(c.RESTConfig())
	config.BearerToken, config.CAData = string(decodedField(c, "secrets/ci", "{.data.token}")), decodedField(c, "secrets/ci", `{.data.ca\.crt}`)
	if got := whoAmI(t.Context(), config); got != "system:serviceaccount:default:ci" {
		t.Errorf("the token is that of %s", got)
	}
	c.Delete("secrets/ci")
	c.Create(secret)
	c.AwaitSettled()
	if got := whoAmI(t.Context(), config); got != "401" {
		t.Errorf("the token of an earlier Secret is that of %s", got)
	}
	c.Delete("serviceaccounts/ci")
	c.Expect("secrets/ci", "{.type}", clustertest.Gone)
}

func TestAnApprovedRequestGetsACertificateThatLogsIn(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Nodes: sim.None, Controllers: []string{"certificate-signer"}})
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	c.Must(err)
	der, err := x509.CreateCertificateRequest(rand.Reader, &x509.CertificateRequest{Subject: pkix.Name{CommonName: "ada"}}, key)
	c.Must(err)
	asked := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: der}))
	for _, r := range []struct{ name, signer, usages, verdict, want string }{
		{"client", "kubernetes.io/kube-apiserver-client", "client auth", "Approved", "Approved"},
		{"denied", "kubernetes.io/kube-apiserver-client", "client auth", "Denied", "Denied"},
		{"foreign", "example.com/other", "client auth", "Approved", "Approved"},
		{"too-much", "kubernetes.io/kube-apiserver-client", "client auth, cert sign", "Approved", "Approved Failed"},
		{"no-node", "kubernetes.io/kube-apiserver-client-kubelet", "client auth, digital signature", "Approved", "Approved Failed"},
	} {
		what := "certificatesigningrequests/" + r.name
		c.Create(clustertest.Object("certificates.k8s.io/v1", "CertificateSigningRequest", r.name,
			fmt.Sprintf("spec: {request: %s, signerName: %s, usages: [%s]}", asked, r.signer, r.usages)))
		c.Expect(what, "{.status.certificate}", "")
		c.Patch(what+"/approval", "status: {conditions: [{type: "+r.verdict+", status: 'True'}]}")
		c.Expect(what, "{.status.conditions[*].type}", r.want)
		if r.name != "client" {
			c.Expect(what, "{.status.certificate}", "")
		}
	}
	config := rest.AnonymousClientConfig(c.RESTConfig())
	config.KeyData, err = keyutil.MarshalPrivateKeyToPEM(key)
	c.Must(err)
	config.CertData = decodedField(c, "certificatesigningrequests/client", "{.status.certificate}")
	if got := whoAmI(t.Context(), config); got != "ada" {
		t.Errorf("the certificate is that of %s", got)
	}
}

func TestAPolicyIsWarnedOfAFieldThatItsKindLacks(t *testing.T) {
	t.Parallel()
	c := clustertest.New(t, sim.Config{Nodes: sim.None, Controllers: []string{"policy-status"}})
	c.Create(clustertest.Object("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", "p", `spec: {
		validations: [{expression: object.spec.replicas > 1}, {expression: object.spec.replica > 1}],
		matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]}}`))
	c.Await("validatingadmissionpolicies/p", "{.status.observedGeneration} {.status.typeChecking.expressionWarnings[*].fieldRef}", "1 spec.validations[1].expression")
}
