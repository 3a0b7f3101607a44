package admission_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

const quotas = inDefault + "/resourcequotas"

// counted makes a quota, and gives it the status that its controller would.
func counted(name, spec, hard, used string) []exchange {
	return []exchange{
		{"POST " + quotas, named(name, `"spec":{`+spec+`"hard":{`+hard+`}}`), 201, ""},
		{"PATCH " + quotas + "/" + name + "/status", `{"status":{"hard":{` + hard + `},"used":{` + used + `}}}`, 200, ""},
	}
}

func TestQuota(t *testing.T) {
	t.Parallel()
	const secrets, services = inDefault + "/secrets", inDefault + "/services"
	for name, exchanges := range map[string][]exchange{
		"only a write that happens costs": append(counted("q", "", `"secrets":"2","configmaps":"1"`, `"secrets":"0"`), []exchange{
			{"POST " + secrets, named("a"), 201, ""},
			{"POST " + secrets, named("a"), 409, "AlreadyExists"},
			{"POST " + secrets + "?dryRun=All", named("b"), 201, ""},
			{"POST " + secrets, named("b"), 201, ""},
			{"POST " + secrets + "?dryRun=All", named("c"), 403, "exceeded quota: q, requested: secrets=1, used: secrets=2, limited: secrets=2"},
			{"PATCH " + secrets + "/a", `{"stringData":{"a":"b"}}`, 200, ""},
			{"POST /api/v1/namespaces/kube-public/secrets", named("c"), 201, ""},
			{"POST " + inDefault + "/configmaps", named("a"), 403, "status unknown for quota: q, resources: configmaps"},
		}...),
		"compute": append(counted("q", "", `"cpu":"1","limits.memory":"1Gi"`, `"cpu":"0","limits.memory":"0"`), []exchange{
			{"POST " + pods, podWith("a", ""), 403, "must specify cpu for: c; limits.memory for: c"},
			{"POST " + pods, podWith("a", `"limits":{"cpu":"600m","memory":"1Mi"}`), 201, ""},
			{"POST " + pods, podWith("b", `"limits":{"cpu":"600m","memory":"1Mi"}`), 403, "requested: cpu=600m, used: cpu=600m, limited: cpu=1"},
			{"PATCH " + pods + "/a/resize", podWith("a", `"requests":{"cpu":"2"},"limits":{"cpu":"2"}`), 403, "requested: cpu=1400m"},
			{"PATCH " + pods + "/a/resize", podWith("a", `"requests":{"cpu":"1"},"limits":{"cpu":"1"}`), 200, ""},
			{"GET " + quotas + "/q", "", 200, `"used":{"cpu":"1","limits.memory":"1Mi"}`},
		}...),
		"scopes": append(counted("q", `"scopes":["Terminating"],`, `"pods":"1"`, `"pods":"0"`), []exchange{
			{"POST " + pods, podWith("a", "", `"activeDeadlineSeconds":60`), 201, ""},
			{"POST " + pods, podWith("b", ""), 201, ""},
			{"PATCH " + pods + "/b", `{"spec":{"activeDeadlineSeconds":60}}`, 403, "exceeded quota"},
		}...),
		"all quotas or none": append(append(counted("a", "", `"services":"5"`, `"services":"0"`),
			counted("b", "", `"services.nodeports":"1"`, `"services.nodeports":"0"`)...), []exchange{
			{"POST " + services, named("a", `"spec":{"type":"NodePort","ports":[{"name":"a","port":1},{"name":"b","port":2}]}`), 403, "exceeded quota: b"},
			{"POST " + services, named("a", `"spec":{"ports":[{"port":1}]}`), 201, ""},
			{"PATCH " + services + "/a", `{"spec":{"type":"NodePort"}}`, 200, ""},
			{"GET " + quotas + "/a", "", 200, `"used":{"services":"1"}`},
			{"GET " + quotas + "/b", "", 200, `"used":{"services.nodeports":"1"}`},
		}...),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			converse(t, apitest.New(t, registry.Config{}), exchanges)
		})
	}
}

func TestQuotaIsExactAcrossServers(t *testing.T) {
	t.Parallel()
	first := apitest.New(t, registry.Config{})
	converse(t, first, counted("q", "", `"count/secrets":"17"`, `"count/secrets":"0"`))
	servers := []*apitest.Server{first, apitest.New(t, registry.Config{Etcd: first.Etcd})}

	var mu sync.Mutex
	var creates sync.WaitGroup
	answers := map[int]int{}
	for i := range 50 {
		creates.Go(func() {
			code := servers[i%2].Do("POST", inDefault+"/secrets", named(fmt.Sprint("s", i))).Code
			mu.Lock()
			defer mu.Unlock()
			answers[code]++
		})
	}
	creates.Wait()
	if diff := cmp.Diff(map[int]int{http.StatusCreated: 17, http.StatusForbidden: 33}, answers); diff != "" {
		t.Error(diff)
	}
	converse(t, first, []exchange{{"GET " + quotas + "/q", "", 200, `"used":{"count/secrets":"17"}`}})
}
