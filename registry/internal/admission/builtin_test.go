package admission_test

import (
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"strings"
	"testing"

	"github.com/minikubeapi/minikube-api/internal/serving"
	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

const (
	inDefault = "/api/v1/namespaces/default"
	pods      = inDefault + "/pods"
	claims    = inDefault + "/persistentvolumeclaims"
)

// An exchange is a request, as a method, a path and perhaps a user, with what the answer must be and hold.
type exchange struct {
	request, body string
	code          int
	holds         string
}

func converse(t *testing.T, s *apitest.Server, exchanges []exchange) {
	t.Helper()
	for _, e := range exchanges {
		words := append(strings.Fields(e.request), "")
		headers := []string{"Impersonate-User", words[2]}
		if words[0] == "PATCH" {
			headers = append(headers, "Content-Type", "application/strategic-merge-patch+json")
		}
		got := s.Do(words[0], words[1], e.body, headers...)
		if got.Code != e.code || !strings.Contains(got.Body+got.Header.Get("Warning"), e.holds) {
			t.Errorf("%s %s:\ngot %d %s\nwant %d with %s", e.request, e.body, got.Code, got.Body, e.code, e.holds)
		}
	}
}

func named(name string, fields ...string) string {
	return fmt.Sprintf(`{"metadata":{"name":%q}%s}`, name, strings.Join(append([]string{""}, fields...), ","))
}

func podWith(name, resources string, spec ...string) string {
	return named(name, `"spec":{`+strings.Join(append(spec, `"containers":[{"name":"c","image":"i","resources":{`+resources+`}}]`), ",")+`}`)
}

func claimOf(name, size string, spec ...string) string {
	return named(name, `"spec":{`+strings.Join(append(spec, `"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"`+size+`"}}`), ",")+`}`)
}

func certificateRequest(t *testing.T, group string) string {
	der, err := x509.CreateCertificateRequest(rand.Reader,
		&x509.CertificateRequest{Subject: pkix.Name{CommonName: "ada", Organization: []string{group}}}, serving.NewKey())
	if err != nil {
		t.Fatal(err)
	}
	return named("a", fmt.Sprintf(`"spec":{"signerName":"kubernetes.io/kube-apiserver-client","usages":["client auth"],"request":%q}`,
		base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE REQUEST", Bytes: der}))))
}

func TestBuiltinPlugins(t *testing.T) {
	t.Parallel()
	const (
		priorities = "/apis/scheduling.k8s.io/v1/priorityclasses"
		classes    = "/apis/storage.k8s.io/v1/storageclasses"
		networking = "/apis/networking.k8s.io/v1"
		requests   = "/apis/certificates.k8s.io/v1/certificatesigningrequests"
		rbac       = "/apis/rbac.authorization.k8s.io/v1"
		approval   = `{"status":{"conditions":[{"type":"Approved","status":"True"}]}}`
		grow       = `{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}`
	)
	for name, exchanges := range map[string][]exchange{
		"namespaces": {
			{"POST /api/v1/namespaces/x/secrets", named("a"), 404, `namespaces \"x\" not found`},
			{"POST /api/v1/namespaces", named("x"), 201, ""},
			{"POST /api/v1/namespaces/x/secrets", named("a"), 201, ""},
			{"DELETE /api/v1/namespaces/x", "", 200, "Terminating"},
			{"POST /api/v1/namespaces/x/secrets", named("b"), 403, `"reason":"NamespaceTerminating"`},
			{"PATCH /api/v1/namespaces/x/secrets/a", `{"stringData":{"a":"b"}}`, 200, ""},
			{"DELETE /api/v1/namespaces/x/secrets/a", "", 200, ""},
			{"DELETE /api/v1/namespaces/kube-system", "", 403, "may not be deleted"},
		},
		"taints and tolerations": {
			{"POST /api/v1/nodes", named("a"), 201, `"taints":[{"key":"node.kubernetes.io/not-ready","effect":"NoSchedule"}]`},
			{"PATCH /api/v1/nodes/a", `{"spec":{"taints":null}}`, 200, `"spec":{}`},
			{"POST " + pods, podWith("a", ""), 201, `unreachable","operator":"Exists","effect":"NoExecute","tolerationSeconds":300}]`},
			{"PUT " + pods + "/a", podWith("a", ""), 200, `"tolerationSeconds":300`},
			{"POST " + pods, podWith("b", "", `"tolerations":[{"operator":"Exists"}]`), 201, `"tolerations":[{"operator":"Exists"}]`},
		},
		"priority": {
			{"POST " + pods, podWith("a", "", `"priorityClassName":"system-node-critical"`), 201, `"priority":2000001000`},
			{"POST " + pods, podWith("b", "", `"priorityClassName":"x"`), 403, "no PriorityClass with name x"},
			{"POST " + pods, podWith("b", "", `"priority":5`), 403, "computed 0"},
			{"POST " + pods, podWith("b", "", `"preemptionPolicy":"Never"`), 403, "computed PreemptLowerPriority"},
			{"POST " + priorities, named("usual", `"value":7,"globalDefault":true`), 201, ""},
			{"POST " + priorities, named("other", `"value":8,"globalDefault":true`), 403, "Only one default"},
			{"POST " + pods, podWith("b", ""), 201, `"priorityClassName":"usual","priority":7`},
		},
		"runtime classes": {
			{"POST " + pods, podWith("a", "", `"runtimeClassName":"vm"`), 403, `RuntimeClass \"vm\" not found`},
			{"POST " + pods, podWith("a", "", `"overhead":{"cpu":"1"}`), 403, "Overhead set without"},
			{"POST /apis/node.k8s.io/v1/runtimeclasses", named("vm", `"handler":"vm","overhead":{"podFixed":{"cpu":"1"}},"scheduling":{"nodeSelector":{"vm":"yes"}}`), 201, ""},
			{"POST " + pods, podWith("a", "", `"runtimeClassName":"vm"`), 201, `"overhead":{"cpu":"1"}`},
			{"GET " + pods + "/a", "", 200, `"nodeSelector":{"vm":"yes"}`},
			{"POST " + pods, podWith("b", "", `"runtimeClassName":"vm","nodeSelector":{"vm":"no"}`), 403, "pod.spec.nodeSelector[vm] = no"},
		},
		"storage": {
			{"POST " + classes, `{"metadata":{"name":"gold","annotations":{"storageclass.kubernetes.io/is-default-class":"true"}},"provisioner":"a"}`, 201, ""},
			{"POST " + claims, claimOf("a", "1Gi"), 201, `"storageClassName":"gold"`},
			{"POST " + claims, claimOf("b", "1Gi", `"storageClassName":""`), 201, `"storageClassName":""`},
			{"PATCH " + claims + "/a/status", `{"status":{"phase":"Bound"}}`, 200, `"finalizers":["kubernetes.io/pvc-protection"]`},
			{"PATCH " + claims + "/a", grow, 403, "must support resize"},
			{"PATCH " + classes + "/gold", `{"allowVolumeExpansion":true}`, 200, ""},
			{"PATCH " + claims + "/a", grow, 200, ""},
		},
		"ingress classes": {
			{"POST " + networking + "/ingressclasses", `{"metadata":{"name":"edge","annotations":{"ingressclass.kubernetes.io/is-default-class":"true"}},"spec":{"controller":"example.com/a"}}`, 201, ""},
			{"POST " + networking + "/namespaces/default/ingresses", named("a", `"spec":{"defaultBackend":{"service":{"name":"a","port":{"number":80}}}}`), 201, `"ingressClassName":"edge"`},
		},
		"limit ranges": {
			{"POST " + inDefault + "/limitranges", named("a", `"spec":{"limits":[
				{"type":"Container","min":{"cpu":"100m"},"max":{"cpu":"2"},"default":{"cpu":"1"},"defaultRequest":{"cpu":"500m"},"maxLimitRequestRatio":{"cpu":"3.3"}},
				{"type":"PersistentVolumeClaim","min":{"storage":"1Gi"},"max":{"storage":"2Gi"}}]}`), 201, ""},
			{"POST " + pods, podWith("a", ""), 201, `"limits":{"cpu":"1"},"requests":{"cpu":"500m"}`},
			{"GET " + pods + "/a", "", 200, "LimitRanger plugin set: cpu request for container c; cpu limit for container c"},
			{"PATCH " + pods + "/a/resize", podWith("a", `"limits":{"cpu":"3"}`), 403, "maximum cpu usage per Container is 2, but limit is 3"},
			{"POST " + pods, podWith("b", `"limits":{"cpu":"10m"}`), 403, "minimum cpu usage per Container is 100m, but request is 10m"},
			{"POST " + pods, podWith("b", `"requests":{"cpu":"100m"},"limits":{"cpu":"331m"}`), 403, "provided ratio is 3.31"},
			{"POST " + pods, podWith("b", `"requests":{"cpu":"100m"},"limits":{"cpu":"330m"}`), 201, ""},
			{"POST " + claims, claimOf("a", "3Gi"), 403, "maximum storage usage per PersistentVolumeClaim is 2Gi, but request is 3Gi"},
			{"POST " + claims, claimOf("a", "2Gi"), 201, ""},
			{"POST " + inDefault + "/limitranges", named("b", `"spec":{"limits":[{"type":"Pod","max":{"memory":"1Gi"}}]}`), 201, ""},
			{"POST " + pods, podWith("c", ""), 403, "maximum memory usage per Pod is 1Gi.  No limit is specified"},
			{"PATCH " + pods + "/a", `{"metadata":{"labels":{"a":"b"}}}`, 200, ""},
		},
		"pod security": {
			{"POST " + pods, podWith("a", "", `"hostPID":true`), 201, ""},
			{"PATCH " + inDefault, `{"metadata":{"labels":{"pod-security.kubernetes.io/enforce":"strict"}}}`, 422, "must be one of"},
			{"PATCH " + inDefault, `{"metadata":{"labels":{"pod-security.kubernetes.io/enforce":"baseline"}}}`, 200, "existing pods in namespace"},
			{"POST " + pods, podWith("b", "", `"hostPID":true`), 403, "violates PodSecurity"},
			{"POST " + pods, podWith("b", ""), 201, ""},
			{"POST " + inDefault + "/podtemplates", named("a", `"template":`+podWith("a", "", `"hostPID":true`)), 201, "would violate PodSecurity"},
			{"POST " + pods + "/a/binding", named("a", `"target":{"name":"n"}`), 201, ""},
			{"POST " + pods + "/a/eviction", named("a"), 201, ""},
		},
		"signers": {
			{"POST " + requests, certificateRequest(t, "system:masters"), 403, "system:masters group is not allowed"},
			{"POST " + requests, certificateRequest(t, "team"), 201, ""},
			{"POST " + rbac + "/clusterroles", named("a", `"rules":[{"verbs":["patch"],"apiGroups":["*"],"resources":["*"]}]`), 201, ""},
			{"POST " + rbac + "/clusterrolebindings", named("a", `"roleRef":{"kind":"ClusterRole","name":"a"},"subjects":[{"kind":"User","name":"ada"}]`), 201, ""},
			{"PATCH " + requests + "/a/approval ada", approval, 403, "not permitted to approve"},
			{"PATCH " + rbac + "/clusterroles/a", `{"rules":[{"verbs":["patch","approve"],"apiGroups":["*"],"resources":["*"],"resourceNames":["a","kubernetes.io/*"]}]}`, 200, ""},
			{"PATCH " + requests + "/a/approval ada", approval, 200, "Approved"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			converse(t, apitest.New(t, registry.Config{}), exchanges)
		})
	}
}
