package lesson

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/shell"
)

const offline = "---\ncluster: none\n---\n"

func save(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "x.md")
	if err := os.WriteFile(path, []byte(page(text)), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

var timing = regexp.MustCompile(` \([\d.]+s\)`)

// run returns what is shown, with the file called x.md and without timings.
func run(t *testing.T, r Runner, path string) (string, error) {
	var shown strings.Builder
	r.Out = &shown
	err := r.RunAll(t.Context(), []string{path}, 1)[0].Err
	return timing.ReplaceAllString(strings.ReplaceAll(shown.String(), path, "x.md"), ""), err
}

func TestAPipeGetsPlainText(t *testing.T) {
	t.Parallel()
	got, err := run(t, Runner{}, save(t, "---\ntitle: Hello\ncluster: none\n---\nSome *plain*\nwords, `code`, \\* and a [link](b.md).\x1b]0;title\a\n"+`
'''sh file=bin/greet
#!/bin/sh
echo "hello $1"
'''

## Next

| Key | Meaning |
|---|---|
| a | first |

'''console
$ name=world
$ bin/greet $name; printf '\033[31mred\a' >&2; test -f "$LESSON_DIR/x.md" && false
hello world
red...
[1]
'''

1. One
   - nested
2. Two
`))
	want := "Hello\n=====\n\nSome plain words, `code`, * and a link (b.md).\n" + `
    bin/greet
    │ #!/bin/sh
    │ echo "hello $1"

Next
----

    Key   Meaning
    a     first

    $ name=world
    $ bin/greet $name; printf '\033[31mred\a' >&2; test -f "$LESSON_DIR/x.md" && false
    hello world
    red\a
    [1]

  1. One
       - nested
  2. Two

PASS x.md
`
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestLongOutputIsFolded(t *testing.T) {
	for line, want := range map[string]string{
		"it fits ok":              "it fits ok",
		"a line of several words": "a line of\nseveral\nwords",
		"a 0123456789abcdefgh":    "a 01234567\n89abcdef\ngh",
		"多数決多数決多":                 "多数決多数\n決多",
	} {
		if got := fold(line, 10); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFailures(t *testing.T) {
	t.Parallel()
	for fence, want := range map[string]string{
		"console\n$ true\n$ echo a; false\nb":         "x.md:6: this command did not do what the lesson expects\n    $ echo a; false\nexpected:\n    b\nactual:\n    a\n    [1]\n",
		"console\n$ no-such-program":                  "expected:\n    (any output, and success)\nactual:\n    \"no-such-program\": executable file not found in $PATH\n    [127]\n",
		"console timeout=50ms\n$ sleep 600":           "x.md:5: this command did not finish within 50ms\n",
		"console timeout=50ms\n$ while :; do :; done": "x.md:5: this command did not finish within 50ms\n",
		"console retry timeout=1s\n$ echo a\nb":       "expects within 1s\n    $ echo a\nexpected:\n    b\nactual:\n    a\n",
		"console\n$ printf '%5000000s' x":             "this command was cut short: printed more than 4 MiB\n",
	} {
		got, err := run(t, Runner{}, save(t, offline+"'''"+fence+"\n$ echo unreached\n'''"))
		if err == nil || !strings.Contains(got, "FAIL x.md\n") || !strings.Contains(got, want) || strings.Contains(got, "unreached") {
			t.Errorf("%q: want %q, got %v:\n%s", fence, want, err, got)
		}
	}
}

func TestRetryShowsOnlyTheLastAttempt(t *testing.T) {
	t.Parallel()
	got, err := run(t, Runner{}, save(t, offline+"'''console retry\n$ echo try $((n += 1))\ntry 3\n'''"))
	if want := "    $ echo try $((n += 1))\n    try 3\n\nPASS x.md\n"; got != want || err != nil {
		t.Errorf("got %v:\n%s", err, got)
	}
}

func TestUpdate(t *testing.T) {
	t.Parallel()
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(page(offline+text), "\n", "\r\n") }
	path := save(t, windows(`Kept as it is.  
- '''console
  $ echo new
  $ true
  $ echo pod-$$; echo changed
  pod-...
  was

  $ echo same; false
  sa...
  $ true
  gone
  $ printf '$ a\n~~~\n[2]\n'
  '''
`))
	want := windows(`Kept as it is.  
- '''console
  $ echo new
  new
  $ true
  $ echo pod-$$; echo changed
  pod-...
  changed

  $ echo same; false
  sa...
  [1]
  $ true
  [0]
  $ printf '$ a\n~~~\n[2]\n'
  ... a
  ...~~
  [2]
  [0]
  '''
`)
	for _, r := range []Runner{{Update: true}, {}, {Update: true}} {
		shown, err := run(t, r, path)
		got, _ := os.ReadFile(path)
		if diff := cmp.Diff(want, string(got)); diff != "" || err != nil {
			t.Fatalf("%s(-want +got):\n%s", shown, diff)
		}
	}
}

func TestSeveralLessons(t *testing.T) {
	t.Parallel()
	names := []string{save(t, offline+"'''console\n$ echo '<&>'\nno\n'''"), "missing", save(t, offline+"'''console\n$ true\n'''")}
	var shown strings.Builder
	results := (&Runner{Out: &shown}).RunAll(t.Context(), names, 2)
	for _, want := range []string{"FAIL " + names[0], `no lesson or file named "missing"`, "PASS " + names[2], "\n1 passed, 2 failed\n"} {
		if !strings.Contains(shown.String(), want) {
			t.Errorf("want %q in:\n%s", want, &shown)
		}
	}
	path := filepath.Join(t.TempDir(), "results.xml")
	if err := WriteJUnit(path, "lessons", results); err != nil {
		t.Fatal(err)
	}
	var suite junitSuite
	data, _ := os.ReadFile(path)
	if err := xml.Unmarshal(data, &suite); err != nil || suite.Tests != 3 || suite.Failures != 2 ||
		!strings.HasSuffix(suite.Cases[0].Failure.Detail, "actual:\n    <&>") || suite.Cases[2].Failure != nil {
		t.Errorf("%v:\n%s", err, data)
	}
}

// Grading plays one challenge for many learners.
func TestOneLessonPlaysInSeveralShellsAtOnce(t *testing.T) {
	t.Parallel()
	body := parse(t, page(offline+"'''console\n$ echo $WORD > word; test $(< word) = $WORD\n$ test -z \"$(< absent)\" && echo empty\n...absent...\nempty\n'''\n")).Body()
	var players sync.WaitGroup
	for _, word := range []string{"a", "b", "c", "d"} {
		sh, err := shell.New(t.Context(), t.TempDir(), append(os.Environ(), "WORD="+word))
		if err != nil {
			t.Fatal(err)
		}
		defer sh.Close()
		players.Go(func() {
			if err := body.Play(t.Context(), sh); err != nil {
				t.Error(err)
			}
		})
	}
	players.Wait()
}
