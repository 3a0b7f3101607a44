package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// TestRecordedAnswers holds our server to what Kubernetes answered. docs/differential.md says how to record anew.
func TestRecordedAnswers(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"objects", "sequences"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newReport(1)
			if err := modes[name].run(t.Context(), options{replay: "testdata/" + name + ".jsonl.gz", kinds: regexp.MustCompile("")}, r); err != nil {
				t.Fatal(err)
			}
			if err := r.verdict(); err != nil {
				var text strings.Builder
				r.print(&text, false)
				t.Errorf("%v\n%s", err, &text)
			}
		})
	}
}

func TestKnownCausesAreDocumented(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../../docs/differences.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, known := range knownCauses {
		if !strings.Contains(string(page), known.name) {
			t.Errorf("docs/differences.md does not say %q", known.name)
		}
	}
}

func TestCompare(t *testing.T) {
	t.Parallel()
	sent := object{"metadata": object{"name": "a"}, "spec": object{"paused": true}}
	created := func(body string, warnings ...string) answer { return reply{201, []byte(body), warnings}.answer(sent) }
	refused := func(field string) answer {
		return reply{code: 422, body: []byte(`{"reason":"Invalid","details":{"causes":[{"reason":"FieldValueRequired","field":"` + field + `"}]}}`)}.answer(sent)
	}
	const plain = `{"metadata":{"name":"a"},"spec":{"paused":true}}`
	for _, c := range []struct {
		theirs, ours answer
		cause        string
		minor        bool
	}{
		{created(plain), created(`{"metadata":{"name":"a","uid":"1","resourceVersion":"2"},"spec":{"paused":true},"status":{}}`), "", false},
		{created(plain, "spec.paused: one wording"), created(plain, "spec.paused: another"), "", false},
		{refused("spec.template.spec.containers[1].name"), created(plain), "201, not 422 lacks spec.containers.name:Required", false},
		{created(`{"metadata":{"name":"a"},"spec":{"paused":true,"replicas":1}}`), created(plain), "stored: lacks spec/replicas", false},
		{created(plain), created(`{"metadata":{"name":"a"}}`), "stored: adds -spec/paused", false},
		{refused("spec.ports[0]"), refused("spec.ports[1]"), "blamed: lacks spec.ports:Required", true},
		{created(plain, "spec.paused: doubtful"), created(plain), "warned: lacks spec.paused", true},
	} {
		if d := compare(c.theirs, c.ours); d.cause != c.cause || d.minor != c.minor {
			t.Errorf("%v against %v: got %+v, want %q with minor %t", c.theirs, c.ours, d, c.cause, c.minor)
		}
	}
}

func TestShrink(t *testing.T) {
	t.Parallel()
	got := shrink([]int{1, 2, 3, 4, 5}, func(steps []int) bool { return slices.Contains(steps, 2) && slices.Contains(steps, 5) })
	if diff := cmp.Diff([]int{2, 5}, got); diff != "" {
		t.Error(diff)
	}
}

func TestVerdict(t *testing.T) {
	t.Parallel()
	r := newReport(1)
	if r.verdict() == nil {
		t.Error("a run of no trials passes")
	}
	r.add("Job create", difference{cause: "422, not 500 adds spec.completions:Required"}, "")
	if err := r.verdict(); err != nil {
		t.Errorf("a known cause fails the run: %v", err)
	}
	few := newReport(1)
	if few.add("Job create", difference{cause: "blamed: adds spec:Invalid", minor: true}, ""); few.verdict() == nil {
		t.Error("any share of wrong field paths passes")
	}
	if r.add("Job create", difference{cause: "201, not 422"}, ""); r.verdict() == nil {
		t.Error("an unknown cause passes")
	}
}
