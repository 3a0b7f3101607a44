package metrics_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

const configMaps = "/api/v1/namespaces/default/configmaps"

func TestFiguresBelongToOneServer(t *testing.T) {
	t.Parallel()
	busy, idle := apitest.New(t, registry.Config{}), apitest.New(t, registry.Config{})
	busy.Create(configMaps, `{"metadata":{"name":"a"}}`)
	busy.Create(configMaps+"?dryRun=All", `{"metadata":{"name":"b"}}`)
	busy.Do("PATCH", configMaps+"/b?fieldManager=m", `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"b"}}`, "Content-Type", "application/apply-patch+yaml")
	busy.Do("GET", configMaps+"/c", "")
	busy.Do("GET", configMaps, "")
	const labels = `component="apiserver",dry_run="",group="",resource="configmaps",`
	for _, want := range []string{
		`apiserver_request_total{code="201",` + labels + `scope="resource",subresource="",verb="POST",version="v1"} 1`,
		`apiserver_request_total{code="201",` + labels + `scope="resource",subresource="",verb="APPLY",version="v1"} 1`,
		`apiserver_request_total{code="404",` + labels + `scope="resource",subresource="",verb="GET",version="v1"} 1`,
		`apiserver_request_duration_seconds_count{` + labels + `scope="namespace",subresource="",verb="LIST",version="v1"} 1`,
		`dry_run="All"`,
		`apiserver_storage_objects{resource="configmaps"} 2`,
		`etcd_object_counts{resource="configmaps"} 2`,
		`apiserver_storage_size_bytes{storage_cluster_id="etcd-0"} `,
		`# HELP etcd_db_total_size_in_bytes Kubernetes has dropped this name`,
	} {
		busy.Await("GET /metrics", 200, want)
	}
	if got := idle.Do("GET", "/metrics", "").Body; strings.Contains(got, labels) || !strings.Contains(got, `apiserver_storage_objects{resource="configmaps"} 0`) {
		t.Errorf("the idle server reports:\n%s", got)
	}
}

func TestClientsCannotMakeUpLabels(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	for _, path := range []string{"/bogus", "/%ffbogus", "/apis/bogus/v1/pods", "/api/v1/bogus", "/api/bogus/pods", configMaps + "/a/bogus"} {
		s.Do("GET", path, "")
	}
	s.Do("BOGUS", "/version", "")
	s.Await("GET /metrics", 200, `verb="other"`)
	if got := s.Do("GET", "/metrics", "").Body; strings.Contains(strings.ToLower(got), "bogus") {
		t.Errorf("the metrics repeat what a client said:\n%s", got)
	}
}

func TestTheSeriesOfACustomResourceGoWithIt(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	const crds = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	s.Create(crds, `{metadata: {name: widgets.example.com}, spec: {group: example.com, scope: Cluster, names: {kind: Widget, plural: widgets},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`)
	s.Expect("GET /apis/example.com/v1/widgets", "", 200)
	s.Await("GET /metrics", 200, `group="example.com"`)
	s.Expect("DELETE "+crds+"/widgets.example.com", "", 200)
	s.Await("GET /metrics", 200, "!widgets")
}

func TestTheSeriesOfAWebhookGoWithIt(t *testing.T) {
	t.Parallel()
	s, hook := apitest.New(t, registry.Config{}), apitest.NewWebhook(t, http.NotFoundHandler())
	const configurations = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations"
	s.Create(configurations, `{metadata: {name: a}, webhooks: [{name: check.example.com, sideEffects: None, admissionReviewVersions: [v1], failurePolicy: Ignore,
		rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}], clientConfig: `+hook.ClientConfig()+`}]}`)
	s.Create(configMaps, `{metadata: {name: a}}`)
	s.Expect("GET /metrics", "", 200, "check.example.com")
	s.Expect("DELETE "+configurations+"/a", "", 200)
	s.Create(configMaps, `{metadata: {name: b}}`)
	s.Expect("GET /metrics", "", 200, "!check.example.com")
}
