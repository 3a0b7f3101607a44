package explain

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/minikubeapi/minikube-api/internal/manifest"
	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
)

func note(name, data string) string {
	return clustertest.Object("v1", "ConfigMap", name, "data: {"+data+"}")
}

func TestReasons(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	kubectl := newKubectl(t, c)
	expect := func(text string, options Options, want ...string) {
		t.Helper()
		documents, err := manifest.Parse("file", []byte(text))
		c.Must(err)
		plans, err := Explain(t.Context(), c.RESTConfig(), documents, options)
		var got []string
		for _, row := range Table(plans, options) {
			got = append(got, strings.Join(row, " | "))
		}
		if err != nil {
			got = []string{err.Error()}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}

	c.Must(kubectl(note("a", "same: s, edited: e, changed: c, dropped: d, nulled: x")))
	c.Patch("configmaps/a", "data: {edited: E, theirs: t}")
	expect(note("a", "same: s, edited: e, changed: C, added: <a>, nulled: null"), Options{},
		`FIELD | LAST APPLIED | LIVE | FILE | RESULT | REASON`,
		`.data.added | - | - | "<a>" | "<a>" | added by the file`,
		`.data.changed | "c" | "c" | "C" | "C" | changed by the file`,
		`.data.dropped | "d" | "d" | - | - | dropped from the file, so removed`,
		`.data.edited | "e" | "E" | "e" | "e" | changed by somebody else, and put back`,
		`.data.nulled | "x" | "x" | null | - | null in the file, so removed`,
		`.data.same | "s" | "s" | "s" | "s" | already as in the file`,
		`.data.theirs | - | "t" | - | "t" | in neither file, so kept`,
		`configmap/a: apply would change 5 fields`)

	c.Must(kubectl(note("b", "both: b, dropped: d"), "--server-side"))
	c.Must(kubectl(note("b", "both: b, agreed: a, fought: f"), "--server-side", "--field-manager=ada"))
	expect(note("b", "agreed: a, fought: F"), Options{ServerSide: true},
		`FIELD | OWNERS | LIVE | FILE | IF FORCED | REASON`,
		`.data.agreed | ada | "a" | "a" | "a" | already as in the file, so shared with ada`,
		`.data.both | ada,kubectl | "b" | - | "b" | kept for ada`,
		`.data.dropped | kubectl | "d" | - | - | dropped from the file, so removed`,
		`.data.fought | ada | "f" | "F" | "F" | conflict with ada`,
		`configmap/b: apply would be refused over 1 field, unless it has --force-conflicts`)

	expect(clustertest.Object("v1", "Secret", "c", "stringData: {a: b}"), Options{Namespace: "kube-system"},
		`FIELD | LAST APPLIED | LIVE | FILE | RESULT | REASON`,
		`.data.a | - | - | - | "Yg==" | set by the server`,
		`.stringData.a | - | - | "b" | - | the server rewrites or ignores the file's value`,
		`.type | - | - | - | "Opaque" | set by the server`,
		`secret/c: apply would create it`)

	expect(note("d, namespace: default", ""), Options{Namespace: "shop"},
		`file, document 1 (ConfigMap d): it names the namespace "default", and --namespace is "shop"`)
	expect(note("d", ""), Options{Namespace: "shop"}, `file, document 1 (ConfigMap d): namespaces "shop" not found`)
}
