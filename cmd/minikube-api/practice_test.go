package main

import (
	"encoding/csv"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson/challenge"
	"github.com/minikubeapi/minikube-api/scenarios"
)

// lamp is a challenge that starts no program, with ~~~ for its fences.
const lamp = `---
title: A dark room
level: easy
members: 1
nodes: 0
controllers: none
---
Light the lamp, and keep the fuse.

~~~text file=fuse
whole
~~~

## Set-up

~~~console
$ word=whole
~~~

## Checks

### The lamp is lit

It is dark.

~~~console
$ test -e "$LEARNER_DIR/lamp"
~~~

### The fuse is whole

It has blown.

~~~console
$ test "$(< "$LEARNER_DIR/fuse")" = $word
~~~

## Hints

1. Feel for the switch.
2. It is a file.

## Solution

~~~console
$ echo on > lamp
~~~

## Wrong answer

~~~console
$ echo on > lamp; echo blown > fuse
~~~
`

// sit gives a command its input, and fails unless it succeeds and prints the phrases in that order.
func (s *session) sit(line, input string, phrases ...string) {
	s.t.Helper()
	command := s.command(strings.Fields(line)...)
	command.Stdin = strings.NewReader(input)
	output, err := command.CombinedOutput()
	rest := string(output)
	for _, phrase := range phrases {
		var found bool
		if _, rest, found = strings.Cut(rest, phrase); !found || err != nil {
			s.t.Fatalf("%s: want success and %q, got %v and:\n%s", line, phrase, err, output)
		}
	}
	if left, _ := os.ReadDir(s.tmp); len(left) > 0 {
		s.t.Errorf("%s left behind %v", line, left)
	}
}

// The stage "challenges" of .ci/run verifies them all.
func TestASampleOfTheChallengesIsSound(t *testing.T) {
	t.Parallel()
	newSession(t).expect("practice verify nobody-answers garbled-key --wait 1s", 0, "2 passed, 0 failed")
}

func TestEveryChallengeIsComplete(t *testing.T) {
	t.Parallel()
	all, err := challenge.Load()
	if err != nil || len(all) < 40 {
		t.Fatalf("got %d challenges and %v", len(all), err)
	}
	for _, c := range all {
		page, _ := fs.ReadFile(scenarios.Challenges, "challenges/"+c.Name+".md")
		for _, part := range []string{"\ntitle: ", "\nlevel: ", "\ntopic: ", "\n## Set-up\n", "\n## Hints\n", "\n## Wrong answer\n"} {
			if !strings.Contains(string(page), part) {
				t.Errorf("%s lacks %q", c.Name, part)
			}
		}
		if found, _, _ := newRoot().Find([]string{"practice", c.Name}); found.Name() != "practice" {
			t.Errorf("%s is also the name of a command", c.Name)
		}
	}
}

func TestTheManualsChallengeLoads(t *testing.T) {
	t.Parallel()
	path := newSession(t).save("mine.md", readPage(t, inRepository(t, "docs/challenges.md")).fences["markdown"][0])
	if _, err := challenge.Load(path); err != nil {
		t.Error(err)
	}
}

func TestAMistakeInAChallengeIsNamedWithItsLine(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	for _, c := range []struct{ old, new, want string }{
		{"## Hints", "## Hnits", `:38: unknown heading "Hnits"`},
		{"## Checks", "## Set-up", `:1: this is no challenge`},
		{"## Solution", "## Wrong answer", `:1: a challenge needs a "## Solution"`},
		{"### The lamp is lit", "", ":20: put each check under a ### heading"},
		{"It has blown.", "", ":30: above its commands, a check says what is still wrong"},
		{"console\n$ test -e", "text\n$ test -e", ":22: this check has no console fence"},
		{"1. Feel", "Feel", ":38: the hints are a list"},
		{"level: easy", "level: gentle", `:1: level must be easy, medium or hard, not "gentle"`},
		{"nodes: 0", "profile: quick", ":1: a challenge runs under the realistic profile"},
		{"nodes: 0", "data-dir: kept", ":1: each attempt gets a new cluster"},
		{"text file=fuse\nwhole", "console\n$ true", ":1: the task is only shown"},
	} {
		path := s.save("mine.md", strings.Replace(lamp, c.old, c.new, 1))
		if _, err := challenge.Load(path); err == nil || !strings.Contains(err.Error(), "mine.md"+c.want) {
			t.Errorf("with %q for %q: got %v, want %s", c.new, c.old, err, c.want)
		}
	}
}

func TestVerifyFindsAnUnsoundChallenge(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.save("sound.md", "\ufeff"+strings.ReplaceAll(lamp, "\n", " \r\n"))
	s.save("unbroken.md", strings.Replace(lamp, "file=fuse\nwhole\n~~~\n", "file=fuse\nwhole\n~~~\n~~~text file=lamp\n~~~\n", 1))
	s.save("unsolved.md", strings.Replace(lamp, "echo on > lamp\n", "echo on > lump\n", 1))
	s.save("gullible.md", strings.Replace(lamp, "echo blown", "echo whole", 1))
	s.save("unready.md", strings.Replace(lamp, "word=whole", "false", 1))
	s.expect("practice verify sound.md unbroken.md unsolved.md gullible.md unready.md --wait 0s", 1,
		"PASS sound", "line 49 fails: The fuse is whole", "unbroken.md:1: every check passes untouched",
		`unsolved.md:43: this solution fails the check "The lamp is lit"`, "gullible.md:49: every check passes with this wrong answer",
		"the set-up failed: unready.md:17", "1 passed, 4 failed")
}

func TestAChallengeInItsOwnShell(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.save("lamp.md", lamp)
	s.sit("practice lamp.md", "echo \"[$word]\"\nhint\nhint\nhint\necho on > lamp\necho blown > fuse\ncheck\nsolution\nrestart\necho on > lamp\ncheck\n",
		"A dark room (easy)", "Light the lamp", "\n[]\n", "Hint 1 of 2", "Feel for the switch", "Hint 2 of 2", "It is a file", "There is no other hint",
		"PASS The lamp is lit", "FAIL The fuse is whole", "It has blown", "$ echo on > lamp", "A dark room", "Solved")
}

func (s *session) standing(name string) challenge.Standing {
	s.t.Helper()
	listed, err := s.command("practice", "-o", "json").Output()
	var all []challenge.Standing
	if err != nil || json.Unmarshal(listed, &all) != nil {
		s.t.Fatalf("%v: %s", err, listed)
	}
	return all[slices.IndexFunc(all, func(c challenge.Standing) bool { return c.Name == name })]
}

func TestAChallengeFromAnyTerminal(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.expect("practice check", 1, "no challenge was found")
	s.start("Ctrl-C ends it", "practice", "no-backup", "--no-shell")
	s.expect("practice hint", 0, "Hint 1 of 2")
	s.expect("kubectl delete cronjob backup", 0)
	s.expect("practice check", 1, "FAIL It is due at 02:30")
	s.expect("practice restart", 0, "The backup that never runs")

	// What a crash in the middle of a write would leave.
	progress := filepath.Join(".local", "state", "minikube-api", "progress.jsonl")
	kept, _ := os.ReadFile(filepath.Join(s.home, progress))
	s.save(progress, string(kept)+`{"challenge":"no-ba`+"\x00\x00")

	s.run("kubectl", "patch", "cronjob", "backup", "-p", `spec: {schedule: "30 2 * * *", suspend: false}`)
	s.expect("practice check", 0, "Solved")
	s.expect("practice solution", 0, "30th of February")
	if got := s.standing("no-backup"); got.Status != "solved" || got.Hints != 1 || got.SawSolution {
		t.Errorf("got %+v, want it solved with one hint", got)
	}
	for line := range strings.Lines(s.expect("practice", 0, "is damaged", "hinted", "\n1 of ")) {
		if len(line) > 81 && !strings.HasPrefix(line, "warning") {
			t.Errorf("wider than 80 columns: %s", line)
		}
	}
}

func TestAnExamIsScored(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	for _, level := range []string{"easy", "medium", "hard"} {
		s.save(level+".md", strings.Replace(lamp, "easy", level, 1))
	}
	s.sit("practice exam hard.md easy.md medium.md", "hint\nsolution\nnext\necho on > lamp\nexit\n",
		"question 1 of 3", "no hint in an exam", "no solution in an exam", "question 2 of 3",
		"easy", "1 of 2", "medium", "2 of 2", "hard", "not reached", "Score: 2 of 6 points (33%)")
	s.sit("practice exam easy.md --time 1s", "sleep 600\necho on > lamp\n", "Time is up", "Score: 0 of 1")
}

func TestTheSeedDecidesTheExam(t *testing.T) {
	t.Parallel()
	all, err := challenge.Load()
	if err != nil {
		t.Fatal(err)
	}
	drawn := challenge.Draw(all, 6, 1)
	var levels []string
	for _, c := range drawn {
		levels = append(levels, c.Level)
	}
	if got := strings.Join(levels, " "); got != "easy easy medium medium hard hard" {
		t.Errorf("the levels are %s", got)
	}
	if !slices.Equal(drawn, challenge.Draw(all, 6, 1)) || slices.Equal(drawn, challenge.Draw(all, 6, 2)) {
		t.Error("the same seed should give the same exam, and another seed another")
	}
}

func TestAFolderOfScriptsIsGraded(t *testing.T) {
	t.Parallel()
	s := newSession(t)
	s.save("lamp.md", lamp)
	for name, text := range map[string]string{
		"=1+1.sh":           "exit 3\n",
		"absent/notes.txt":  "",
		"binary.sh":         "\x00\x01",
		"helped/lamp.sh":    "cp bulb lamp\n",
		"helped/bulb":       "on\n",
		"hung.sh":           "sleep 600 &\nsleep 600\n",
		`smith, "jo".sh`:    "\ufeffecho on > lamp\r\n",
		"vandal.sh":         "echo on > lamp; rm fuse\n",
		"README.unanswered": "",
	} {
		s.save(filepath.Join("answers", name), text)
	}
	s.sit("practice grade answers lamp.md --timeout 5s --wait 0s --csv grades.csv --junit grades.xml", "", "2 of 7 solved")
	table, _ := os.ReadFile(filepath.Join(s.home, "grades.csv"))
	rows, err := csv.NewReader(strings.NewReader(string(table))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([][]string{
		{"learner", "challenge", "outcome", "points", "checks_passed", "checks", "remarks"},
		{"'=1+1", "lamp", "unsolved", "0", "1", "2", "Fails: The lamp is lit. The script ended with exit status 3."},
		{"absent", "lamp", "missing", "0", "0", "2", "there is no lamp.sh"},
		{"binary", "lamp", "error", "0", "0", "2", "answers/binary.sh:1: this is not UTF-8 text; save the file as UTF-8"},
		{"helped", "lamp", "solved", "1", "2", "2", ""},
		{"hung", "lamp", "unsolved", "0", "1", "2", "Fails: The lamp is lit. The script was stopped after 5s."},
		{`smith, "jo"`, "lamp", "solved", "1", "2", "2", ""},
		{"vandal", "lamp", "unsolved", "0", "1", "2", "Fails: The fuse is whole."},
	}, rows); diff != "" {
		t.Error(diff)
	}
	if report, _ := os.ReadFile(filepath.Join(s.home, "grades.xml")); !strings.Contains(string(report), `tests="7" failures="5"`) {
		t.Errorf("the JUnit report is:\n%s", report)
	}
}
