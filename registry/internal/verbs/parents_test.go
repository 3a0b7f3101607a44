package verbs_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/minikubeapi/minikube-api/internal/testing/etcdtest"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

const (
	namespaces  = "/api/v1/namespaces"
	teamWidgets = "/apis/example.com/v1/namespaces/team/widgets"
	widgetKey   = "/registry/example.com/widgets/team/a"
	aWidget     = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}}"
	definition  = crds + "/widgets.example.com"
)

// startWithParents returns a server with Widgets, the namespace team, and a webhook that calls admit for each new Widget.
func startWithParents(t *testing.T, admit func(*apitest.Server)) (*apitest.Server, *etcdtest.Interceptor) {
	s, etcd := start(t)
	s.Create(namespaces, "metadata: {name: team}")
	s.Create(crds, widgetsCRD)
	hook := apitest.NewWebhook(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		_ = json.NewDecoder(r.Body).Decode(&review)
		admit(s)
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(&review)
	}))
	s.Create("/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations", `{metadata: {name: a}, webhooks: [{name: a.example.com,
		sideEffects: None, admissionReviewVersions: [v1], timeoutSeconds: 30, clientConfig: `+hook.ClientConfig()+`,
		rules: [{operations: [CREATE], apiGroups: [example.com], apiVersions: [v1], resources: [widgets]}]}]}`)
	return s, etcd
}

func TestAnObjectDoesNotOutliveAParentThatIsDeletedDuringItsWebhook(t *testing.T) {
	for name, test := range map[string]struct {
		deleteParent func(*apitest.Server)
		code         int
		phrase       string
	}{
		"namespace marked": {func(s *apitest.Server) { s.Do("DELETE", namespaces+"/team", "") }, 403, "NamespaceTerminating"},
		"namespace gone": {func(s *apitest.Server) {
			s.Do("DELETE", namespaces+"/team", "")
			s.Do("PUT", namespaces+"/team/finalize", `{"metadata":{"name":"team"}}`)
		}, 404, `namespaces \"team\" not found`},
		"definition marked": {func(s *apitest.Server) {
			s.Do("PATCH", definition, `{"metadata":{"finalizers":["a.b/c"]}}`, "Content-Type", "application/merge-patch+json")
			s.Do("DELETE", definition, "")
		}, 403, "definition is terminating"},
		"definition gone": {func(s *apitest.Server) {
			s.Do("DELETE", definition, "")
			s.Await("GET "+definition, 404)
		}, 404, "widgets.example.com"},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := startWithParents(t, test.deleteParent)
			s.Expect("POST "+teamWidgets, aWidget, test.code, test.phrase)
			if found, err := s.Etcd.Get(t.Context(), widgetKey); err != nil || found.Count > 0 {
				t.Errorf("etcd holds %v, %v", found, err)
			}
		})
	}
}

func TestAnApplyThatCreatesIsGuardedToTheLastMoment(t *testing.T) {
	s, etcd := startWithParents(t, func(*apitest.Server) {})
	etcd.OnTxn(widgetKey, rival(t, s, "DELETE", namespaces+"/team", ""))
	s.Expect("APPLY "+teamWidgets+"/a?fieldManager=m", aWidget, 403, "being terminated")
}

func TestAnUnrelatedUpdateOfAParentCostsACreateOnlyAnotherCommit(t *testing.T) {
	var calls atomic.Int32
	s, etcd := startWithParents(t, func(*apitest.Server) { calls.Add(1) })
	for i := range 10 {
		parent := []string{namespaces + "/team", definition}[i%2]
		etcd.OnTxn(widgetKey, rival(t, s, "PATCH", parent, fmt.Sprintf(`{"metadata":{"labels":{"n":"%d"}}}`, i)))
	}
	s.Create(teamWidgets, aWidget)
	if got := calls.Load(); got != 1 {
		t.Errorf("the webhook was called %d times", got)
	}

	s.FreezeCache(true) // The retry needs no cache.
	s.Expect("MERGE "+namespaces+"/default", "metadata: {labels: {a: b}}", 200)
	s.Create(configMaps, "metadata: {name: a}")
}
