package httpapi_test

import (
	"bytes"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"

	"github.com/minikubeapi/minikube-api/internal/testing/etcdtest"
	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

const (
	configMaps = "/api/v1/namespaces/default/configmaps"
	keyOfA     = "/registry/configmaps/default/a"
)

func intercepted(t *testing.T, c registry.Config) (*apitest.Server, *etcdtest.Interceptor) {
	t.Parallel()
	etcd := etcdtest.Intercept(etcdtest.New(t, 1).Client())
	c.Etcd = etcd.Client
	return apitest.New(t, c), etcd
}

func TestAnswersWithoutQuorum(t *testing.T) {
	s, etcd := intercepted(t, registry.Config{})
	var clients sync.WaitGroup
	defer clients.Wait()
	for name, test := range map[string]struct {
		failure error
		accept  string
		code    int
		message string
	}{
		"unsent":     {rpctypes.ErrNoLeader, "", 503, "etcdserver: request timed out: etcd has lost quorum"},
		"unanswered": {rpctypes.ErrTimeout, "", 504, "etcdserver: request timed out: etcd lost quorum before it confirmed"},
		"table":      {rpctypes.ErrNoLeader, "application/json;as=Table;v=v1;g=meta.k8s.io,application/json", 503, "etcd has lost quorum"},
	} {
		etcd.OnTxn("/registry/configmaps/default/"+name, slices.Repeat([]etcdtest.Hook{etcdtest.Refuse(test.failure)}, 1000)...)
		clients.Go(func() {
			got := s.Do("POST", configMaps, `{"metadata":{"name":"`+name+`"}}`, "Accept", test.accept)
			// With Retry-After, client-go would send the write again.
			if got.Code != test.code || !strings.Contains(got.Body, `"message":"`+test.message) || got.Header.Get("Retry-After") != "" {
				t.Errorf("%s: %d %v %s", name, got.Code, got.Header, got.Body)
			}
		})
	}
}

// lockedBuffer is a log that the server writes and the test reads.
type lockedBuffer struct {
	mu  sync.Mutex
	log bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.log.Write(p)
}

func (b *lockedBuffer) take() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	defer b.log.Reset()
	return b.log.String()
}

func TestAPanicFailsOneRequestAndIsLoggedWithItsStack(t *testing.T) {
	var log lockedBuffer
	s, etcd := intercepted(t, registry.Config{Logger: slog.New(slog.NewTextHandler(&log, nil))})
	s.Create(configMaps, "metadata: {name: a}")
	// A collection is deleted on goroutines of its own.
	for _, line := range []string{"DELETE " + configMaps + "/a", "DELETE " + configMaps} {
		etcd.OnTxn(keyOfA, etcdtest.Before(func() { panic("boom") }))
		s.Expect(line, "", 500, "panic: boom")
		if got := log.take(); !strings.Contains(got, "level=ERROR msg=panic in=") || !strings.Contains(got, "value=boom") || !strings.Contains(got, "failure_test.go") {
			t.Errorf("%s logged %q", line, got)
		}
	}
	s.Expect("DELETE "+configMaps+"/a", "", 200)
}

func TestNothingIsWrittenForAClientWhoCouldNotBeTold(t *testing.T) {
	s, _ := intercepted(t, registry.Config{})
	s.Create(configMaps, "metadata: {name: a}")
	for _, got := range []apitest.Response{
		s.Do("POST", configMaps, `{"metadata":{"name":"b"}}`, "Accept", "text/html"),
		s.Do("DELETE", configMaps+"/a", "", "Accept", "text/html"),
		s.Do("DELETE", configMaps, "", "Accept", "text/html"),
	} {
		if got.Code != 406 {
			t.Errorf("got %d %s", got.Code, got.Body)
		}
	}
	s.Expect("GET "+configMaps, "", 200, `"name":"a"`, `!"name":"b"`)
}

func TestAWatchThatFailsAfterItsStatusLineEndsWithAnErrorEvent(t *testing.T) {
	s, _ := intercepted(t, registry.Config{})
	s.Create(configMaps, "metadata: {name: a}")
	s.Expect("GET "+configMaps+"?watch=true&resourceVersion=1", "", 200, `"type":"ERROR"`, `"code":410`)
}

func TestTheFiltersRunInOrder(t *testing.T) {
	s, _ := intercepted(t, registry.Config{})
	const missing = "/apis/example.com/v1/nothing"
	for code, got := range map[int]apitest.Response{
		401: s.Do("GET", missing, "", "Authorization", "Bearer unknown"),
		403: s.Do("GET", missing, "", "Impersonate-User", "nobody"),
		404: s.Do("GET", missing, ""),
	} {
		if got.Code != code || !strings.Contains(got.Body, `"kind":"Status"`) {
			t.Errorf("got %d %s, want %d", got.Code, got.Body, code)
		}
	}
}

func TestANewKindIsInRoutesDiscoveryAndOpenAPIAtOnce(t *testing.T) {
	s, _ := intercepted(t, registry.Config{})
	s.Expect("GET /openapi/v3", "", 200, "!example.com")
	s.Create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", `{metadata: {name: widgets.example.com},
		spec: {group: example.com, scope: Cluster, names: {plural: widgets, kind: Widget},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}`)
	s.Expect("GET /apis/example.com/v1/widgets", "", 200, "WidgetList")
	s.Expect("GET /apis/example.com/v1", "", 200, "widgets")
	s.Expect("GET /openapi/v3", "", 200, "apis/example.com/v1")
}
