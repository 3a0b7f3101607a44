package verbs_test

import (
	"fmt"
	"strings"
	"testing"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/testing/etcdtest"
	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

const (
	configMaps = "/api/v1/namespaces/default/configmaps"
	keyOfA     = "/registry/configmaps/default/a"
	crds       = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
	widgetsCRD = `{metadata: {name: widgets.example.com}, spec: {group: example.com, scope: Namespaced, names: {plural: widgets, kind: Widget},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`
)

// start returns a server, and a way to come between it and etcd.
func start(t *testing.T) (*apitest.Server, *etcdtest.Interceptor) {
	t.Parallel()
	etcd := etcdtest.Intercept(etcdtest.New(t, 1).Client())
	return apitest.New(t, registry.Config{Etcd: etcd.Client}), etcd
}

// rival sends a request just ahead of a transaction. It runs on a goroutine of the server, so must not end the test.
func rival(t *testing.T, s *apitest.Server, method, path, body string) etcdtest.Hook {
	contentType := map[string]string{"PATCH": "application/merge-patch+json"}[method]
	return etcdtest.Before(func() {
		if got := s.Do(method, path, body, "Content-Type", contentType); got.Code > 299 {
			t.Errorf("the rival's %s %s: %d %s", method, path, got.Code, got.Body)
		}
	})
}

func revision(t *testing.T, s *apitest.Server) int64 {
	t.Helper()
	answer, err := s.Etcd.Get(t.Context(), "any")
	if err != nil {
		t.Fatal(err)
	}
	return answer.Header.Revision
}

func TestAWriteWhoseAnswerIsLostHappensOnce(t *testing.T) {
	s, etcd := start(t)
	lost := etcdtest.LoseAnswer(rpctypes.ErrLeaderChanged)
	etcd.OnTxn(keyOfA, lost)
	s.Create(configMaps, "metadata: {name: a, finalizers: [a.b/first]}")
	etcd.OnTxn(keyOfA, lost)
	s.Expect("JSONPATCH "+configMaps+"/a", "[{op: add, path: /metadata/finalizers/-, value: a.b/more}]", 200, `["a.b/first","a.b/more"]`)
	s.Expect("MERGE "+configMaps+"/a", "metadata: {finalizers: null}", 200)
	etcd.OnTxn(keyOfA, lost)
	s.Expect("DELETE "+configMaps+"/a", "", 200)

	etcd.OnTxn("/registry/namespaces/default", lost) // Every create guards its namespace.
	s.Create(configMaps, "metadata: {generateName: b-}")
	if list := s.Expect("GET "+configMaps, "", 200).Body; strings.Count(list, `"name":"b-`) != 1 {
		t.Errorf("one create left %s", list)
	}
}

func TestTheLoserOfARace(t *testing.T) {
	s, etcd := start(t)
	etcd.OnTxn(keyOfA, rival(t, s, "POST", configMaps, `{"metadata":{"name":"a"}}`))
	s.Expect("POST "+configMaps, "metadata: {name: a}", 409, "AlreadyExists")

	edit := func(n int) etcdtest.Hook {
		return rival(t, s, "PATCH", configMaps+"/a", fmt.Sprintf(`{"data":{"rival":"%d"}}`, n))
	}
	etcd.OnTxn(keyOfA, edit(1))
	s.Expect("MERGE "+configMaps+"/a", "data: {patch: x}", 200, `"patch":"x"`, `"rival":"1"`)
	etcd.OnTxn(keyOfA, edit(2))
	s.Expect("APPLY "+configMaps+"/a?fieldManager=m", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {apply: x}}", 200, `"apply":"x"`, `"rival":"2"`)

	etcd.OnTxn(keyOfA, edit(3))
	s.Expect("PUT "+configMaps+"/a", fmt.Sprintf("metadata: {name: a, resourceVersion: '%d'}", revision(t, s)), 409, "has been modified")
	etcd.OnTxn(keyOfA, rival(t, s, "PATCH", configMaps+"/a", `{"metadata":{"finalizers":["a.b/c"]}}`))
	s.Expect("DELETE "+configMaps+"/a", "", 200, "deletionTimestamp")
	s.Expect("GET "+configMaps+"/a", "", 200, `"rival":"3"`)
}

func TestNoAnswerRestsOnAStaleCache(t *testing.T) {
	s, _ := start(t)
	s.Create(configMaps, "{metadata: {name: a}, data: {k: old}}")
	s.FreezeCache(true)
	s.Create(configMaps, "metadata: {name: b}")
	s.Expect("MERGE "+configMaps+"/b", "data: {k: v}", 200) // The cache would say 404.
	s.Expect("MERGE "+configMaps+"/a", "data: {k: new}", 200)
	s.Expect("MERGE "+configMaps+"/a", "data: {k: old}", 200) // The cache would say that there is nothing to do.
	s.Expect("GET "+configMaps+"/a", "", 200, `"k":"old"`)
	s.Expect("GET "+configMaps+"/b?resourceVersion=0", "", 404)
}

func TestWhatChangesNothingWritesNothing(t *testing.T) {
	s, _ := start(t)
	const roles = "/apis/rbac.authorization.k8s.io/v1/namespaces/default/roles"
	s.Expect("POST "+roles, "{metadata: {name: a}, rules: []}", 201, `"rules":null`)
	before := revision(t, s)
	s.Expect("PUT "+roles+"/a", "{metadata: {name: a}, rules: []}", 200, `"rules":null`)
	s.Expect("MERGE "+roles+"/a", "{}", 200)
	s.Expect("MERGE "+roles+"/a?dryRun=All", "metadata: {labels: {a: b}}", 200, `"a":"b"`)
	s.Expect("DELETE "+roles+"/a?dryRun=All", "", 200)
	s.Expect("POST "+roles+"?dryRun=All", "metadata: {name: a}", 409)
	s.Expect("POST "+services+"?dryRun=All", nodePortService("a", 1), 201)
	if after := revision(t, s); after != before {
		t.Errorf("etcd went from revision %d to %d", before, after)
	}
}

func TestWhatFitsInKubernetesFitsHere(t *testing.T) {
	s, _ := start(t)
	for name, text := range map[string]string{"markup": strings.Repeat("<td>&</td>", 54_000), "quotes": strings.Repeat("\"\n", 450_000)} {
		if got := s.Do("POST", configMaps, fmt.Sprintf(`{"metadata":{"name":%q},"data":{"a":%q}}`, name, text)); got.Code != 201 {
			t.Fatalf("%s: %d %.200s", name, got.Code, got.Body)
		}
		if got, err := s.Client.CoreV1().ConfigMaps("default").Get(t.Context(), name, metav1.GetOptions{}); err != nil || got.Data["a"] != text {
			t.Errorf("%s does not come back: %v", name, err)
		}
	}

	// Kubernetes stores a custom object as JSON, with markup escaped. Long keys count twice, in managedFields too.
	s.Create(crds, widgetsCRD)
	const widgets = "/apis/example.com/v1/namespaces/default/widgets"
	widget := func(key, value string) string {
		return fmt.Sprintf(`{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"a"},"spec":{%q:%q}}`, key, value)
	}
	long := widget(strings.Repeat("k", 900_000), "v")
	for _, refused := range []apitest.Response{
		s.Do("POST", widgets, widget("a", strings.Repeat("<td>&</td>", 54_000))),
		s.Do("PATCH", widgets+"/a?fieldManager=m", long, "Content-Type", "application/apply-patch+yaml"),
	} {
		if refused.Code != 500 || !strings.Contains(refused.Body, "etcdserver: request is too large") {
			t.Errorf("got %d %.200s", refused.Code, refused.Body)
		}
	}
	if got := s.Do("POST", widgets, long); got.Code != 201 || strings.Contains(got.Body, "managedFields") {
		t.Errorf("got %d %.200s, want 201 without managedFields", got.Code, got.Body)
	}
}
