package manifest

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const two = `apiVersion: v1
kind: ConfigMap
metadata:
  name: first
data:
  motto: |
    café
    open
---
apiVersion: v1
kind: Secret
metadata:
  name: second
`

func TestAFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	want, err := Parse("two.yaml", []byte(two))
	if err != nil || len(want) != 2 || want[0].Object.Object["data"].(map[string]any)["motto"] != "café\nopen\n" {
		t.Fatalf("the clean file gives %v, %v", want, err)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(two)
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(two, "\n", "\r\n"),
		"byte-order mark": "\ufeff---\n" + two,
		"UTF-16":          wide,
		"comments first":  "# Licence\n\n---\n" + two + "---\n\n---\n",
		"trailing spaces": strings.NewReplacer("---", "---  ", "v1", "v1  ").Replace(two),
		"no last newline": strings.TrimSpace(two),
	} {
		got, err := Parse("two.yaml", []byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestAFolderGivesItsManifestsInOrder(t *testing.T) {
	pod := `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}}`
	documents, err := Read(fstest.MapFS{
		"app/b.YML":              {Data: []byte(two)},
		"app/a.json":             {Data: []byte(pod + `{"apiVersion": "v1", "kind": "List", "items": [` + pod + `]}`)},
		"app/README.md":          {Data: []byte("not a manifest")},
		"app/kustomization.yaml": {Data: []byte("resources: []")},
		"app/._a.json":           {Data: []byte("\x00")},
		"app/patches/c.yaml":     {Data: []byte("not: this")},
	}, "app")
	if err != nil {
		t.Fatal(err)
	}
	var places []string
	for _, document := range documents {
		places = append(places, document.Place)
	}
	want := []string{"app/a.json, document 1", "app/a.json, document 2, item 1", "app/b.YML, document 1", "app/b.YML, document 2"}
	if diff := cmp.Diff(want, places); diff != "" {
		t.Errorf("the places (-want +got):\n%s", diff)
	}
}

func TestErrorsNameTheCauseAndThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":                            "bad.yaml holds no objects",
		two + "---\nkind: [":                     "bad.yaml, document 3: error converting YAML",
		two + "---\njust words":                  "bad.yaml, document 3: an object needs an apiVersion and a kind",
		"apiVersion: v1\nkind: Pod":              "bad.yaml, document 1: the Pod needs a metadata.name",
		"apiVersion: v1\nkind: List\nitems: [7]": "bad.yaml, document 1, item 1: an object needs",
	} {
		if _, err := Read(fstest.MapFS{"bad.yaml": {Data: []byte(text)}}, "bad.yaml"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}
