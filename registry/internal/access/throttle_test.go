package access_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

const (
	flowcontrol = "/apis/flowcontrol.apiserver.k8s.io/v1"
	leases      = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases"
	stuck       = core + "/configmaps/stuck"
)

// small starts a server with one seat in each level. Requests for stuck keep theirs until release is called.
func small(t *testing.T) (s *apitest.Server, release func()) {
	released := make(chan struct{})
	s = apitest.New(t, registry.Config{
		AllowAll: true, MaxRequestsInflight: 1, MaxMutatingRequestsInflight: 1,
		Intercept: func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == stuck {
					<-released
				}
				next.ServeHTTP(w, r)
			})
		},
	})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	return s, release
}

func schema(name, level, user string) string {
	return fmt.Sprintf(`{"metadata":{"name":%q},"spec":{"priorityLevelConfiguration":{"name":%q},"rules":[{
		"subjects":[{"kind":"User","user":{"name":%q}}],
		"resourceRules":[{"verbs":["get"],"apiGroups":[""],"resources":["configmaps"],"namespaces":["default"]}]}]}}`, name, level, user)
}

func TestAFloodDoesNotStarveLeaseRenewal(t *testing.T) {
	t.Parallel()
	s, release := small(t)
	s.Do("PATCH", flowcontrol+"/prioritylevelconfigurations/global-default",
		`{"spec":{"limited":{"limitResponse":{"queuing":{"handSize":2,"queueLengthLimit":10}}}}}`, "Content-Type", "application/merge-patch+json")
	var flood sync.WaitGroup
	for range 21 {
		flood.Go(func() {
			if got := s.Do("GET", stuck, "", as("flood")...); got.Code != http.StatusNotFound {
				t.Errorf("a request that had a place got %d", got.Code)
			}
		})
	}
	const labels = `flow_schema="global-default",priority_level="global-default"`
	s.Await("GET /metrics", 200, `apiserver_flowcontrol_current_inqueue_requests{`+labels+"} 20\n")

	if got := s.Do("GET", stuck, "", as("flood")...); got.Code != http.StatusTooManyRequests || got.Header.Get("Retry-After") != "1" {
		t.Errorf("with the queue full: got %d and the headers %v", got.Code, got.Header)
	}
	s.Await("GET /metrics", 200, `apiserver_flowcontrol_rejected_requests_total{`+labels+`,reason="queue-full"} 1`)
	s.Await("GET /metrics", 200, `apiserver_current_inflight_requests{request_kind="readOnly"} 2`) // One is the question itself.

	manager := client(s, func(c *rest.Config) {
		c.BearerToken, c.Impersonate.UserName = s.Config.BearerToken, "system:kube-controller-manager"
	}).CoordinationV1().Leases("kube-system")
	s.Create(leases, `{"metadata":{"name":"a"}}`)
	for range 10 {
		lease := must(manager.Get(t.Context(), "a", metav1.GetOptions{}))
		lease.Spec.RenewTime = new(metav1.NowMicro())
		must(manager.Update(t.Context(), lease, metav1.UpdateOptions{}))
	}
	s.Await("GET /metrics", 200, `apiserver_flowcontrol_current_inqueue_requests{`+labels+"} 20\n")

	release()
	flood.Wait()
	s.Await("GET /metrics", 200, `apiserver_flowcontrol_current_executing_requests{`+labels+"} 0\n")
}

func TestALevelThatRejectsAndWatchesThatHoldNoSeat(t *testing.T) {
	t.Parallel()
	s, release := small(t)
	ada := client(s, func(c *rest.Config) { c.BearerToken, c.Impersonate.UserName = s.Config.BearerToken, "ada" })
	for range 3 {
		defer must(ada.CoreV1().Pods("").Watch(t.Context(), metav1.ListOptions{})).Stop()
	}
	s.Create(flowcontrol+"/flowschemas", schema("strict", "catch-all", "ada"))
	var seated sync.WaitGroup
	seated.Go(func() { s.Do("GET", stuck, "", as("ada")...) })
	s.Await("GET /metrics", 200, `apiserver_flowcontrol_current_executing_requests{flow_schema="strict",priority_level="catch-all"} 1`)
	for path, want := range map[string]int{core + "/configmaps/a": 429, core + "/configmaps": 200} {
		if got := s.Do("GET", path, "", as("ada")...).Code; got != want {
			t.Errorf("%s: got %d, want %d", path, got, want)
		}
	}
	s.Await("GET /metrics", 200, `reason="concurrency-limit"} 1`)
	release()
	seated.Wait()
}

func TestMatching(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	s.Create(flowcontrol+"/flowschemas", schema("b", "system", "ada"))
	s.Create(flowcontrol+"/flowschemas", schema("c", "system", "*"))
	s.Create(flowcontrol+"/flowschemas", schema("a", "missing", "ada"))
	names := map[string]string{}
	for _, schema := range must(s.Client.FlowcontrolV1().FlowSchemas().List(t.Context(), metav1.ListOptions{})).Items {
		names[string(schema.UID)] = schema.Name
	}
	check := func(request, want string) {
		t.Helper()
		who, path, _ := strings.Cut(request, " ")
		header := s.Do("GET", path, "", as(who)...).Header
		if got := names[header.Get(flowcontrolv1.ResponseHeaderMatchedFlowSchemaUID)]; got != want ||
			header.Get(flowcontrolv1.ResponseHeaderMatchedPriorityLevelConfigurationUID) == "" {
			t.Errorf("%s: matched %q, want %q; the headers are %v", request, got, want, header)
		}
	}
	check(" "+stuck, "exempt")
	check("ada /readyz", "probes")
	check("ada "+stuck, "b")
	check("bob "+stuck, "c")
	check("ada /api/v1/namespaces/other/configmaps/a", "global-default")
	check("system:serviceaccount:default:a "+leases+"/a", "service-accounts")
	check("system:serviceaccount:kube-system:a "+leases+"/a", "system-leader-election")
	check("system:serviceaccount:kube-system:a /api/v1/nodes", "kube-system-service-accounts")

	s.Await("GET "+flowcontrol+"/flowschemas/a", 200, `"type":"Dangling","status":"True"`)
	s.Create(flowcontrol+"/prioritylevelconfigurations", `{"metadata":{"name":"missing"},"spec":{"type":"Limited","limited":{"limitResponse":{"type":"Reject"}}}}`)
	check("ada "+stuck, "a")
	s.Await("GET "+flowcontrol+"/flowschemas/a", 200, `"type":"Dangling","status":"False"`)
}

func TestTheServerWorksWithEverySchemaAndLevelDeleted(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	s.Do("DELETE", flowcontrol+"/flowschemas", "")
	s.Do("DELETE", flowcontrol+"/prioritylevelconfigurations", "")
	if got := s.Do("GET", "/api", "", as("ada")...); got.Code != http.StatusOK {
		t.Errorf("got %d", got.Code)
	}
	s.Await("GET /metrics", 200, `apiserver_flowcontrol_dispatched_requests_total{flow_schema="catch-all",priority_level="catch-all"} 1`)
}

func TestStartingChangesNoSchema(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	s.Create(flowcontrol+"/flowschemas", schema("zzz", "system", "ada"))
	s.Await("GET "+flowcontrol+"/flowschemas/zzz", 200, "Dangling") // The others come before it.
	if got := must(s.Etcd.Get(t.Context(), "/registry/flowschemas/probes")).Kvs[0].Version; got != 1 {
		t.Errorf("a default schema was written %d times", got)
	}
}
