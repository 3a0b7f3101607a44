package kinds_test

import (
	"crypto/rand"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/minikubeapi/minikube-api/registry"
	"github.com/minikubeapi/minikube-api/registry/internal/apitest"
	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"k8s.io/apiserver/pkg/authentication/user"
)

var record = flag.String("record", "", "rewrite the answers from the throwaway cluster in this `KUBECONFIG`; see testdata/record")

// TestReference puts the same questions to our server as testdata/record put to Kubernetes 1.34.
// An answer has no prose in it: only codes, field paths, reasons and values.
func TestReference(t *testing.T) {
	t.Parallel()
	config := serverToAsk(t)
	client, err := rest.HTTPClientFor(config)
	must(t, err)
	files, _ := filepath.Glob("testdata/*.yaml")
	if len(files) == 0 {
		t.Fatal("there are no samples")
	}
	run := func(name string, ask func(*interview)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in := &interview{t: t, client: client, host: config.Host}
			ask(in)
			in.compare("testdata/" + name + ".answers")
		})
	}
	run("discovery", (*interview).discovery)
	for _, file := range files {
		run(strings.TrimSuffix(filepath.Base(file), ".yaml"), func(in *interview) {
			for _, s := range readSamples(in.t, file) {
				in.sample(s)
			}
		})
	}
}

func TestEveryStoredKindHasASample(t *testing.T) {
	t.Parallel()
	var sampled []*kinds.Kind
	files, _ := filepath.Glob("testdata/*.yaml")
	for _, file := range files {
		for _, s := range readSamples(t, file) {
			sampled = append(sampled, s.kind)
		}
	}
	for _, kind := range kinds.Builtin().All() {
		// An APIService is not put to the real server, which would dial what it names.
		if kind.Prefix != "" && kind.Resource != "apiservices" && !slices.Contains(sampled, kind) {
			t.Errorf("testdata has no sample of %v", kind.GVK)
		}
	}
}

func serverToAsk(t *testing.T) *rest.Config {
	if *record == "" {
		token, admin := rand.Text(), &user.DefaultInfo{Name: "admin", UID: "admin", Groups: []string{user.SystemPrivilegedGroup}}
		config := apitest.New(t, registry.Config{ServiceCIDR: netip.MustParsePrefix("10.0.0.0/24"), Tokens: map[string]user.Info{token: admin}}).Config
		config.BearerToken = token
		return config
	}
	config, err := clientcmd.BuildConfigFromFlags("", *record)
	must(t, err)
	return config
}

// interview collects one server's answers, as lines of "question => answer".
type interview struct {
	t      *testing.T
	client *http.Client
	host   string
	topic  string
	lines  []string
}

func (in *interview) note(question, format string, values ...any) {
	in.lines = append(in.lines, strings.TrimSpace(in.topic+" "+question+" => "+fmt.Sprintf(format, values...)))
}

func (in *interview) compare(file string) {
	if *record != "" {
		must(in.t, os.WriteFile(file, []byte(strings.Join(in.lines, "\n")+"\n"), 0o644))
		return
	}
	data, err := os.ReadFile(file)
	must(in.t, err)
	want := strings.Split(strings.TrimSpace(string(data)), "\n")
	if len(want) != len(in.lines) {
		in.t.Fatalf("%s has %d answers to %d questions: run testdata/record", file, len(want), len(in.lines))
	}
	for i, line := range in.lines {
		if line != want[i] {
			in.t.Errorf("%s:%d\nwant %s\n got %s", file, i+1, want[i], line)
		}
	}
}

// reply is what a server answered.
type reply struct {
	code int
	body []byte
}

func (in *interview) send(method, path string, body any, accept ...string) reply {
	var text []byte
	if body != nil {
		text = []byte(compact(body))
	}
	request, err := http.NewRequestWithContext(in.t.Context(), method, in.host+path, strings.NewReader(string(text)))
	must(in.t, err)
	request.Header["Content-Type"], request.Header["Accept"] = []string{"application/json"}, accept
	response, err := in.client.Do(request)
	must(in.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	must(in.t, err)
	return reply{response.StatusCode, data}
}

func decode[T any](t *testing.T, r reply) (value T) {
	t.Helper()
	must(t, json.Unmarshal(r.body, &value))
	return value
}

// refusal returns the code, and each field that is blamed with its reason.
func (in *interview) refusal(r reply) string {
	var causes []string
	if details := decode[metav1.Status](in.t, r).Details; details != nil {
		for _, cause := range details.Causes {
			causes = append(causes, cause.Field+":"+strings.TrimPrefix(string(cause.Type), "FieldValue"))
		}
	}
	slices.Sort(causes)
	return fmt.Sprint(r.code, " ", strings.Join(slices.Compact(causes), " "))
}

// discovery notes each resource and subresource of the versions that we serve.
func (in *interview) discovery() {
	var roots []string
	for _, kind := range kinds.Builtin().All() {
		roots = append(roots, root(kind))
	}
	slices.Sort(roots)
	for _, in.topic = range slices.Compact(roots) {
		resources := decode[metav1.APIResourceList](in.t, in.send(http.MethodGet, in.topic, nil)).APIResources
		slices.SortFunc(resources, func(a, b metav1.APIResource) int { return strings.Compare(a.Name, b.Name) })
		for _, r := range resources {
			// There is no real process to reach, and no component to ask.
			if r.Name == "componentstatuses" || slices.Contains([]string{"attach", "exec", "portforward", "proxy"}, filepath.Base(r.Name)) {
				continue
			}
			slices.Sort(r.Verbs)
			in.note(r.Name, "%s %s singular=%s namespaced=%t short=%v categories=%v verbs=%v",
				filepath.Join(r.Group, r.Version), r.Kind, r.SingularName, r.Namespaced, r.ShortNames, r.Categories, []string(r.Verbs))
		}
	}
}

func root(kind *kinds.Kind) string {
	if kind.GVK.Group == "" {
		return "/api/v1"
	}
	return "/apis/" + kind.GVK.GroupVersion().String()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
