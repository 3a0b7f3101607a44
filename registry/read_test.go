package registry_test

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
)

func compact(t *testing.T, s *apitest.Server) {
	t.Helper()
	revision, _ := strconv.ParseInt(versionOf(t, s.Do("GET", configMaps, "")), 10, 64)
	if _, err := s.Etcd.Compact(t.Context(), revision); err != nil {
		t.Fatal(err)
	}
}

func TestPagesAreOfOneRevision(t *testing.T) {
	s := start(t)
	var odd []string
	for i := range 12 {
		name := fmt.Sprintf("c%02d", i)
		play(t, s, step{"POST", configMaps, "", fmt.Sprintf(`{"metadata":{"name":%q,"labels":{"odd":"%d"}}}`, name, i%2), 201, ""})
		if i%2 == 1 {
			odd = append(odd, name)
		}
	}
	for limit := 1; limit <= 7; limit++ {
		var got []string
		options := metav1.ListOptions{LabelSelector: "odd=1", Limit: int64(limit)}
		for more := true; more; more = options.Continue != "" {
			page, err := s.Client.CoreV1().ConfigMaps("").List(t.Context(), options)
			if err != nil || len(page.Items) > limit {
				t.Fatal(page, err)
			}
			for _, item := range page.Items {
				got = append(got, item.Name)
			}
			options.Continue = page.Continue
			s.Do("DELETE", configMaps+"/c11", "")
		}
		if diff := cmp.Diff(odd, got); diff != "" {
			t.Errorf("pages of %d: %s", limit, diff)
		}
		odd = slices.DeleteFunc(odd, func(name string) bool { return name == "c11" })
	}

	first := decode[corev1.ConfigMapList](t, play(t, s, step{"GET", configMaps + "?limit=4", "", "", 200, `"remainingItemCount":7`}))
	exact := configMaps + "?resourceVersionMatch=Exact&resourceVersion=" + first.ResourceVersion
	play(t, s, step{"DELETE", configMaps + "/c05", "", "", 200, ""}, step{"GET", exact, "", "", 200, "c05"})
	compact(t, s)
	expired := play(t, s,
		step{"GET", exact, "", "", 410, "Expired"},
		step{"GET", configMaps + "?continue=rubbish", "", "", 400, ""},
		step{"GET", configMaps + "?continue=" + first.Continue, "", "", 410, "Expired"})
	play(t, s, step{"GET", configMaps + "?limit=1&continue=" + decode[metav1.Status](t, expired).Continue, "", "", 200, "c04"})
}

func TestFieldSelectors(t *testing.T) {
	where := func(selector string) string { return pods + "?fieldSelector=" + url.QueryEscape(selector) }
	play(t, start(t),
		step{"POST", pods, "", pod("a", `,"nodeName":"n"`), 201, ""},
		step{"POST", pods, "", pod("ab", ""), 201, ""},
		step{"GET", where("metadata.name=a"), "", "", 200, `!"ab"`},
		step{"GET", where("spec.nodeName=n"), "", "", 200, `!"ab"`},
		step{"GET", where("spec.nodeName!=n,metadata.namespace=default"), "", "", 200, `"ab"`},
		step{"GET", where("spec.image=x"), "", "", 400, "field label not supported"},
	)
}

func expect(t *testing.T, w watch.Interface, want ...string) {
	t.Helper()
	for _, want := range want {
		event := <-w.ResultChan()
		got := fmt.Sprint(event.Type, " ", event.Object)
		if obj, ok := event.Object.(*corev1.ConfigMap); ok {
			got = strings.TrimSpace(fmt.Sprint(event.Type, " ", obj.Name, obj.Annotations[metav1.InitialEventsAnnotationKey]))
		}
		if got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestWatch(t *testing.T) {
	for _, mediaType := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
		t.Run(mediaType, func(t *testing.T) {
			s := start(t)
			config := rest.CopyConfig(s.Config)
			config.ContentType = mediaType
			open := func(options metav1.ListOptions) watch.Interface {
				w, err := kubernetes.NewForConfigOrDie(config).CoreV1().ConfigMaps("default").Watch(t.Context(), options)
				if err != nil {
					t.Fatal(err)
				}
				return w
			}
			from := versionOf(t, play(t, s, step{"POST", configMaps, "", named("a"), 201, ""}))
			streamed := open(metav1.ListOptions{
				SendInitialEvents: new(true), AllowWatchBookmarks: true, ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan,
			})
			play(t, s,
				step{"PATCH", configMaps + "/a", merge, `{"metadata":{"labels":{"on":"1"}}}`, 200, ""},
				step{"PATCH", configMaps + "/a", merge, `{"data":{"k":"v"}}`, 200, ""},
				step{"PATCH", configMaps + "/a", merge, `{"metadata":{"labels":null}}`, 200, ""},
				step{"POST", "/api/v1/namespaces/kube-system/configmaps", "", named("elsewhere"), 201, ""})
			if _, err := s.Etcd.Delete(t.Context(), "/registry/configmaps/default/a"); err != nil {
				t.Fatal(err)
			}
			expect(t, streamed, "ADDED a", "BOOKMARK true", "MODIFIED a", "MODIFIED a", "MODIFIED a", "DELETED a")
			expect(t, open(metav1.ListOptions{ResourceVersion: from, LabelSelector: "on"}), "ADDED a", "MODIFIED a", "DELETED a")
			expect(t, open(metav1.ListOptions{ResourceVersion: from, LabelSelector: "off", AllowWatchBookmarks: true, TimeoutSeconds: new(int64(3))}), "BOOKMARK")

			compact(t, s)
			if event := <-open(metav1.ListOptions{ResourceVersion: from}).ResultChan(); !apierrors.IsResourceExpired(apierrors.FromObject(event.Object)) {
				t.Errorf("after compaction: %v", event)
			}
		})
	}
}

func TestForms(t *testing.T) {
	s := start(t)
	play(t, s, step{"POST", configMaps, "", `{"metadata":{"name":"a"},"data":{"k":"v"}}`, 201, ""})
	const as = "application/json;g=meta.k8s.io;v=v1;as="
	for _, c := range []struct{ path, accept, has string }{
		{"/a", "application/yaml", "kind: ConfigMap\n"},
		{"", "application/yaml", "kind: ConfigMapList\n"},
		{"/a?pretty=true", "*/*", "\n  \"kind\": \"ConfigMap\""},
		{"/a", as + "Table", `"cells":["a",1,`},
		{"?includeObject=Object", as + "Table", `"data":{"k":"v"}`},
		{"/a", as + "PartialObjectMetadata", `"kind":"PartialObjectMetadata"`},
		{"", as + "PartialObjectMetadataList", `"name":"a"`},
		{"", "text/csv", "NotAcceptable"},
	} {
		if got := s.Do("GET", configMaps+c.path, "", "Accept", c.accept).Body; !strings.Contains(got, c.has) {
			t.Errorf("%s as %s lacks %q: %s", c.path, c.accept, c.has, got)
		}
	}
}

func TestEveryDiscoveredResourceIsServed(t *testing.T) {
	s := start(t)
	var found [2][]string
	for i, legacy := range []bool{false, true} {
		client := discovery.NewDiscoveryClientForConfigOrDie(s.Config)
		client.UseLegacyDiscovery = legacy
		_, lists, err := client.ServerGroupsAndResources()
		if err != nil {
			t.Fatal(err)
		}
		for _, list := range lists {
			root := strings.Replace("/apis/"+list.GroupVersion, "/apis/v1", "/api/v1", 1)
			for _, resource := range list.APIResources {
				found[i] = append(found[i], fmt.Sprint(root, resource.Name, resource.Kind, resource.Namespaced, resource.Verbs))
				if legacy && slices.Contains(resource.Verbs, "list") {
					play(t, s,
						step{"GET", root + "/" + resource.Name, "", "", 200, resource.Kind + "List"},
						step{"GET", "/openapi/v3" + root, "", "", 200, `"kind":"` + resource.Kind + `"`})
				}
			}
		}
		slices.Sort(found[i])
	}
	if diff := cmp.Diff(found[0], found[1]); diff != "" || len(found[0]) < 90 {
		t.Errorf("%d resources; aggregated and plain discovery differ by %s", len(found[0]), diff)
	}
}

func TestAReviewHasNoTable(t *testing.T) {
	const question = `{"spec": {"nonResourceAttributes": {"path": "/", "verb": "get"}}}`
	got := start(t).Do("POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", question, "Accept", "application/json;as=Table;v=v1;g=meta.k8s.io")
	if got.Code != 406 {
		t.Errorf("the answer is %d %s", got.Code, got.Body)
	}
}
