package registry_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

const (
	configMaps  = "/api/v1/namespaces/default/configmaps"
	pods        = "/api/v1/namespaces/default/pods"
	services    = "/api/v1/namespaces/default/services"
	deployments = "/apis/apps/v1/namespaces/default/deployments"

	merge     = string(types.MergePatchType)
	strategic = string(types.StrategicMergePatchType)
	jsonPatch = string(types.JSONPatchType)
	apply     = string(types.ApplyYAMLPatchType)

	deployment = `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"web"},"spec":{"replicas":3,
		"selector":{"matchLabels":{"app":"web"}},
		"template":{"metadata":{"labels":{"app":"web"}},"spec":{"containers":[{"name":"web","image":"nginx"}]}}}}`
)

func start(t *testing.T) *apitest.Server {
	t.Parallel()
	return apitest.New(t, registry.Config{})
}

// A step is a request, the code that it must get, and some text that the answer must have, or with ! must lack.
type step struct {
	method, path, contentType, body string
	code                            int
	has                             string
}

func play(t *testing.T, s *apitest.Server, steps ...step) (last apitest.Response) {
	t.Helper()
	for i, step := range steps {
		last = s.Do(step.method, step.path, step.body, "Content-Type", step.contentType)
		text, lacks := strings.CutPrefix(step.has, "!")
		if last.Code != step.code || strings.Contains(last.Body, text) == lacks {
			t.Fatalf("step %d, %s %s: want %d and %q, got %d: %.2000s", i+1, step.method, step.path, step.code, step.has, last.Code, last.Body)
		}
	}
	return last
}

func decode[T any](t *testing.T, r apitest.Response) (obj T) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.Body), &obj); err != nil {
		t.Fatalf("%v: %s", err, r.Body)
	}
	return obj
}

func versionOf(t *testing.T, r apitest.Response) string {
	t.Helper()
	return decode[metav1.PartialObjectMetadata](t, r).ResourceVersion
}

func named(name string) string { return `{"metadata":{"name":"` + name + `"}}` }

func TestLifecycle(t *testing.T) {
	s := start(t)
	play(t, s,
		step{"POST", configMaps + "?dryRun=All", "", named("a"), 201, "!resourceVersion"},
		step{"POST", configMaps + "?dryRun=All", "", `{"metadata":{"name":"a","resourceVersion":"5"}}`, 201, ""},
		step{"GET", configMaps + "/a", "", "", 404, `configmaps \"a\" not found`},
		step{"POST", configMaps, "", `{"metadata":{"name":"a","uid":"mine"}}`, 201, "!mine"},
		step{"POST", configMaps, "", named("a"), 409, "AlreadyExists"},
		step{"POST", configMaps + "?dryRun=All", "", named("a"), 409, "AlreadyExists"},
		step{"POST", configMaps, "", `{"metadata":{"generateName":"b-"}}`, 201, `"name":"b-`},
		step{"PUT", configMaps + "/a", "", `{"metadata":{"name":"a"},"data":{"k":"1"}}`, 200, `"k":"1"`},
		step{"PUT", configMaps + "/a", "", `{"metadata":{"name":"a","resourceVersion":"1"}}`, 409, "the object has been modified"},
		step{"PUT", configMaps + "/a", "", `{"metadata":{"name":"a","uid":"other"}}`, 409, "Precondition failed"},
		step{"PUT", configMaps + "/a", "", named("b"), 400, "does not match the name on the URL"},
		step{"PUT", configMaps + "/b", "", named("b"), 404, ""},
		step{"PATCH", configMaps + "/a", merge, `{"metadata":{"name":"b"}}`, 400, "does not match the name on the URL"},
		step{"PATCH", configMaps + "/a", merge, `{"metadata":{"namespace":"kube-system"}}`, 400, "namespace"},
		step{"PATCH", configMaps + "/a", merge, `{"metadata":{"uid":"other"}}`, 422, "metadata.uid"},
		step{"PATCH", configMaps + "/a?dryRun=All", merge, `{"data":{"k":"2"}}`, 200, `"k":"2"`},
		step{"DELETE", configMaps + "/a?dryRun=All", "", "", 200, "Success"},
		step{"GET", configMaps + "/a", "", "", 200, `"k":"1"`},
		step{"DELETE", configMaps + "/a", "", `{"preconditions":{"uid":"other"}}`, 409, "UID in the precondition"},
		step{"DELETE", configMaps + "/a", "", "", 200, "Success"},
		step{"DELETE", configMaps + "/a", "", "", 404, ""},
	)
}

func TestObjectsAreJSONUnderKubernetesKeys(t *testing.T) {
	s := start(t)
	created := play(t, s, step{"POST", deployments, "", deployment, 201, ""})
	stored, err := s.Etcd.Get(t.Context(), "/registry/deployments/default/web")
	if err != nil || len(stored.Kvs) != 1 {
		t.Fatal(stored, err)
	}
	if value := string(stored.Kvs[0].Value); !strings.Contains(value, `"image":"nginx"`) || strings.Contains(value, "resourceVersion") {
		t.Errorf("stored %s", value)
	}
	if got, want := versionOf(t, created), fmt.Sprint(stored.Kvs[0].ModRevision); got != want {
		t.Errorf("resourceVersion is %s, and etcd's revision %s", got, want)
	}
}

func TestNoChangeNoWrite(t *testing.T) {
	s := start(t)
	const secrets = "/api/v1/namespaces/default/secrets"
	// stringData is never stored, so to the tracking of owners it looks new each time.
	secret := step{"PATCH", secrets + "/a?fieldManager=m", apply, `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"a"},"stringData":{"k":"v"}}`, 201, ""}
	play(t, s, secret)
	stale := `[{"op":"replace","path":"/metadata/managedFields/0/time","value":"2020-01-01T00:00:00Z"}]`
	first := play(t, s, step{"PATCH", secrets + "/a", jsonPatch, stale, 200, ""})
	secret.code = 200
	for _, again := range []step{
		secret,
		{"PUT", secrets + "/a", "", first.Body, 200, ""},
		{"PATCH", secrets + "/a", merge, `{}`, 200, ""},
		{"PATCH", secrets + "/a", strategic, `{"type":"Opaque"}`, 200, ""},
	} {
		if got := play(t, s, again); versionOf(t, got) != versionOf(t, first) {
			t.Errorf("%s %s wrote:\n%s", again.method, again.contentType, cmp.Diff(first.Body, got.Body))
		}
	}
}

func TestPatches(t *testing.T) {
	const web, side = deployments + "/web", `{"spec":{"template":{"spec":{"containers":[{"name":"side","image":"busybox"}]}}}}`
	play(t, start(t),
		step{"POST", deployments, "", deployment, 201, `"generation":1`},
		step{"PATCH", web, strategic, side, 200, "nginx"},
		step{"PATCH", web, merge, side, 200, "!nginx"},
		step{"PATCH", web, jsonPatch, `[{"op":"replace","path":"/spec/replicas","value":5}]`, 200, `"generation":4`},
		step{"PATCH", web, jsonPatch, `[{"op":"test","path":"/spec/replicas","value":6}]`, 422, ""},
		step{"PATCH", web, jsonPatch, `{}`, 400, ""},
		step{"PATCH", web, merge, `{`, 400, ""},
		step{"PATCH", web, merge, `{"spec":{"replicas":"many"}}`, 422, `"field":"patch"`},
		step{"PATCH", web + "?fieldValidation=Strict", merge, `{"spec":{"replica":1}}`, 422, "unknown field"},
		step{"PATCH", web + "?fieldValidation=Strict", merge, `{"spec":{},"spec":{}}`, 422, "duplicate field"},
		step{"PATCH", web, "application/json", `{}`, 415, ""},
		step{"PATCH", web, merge, `{"status":{"replicas":7}}`, 200, `!"replicas":7`},
		step{"PATCH", web + "/status", merge, `{"status":{"replicas":7},"spec":{"replicas":8}}`, 200, `!"replicas":8`},
		step{"GET", web + "/scale", "", "", 200, `"spec":{"replicas":5},"status":{"replicas":7`},
		step{"PATCH", web + "/scale", merge, `{"spec":{"replicas":-1}}`, 422, "spec.replicas"},
		step{"PUT", web + "/scale", "", `{"metadata":{"name":"web","resourceVersion":"1"}}`, 409, ""},
		step{"PUT", web + "/scale", "", `{"metadata":{"name":"web"},"spec":{"replicas":2}}`, 200, `"kind":"Scale"`},
		step{"GET", web, "", "", 200, `"subresource":"scale"`},
	)
}

func TestServerSideApply(t *testing.T) {
	const web = deployments + "/web"
	noReplicas := strings.Replace(deployment, `"replicas":3,`, "", 1)
	scale := `{"apiVersion":"autoscaling/v1","kind":"Scale","metadata":{"name":"web"},"spec":{"replicas":9}}`
	play(t, start(t),
		step{"PATCH", web, apply, deployment, 422, "fieldManager"},
		step{"PATCH", web + "/status?fieldManager=a", apply, deployment, 404, ""},
		step{"PATCH", web + "?fieldManager=a", apply, deployment, 201, `"operation":"Apply"`},
		step{"PATCH", web + "/scale?fieldManager=b", apply, scale, 409, `conflict with \"a\"`},
		step{"PATCH", web + "/scale?fieldManager=b&force=true", apply, scale, 200, `"replicas":9`},
		step{"PATCH", web + "?fieldManager=a", apply, deployment, 409, `conflict with \"b\"`},
		step{"PATCH", web + "?fieldManager=a", apply, noReplicas, 200, `"replicas":9`},
		step{"PATCH", web + "?fieldManager=c", apply, "\uFEFFapiVersion: apps/v1\r\nkind: Deployment\r\nmetadata: {name: web, labels: {c: here}}\r\n", 200, `"c":"here"`},
		step{"PATCH", web + "?fieldManager=c", apply, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}", 200, `!"c":"here"`},
	)
}

func TestConcurrentPatchesOnTwoServersLoseNothing(t *testing.T) {
	first := start(t)
	servers := []*apitest.Server{first, apitest.New(t, registry.Config{Etcd: first.Etcd})}
	play(t, first, step{"POST", configMaps, "", named("a"), 201, ""})
	var writers sync.WaitGroup
	for i := range 20 {
		writers.Go(func() {
			if r := servers[i%2].Do("PATCH", configMaps+"/a", fmt.Sprintf(`{"data":{"k%d":"1"}}`, i), "Content-Type", merge); r.Code != http.StatusOK {
				t.Error(r.Body)
			}
		})
	}
	writers.Wait()
	if got := decode[corev1.ConfigMap](t, first.Do("GET", configMaps+"/a", "")); len(got.Data) != 20 {
		t.Errorf("data is %v", got.Data)
	}
}

func TestWritesAreRightWithAStaleCache(t *testing.T) {
	fresh := start(t)
	play(t, fresh, step{"POST", configMaps, "", `{"metadata":{"name":"a"},"data":{"k":"old"}}`, 201, ""})
	stale := apitest.New(t, registry.Config{Etcd: fresh.Etcd})
	stale.FreezeCache(true)
	changed := play(t, fresh,
		step{"POST", configMaps, "", named("b"), 201, ""},
		step{"PATCH", configMaps + "/a", merge, `{"data":{"k":"new"}}`, 200, ""})
	play(t, stale,
		step{"GET", configMaps + "/a?resourceVersion=0", "", "", 200, "old"},
		step{"GET", configMaps + "/a", "", "", 200, "new"},
		step{"GET", configMaps, "", "", 200, `"name":"b"`},
		step{"PUT", configMaps + "/a", "", changed.Body, 200, "new"},             // a conflict, if the cache were believed
		step{"PATCH", configMaps + "/a", merge, `{"data":{"k":"old"}}`, 200, ""}, // no change
		step{"GET", configMaps + "/a", "", "", 200, "old"},
		step{"DELETE", configMaps + "/b", "", "", 200, ""}, // not found
	)
}

func TestServicesNeverShareAnAddressOrPort(t *testing.T) {
	t.Parallel()
	s := apitest.New(t, registry.Config{ServiceCIDR: netip.MustParsePrefix("10.9.0.0/28")})
	service := func(name, more string) string {
		return `{"metadata":{"name":"` + name + `"},"spec":{"type":"NodePort","ports":[{"port":80` + more + `}}`
	}
	var writers sync.WaitGroup
	for i := range 7 { // All that are given out unasked.
		writers.Go(func() { s.Do("POST", services, service(fmt.Sprint("s", i), "}]")) })
	}
	writers.Wait()
	addresses := map[string]bool{}
	for _, each := range decode[corev1.ServiceList](t, s.Do("GET", services, "")).Items {
		addresses[each.Spec.ClusterIP] = true
	}
	if len(addresses) != 8 || !addresses["10.9.0.1"] {
		t.Fatalf("the addresses are %v", addresses)
	}
	play(t, s,
		step{"POST", services, "", service("full", "}]"), 500, "range is full"},
		step{"DELETE", services + "/s0", "", "", 200, ""},
		step{"DELETE", services + "?labelSelector=!provider", "", "", 200, ""},
		step{"POST", services, "", service("a", `,"nodePort":30001}],"clusterIP":"10.9.0.2"`), 201, ""},
		step{"POST", services, "", service("b", `}],"clusterIP":"10.9.0.2"`), 422, "already allocated"},
		step{"POST", services, "", service("b", `}],"clusterIP":"10.8.0.2"`), 422, "range"},
		step{"POST", services, "", service("b", `,"nodePort":30001}]`), 422, "already allocated"},
		step{"POST", services, "", service("b", `,"nodePort":80}]`), 422, "30000-32767"},
		step{"PUT", services + "/a", "", service("a", "}]"), 200, `"nodePort":30001`},
		step{"PATCH", services + "/a", merge, `{"spec":{"type":"ClusterIP"}}`, 200, "!30001"},
		step{"POST", services, "", service("b", `,"nodePort":30001}]`), 201, ""},
		step{"GET", "/apis/networking.k8s.io/v1/ipaddresses/10.9.0.2", "", "", 200, `"name":"a"`},
	)
}
