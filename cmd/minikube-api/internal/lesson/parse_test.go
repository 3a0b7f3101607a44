package lesson

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// page lets a test write a fence's backticks, which a raw string cannot hold, as three apostrophes.
func page(text string) string { return strings.ReplaceAll(text, "'''", "```") }

func parse(t *testing.T, text string) *Lesson {
	t.Helper()
	l, err := Parse("x.md", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestMistakesNameTheirLine(t *testing.T) {
	const good = "'''console\n$ true\n'''\n"
	for text, want := range map[string]string{
		"":                                     "x.md:1: there is no command to run",
		"Prose.\n'''sh\nkubectl get pods\n'''": "x.md:1: there is no command to run",
		"---\ntitle: A\n" + good:               "x.md:1: the front matter that starts here needs a closing ---",
		"---\norder: 1\ntitle: a: b\n---\n" + good:                 "x.md:3: the front matter is not YAML: mapping values are not allowed",
		"---\njust words\n---\n" + good:                            "x.md:2: front matter is made of lines like",
		"---\ntitle: A\ntitle: B\n---\n" + good:                    "x.md:3: title is set twice",
		"---\ntitle:\n---\n" + good:                                "x.md:2: title needs a plain value",
		"---\norder: first\n---\n" + good:                          `x.md:2: order must be a whole number, not "first"`,
		"---\n\nmembres: 5\n---\n" + good:                          `x.md:3: unknown key "membres"`,
		"---\nmembers: many\n---\n" + good:                         `x.md:2: members cannot be "many"`,
		"---\ncluster: big\n---\n" + good:                          "x.md:2: cluster can only be none",
		"---\ncluster: none\nnodes: 1\n---\n" + good:               "x.md:3: nodes configures a cluster",
		good + "'''console\n$ true\n":                              "x.md:4: this fence is never closed",
		good + "'''console\n'''":                                   "x.md:4: this console fence has no command",
		"'''console again\n$ true\n'''":                            `x.md:1: unknown option "again"`,
		"'''console timeout=5\n$ true\n'''":                        "x.md:1: timeout must be a duration",
		"'''console\n\nkubectl get pods\n'''":                      `x.md:3: expected a command, which starts with "$ "`,
		"'''console\n$ # hm\n'''":                                  "x.md:2: there is no command after the $",
		"'''console\n$ true\n$ echo 'a\nb\n'''":                    "x.md:3: reached EOF without closing quote",
		"'''console\n$ if true\nthen )\n'''":                       "x.md:3: ",
		good + "'''consloe\n$ false\n'''":                          `x.md:4: this fence has commands but is marked "consloe"`,
		good + "'''\n$ false\n'''":                                 "x.md:4: this fence has commands but is marked",
		good + "'''yaml file=../a\nb\n'''":                         "x.md:4: file=../a must name a file within",
		good + "'''yaml file = a\nb\n'''":                          "x.md:4: write file=NAME last",
		"'''console\n$ cat <<END\n'''":                             "x.md:2: this here-document is never closed",
		"'''console\n$ echo '" + strings.Repeat("\n", 999) + "'''": "x.md:2: this command goes on for more than 500 lines",
		good + "caf\xe9":                                           "x.md:4: this is not UTF-8 text",
		good + strings.Repeat("a", maxSourceBytes):                 "x.md: a lesson may be at most 1 MiB",
	} {
		if _, err := Parse("x.md", []byte(page(text))); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %s", text, err, want)
		}
	}
}

func TestDescriptiveKeysAreKeptAndMisspeltSettingsAreNot(t *testing.T) {
	const body = "\n---\n```console\n$ true\n```\n"
	l := parse(t, "---\nauthor: A. Teacher\ntags: [etcd, raft]\nlinks: {home: here}\ndraft:\ncluster: none"+body)
	if got := slices.Concat(l.About["author"], l.About["tags"]); !slices.Equal(got, []string{"A. Teacher", "etcd", "raft"}) {
		t.Errorf("got %q", got)
	}
	for key := range strings.FieldsSeq("notes owner date time name number module model lesson license level duration description version subtitle max-score") {
		parse(t, "---\n"+key+": 1"+body)
	}
	for key, meant := range map[string]string{
		"member": "members", "Members": "members", "etcd-members": "members", "ndoes": "nodes", "node": "nodes", "titel": "title",
		"electionTimeout": "election-timeout", "heartbeat": "heartbeat-interval", "controllrs": "controllers", "--profile": "profile",
		"api_servers": "apiservers",
	} {
		if _, err := Parse("x.md", []byte("---\n"+key+": 1"+body)); err == nil || !strings.Contains(err.Error(), "did you mean "+meant+"?") {
			t.Errorf("%s: got %v, want %s", key, err, meant)
		}
	}
}

const sample = `---
title: 多数決
members: 5
---
Où est le quorum ?

'''yaml file=dir/a.yaml
a: é
'''

1. In a list:

   '''console retry timeout=5s
   $ echo one \
     two |
     cat
   one two

   $ cat <<END
   $ not a command
   END
   ...
   [0]
   '''
`

// summary is all that a lesson will do.
func summary(l *Lesson) (lines []any) {
	lines = append(lines, l.Title, l.options.Members)
	for _, p := range l.parts {
		if lines = append(lines, strings.TrimSpace(p.prose)); p.file != nil {
			lines = append(lines, p.file.name, p.file.content)
		}
		for _, c := range p.commands {
			lines = append(lines, c.line, c.text, c.retry, c.timeout.String(), c.want.transcript())
		}
	}
	return lines
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := []any{
		"多数決", 5, "Où est le quorum ?", "dir/a.yaml", "a: é\n", "1. In a list:",
		14, "echo one \\\n  two |\n  cat", true, "5s", []string{"one two"},
		19, "cat <<END\n$ not a command\nEND", true, "5s", []string{"..."}, "",
	}
	clean := page(sample)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"clean":            clean,
		"Windows":          "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"carriage returns": strings.ReplaceAll(clean, "\n", "\r"),
		"trailing spaces":  strings.ReplaceAll(clean, "\n", " \t\n"),
		"no last newline":  strings.TrimSpace(clean),
		"from a web page":  strings.Replace(clean, "$ ", "$\u00a0", 1),
		"UTF-16":           wide,
	} {
		if diff := cmp.Diff(want, summary(parse(t, text))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestExpectations(t *testing.T) {
	for _, c := range []struct {
		want, got string
		status    int
		met       bool
	}{
		{"", "anything", 0, true},
		{"", "", 1, false},
		{"[0]", "", 0, true},
		{"[0]", "something", 0, false},
		{"no\n[1]", "no", 1, true},
		{"no\n[1]", "no", 2, false},
		{"no", "no", 1, false},
		{"[1]\n[0]", "[1]", 0, true},
		{"a b", "  a \t b\n", 0, true},
		{"a b", "ab", 0, false},
		{"a", "a\nb", 0, false},
		{"a\nb", "a", 0, false},
		{"a\nb", "b\na", 0, false},
		{"a.c", "abc", 0, false},
		{"a...", "a", 0, true},
		{"a...", "ba", 0, false},
		{"...a", "ab", 0, false},
		{"a...b...b", "abxb", 0, true},
		{"ab...ba", "aba", 0, false},
		{"a...b", "a\nb", 0, false},
		{"...", "", 0, true},
		{"...\na\nb\n...", "a\na\nb\nc", 0, true},
		{"...\na\nb", "a\nb\nc", 0, false},
	} {
		lines := func(text string) []string { return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' }) }
		if met := parseExpectation(lines(c.want)).metBy(outcome{lines(c.got), c.status}); met != c.met {
			t.Errorf("%q against %q with status %d: got %v", c.want, c.got, c.status, met)
		}
	}
}
