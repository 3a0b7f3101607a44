package registry_test

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

func TestWrongURLs(t *testing.T) {
	play(t, start(t),
		step{"GET", "/nothing", "", "", 404, "Status"},
		step{"GET", "/apis/nothing/v1", "", "", 404, ""},
		step{"GET", "/api/v1/gadgets", "", "", 404, ""},
		step{"GET", "/api/v1/services/kubernetes", "", "", 404, ""},
		step{"GET", "/api/v1/namespaces/default/nodes", "", "", 404, ""},
		step{"GET", services + "/kubernetes/scale", "", "", 404, ""},
		step{"GET", services + "/kubernetes/status/more", "", "", 404, ""},
		step{"GET", services + "//status", "", "", 404, ""},
		step{"GET", services + "/..", "", "", 400, ""},
		step{"GET", services + "/kubernetes/proxy/x", "", "", 400, "simulated"},
		step{"POST", services + "/kubernetes", "", "{}", 405, ""},
		step{"PUT", services, "", "{}", 405, ""},
		step{"DELETE", "/api/v1/services", "", "", 405, ""},
		step{"DELETE", "/api/v1/namespaces", "", "", 405, ""},
		step{"GET", "/apis/authentication.k8s.io/v1/tokenreviews", "", "", 405, ""},
		step{"GET", services + "?resourceVersion=x", "", "", 400, ""},
		step{"GET", services + "?labelSelector=a+in+b", "", "", 400, ""},
	)
}

func TestCostlyBodiesAreRefused(t *testing.T) {
	laughs := "a: &a [" + strings.Repeat("x", 1000) + "]\n"
	for _, name := range "bcdefghij" {
		laughs += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+",", 9) + "]\n"
	}
	var nested []byte
	for range 2000 {
		nested = protowire.AppendBytes([]byte{0x12}, nested)
	}
	operations := func(op string, n int) string { return "[" + strings.Repeat(op+",", n) + op + "]" }
	const a, yaml = configMaps + "/a", "application/yaml"
	play(t, start(t),
		step{"POST", configMaps, "", `{"metadata":{"name":"a"},"data":{"k":"` + strings.Repeat("[", 2000) + `"}}`, 201, ""},
		step{"POST", configMaps, "", strings.Repeat(" ", 3<<20) + named("b"), 413, ""},
		step{"POST", configMaps, "", strings.Repeat("[", 1<<20), 400, "levels deep"},
		step{"POST", configMaps, yaml, strings.Repeat("- ", 5000), 400, "levels deep"},
		step{"POST", configMaps, "application/vnd.kubernetes.protobuf", "k8s\x00" + string(nested), 400, "levels deep"},
		step{"POST", configMaps, yaml, laughs, 413, "aliases"},
		step{"POST", configMaps, yaml, "a: &a [*a]", 400, ""},
		step{"PATCH", a + "?fieldManager=m", apply, laughs, 413, "aliases"},
		step{"DELETE", a, yaml, laughs, 413, "aliases"},
		step{"PATCH", a, jsonPatch, operations(`{"op":"remove","path":"/x"}`, 10_000), 413, "operations"},
		step{"PATCH", a, jsonPatch, `[{"op":"add","path":"/x","value":[1]},` + operations(`{"op":"copy","from":"/x","path":"/x/-"}`, 60)[1:], 413, "limit"},
	)
}

func TestUnknownFields(t *testing.T) {
	s := start(t)
	const body = `{"metadata":{"name":"a"},"datum":1}`
	for validation, want := range map[string]string{"": `299 - "unknown field \"datum\""`, "Ignore": ""} {
		created := play(t, s, step{"POST", configMaps + "?dryRun=All&fieldValidation=" + validation, "", body, 201, "!datum"})
		if got := created.Header.Get("Warning"); got != want {
			t.Errorf("with fieldValidation=%s the warning is %q", validation, got)
		}
	}
	play(t, s, step{"POST", configMaps + "?fieldValidation=Strict", "", body, 400, "strict decoding error"})
}

func TestAnUndecodableValueTakesNothingElseDown(t *testing.T) {
	s := start(t)
	const key = "/registry/configmaps/default/bad"
	for _, key := range []string{key, "/registry/clusterroles/bad", "/registry/apiextensions.k8s.io/customresourcedefinitions/bad", "/registry/x"} {
		if _, err := s.Etcd.Put(t.Context(), key, "{rubbish"); err != nil {
			t.Fatal(err)
		}
	}
	for _, s := range []*apitest.Server{s, apitest.New(t, registry.Config{Etcd: s.Etcd})} {
		list := play(t, s,
			step{"PATCH", configMaps + "/good?fieldManager=m&dryRun=All", apply, `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"good"}}`, 201, ""},
			step{"GET", configMaps + "/bad", "", "", 500, key},
			step{"GET", configMaps, "", "", 200, `"items":[]`})
		if warning := list.Header.Get("Warning"); !strings.Contains(warning, key) {
			t.Errorf("the list's warning is %q", warning)
		}
	}
}

func wide(name string, keys int) string {
	var data strings.Builder
	for n := range keys {
		fmt.Fprintf(&data, `"k%d":"",`, n)
	}
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":%q},"data":{%s"last":""}}`, name, &data)
}

func TestAMapTooWideForItsOwnersIsStoredWithoutThem(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{})
	if got := s.Do("POST", configMaps, wide("a", 100_000)); got.Code != 201 || strings.Contains(got.Body, "managedFields") {
		t.Errorf("100,000 keys: %d %.300s", got.Code, got.Body)
	}
	created, applied := s.Do("POST", configMaps, wide("b", 200_000)), s.Do("PATCH", configMaps+"/b?fieldManager=m", wide("b", 100_000), "Content-Type", apply)
	for _, got := range []apitest.Response{created, applied} {
		if !strings.Contains(got.Body, "too large") {
			t.Errorf("%d %.300s", got.Code, got.Body)
		}
	}
}

func BenchmarkWideConfigMap(b *testing.B) {
	s := apitest.New(b, registry.Config{})
	for _, keys := range []int{25_000, 50_000, 100_000, 200_000} {
		b.Run(fmt.Sprint("keys=", keys), func(b *testing.B) {
			for body := wide("a", keys); b.Loop(); {
				b.ReportMetric(float64(s.Do("POST", configMaps, body).Code), "status")
				b.StopTimer()
				s.Do("DELETE", configMaps+"/a", "")
				b.StartTimer()
			}
		})
	}
}
