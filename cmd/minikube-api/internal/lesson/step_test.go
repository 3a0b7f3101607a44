package lesson

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// counting has three steps, of which none can be done twice.
const counting = offline + `One.
'''console
$ mkdir one
'''
Two.
'''text file=word
two
'''
'''console
$ mkdir $(cat word) \
    -m 755
$ ls
one
two
word
'''
Three.
'''console
$ mkdir three
'''
The end.
`

func TestStepTakesTheLearnersCommands(t *testing.T) {
	t.Parallel()
	path := save(t, offline+"'''console\n$ word=mine\n$ echo $word\nyours\n$ echo unreached\n'''")
	got, err := run(t, Runner{Step: true, In: strings.NewReader("\necho $word |\ncat; word=yours; false\n\nexit\n")}, path)
	want := `Enter runs the command that is shown. Or type it, any of your own, or help.

    $ word=mine
    $ echo $word
> echo $word |
cat; word=yours; false
mine
[1]
    $ echo $word
    yours
    $ echo unreached

FAIL x.md
stopped before the end
`
	if diff := cmp.Diff(want, got); diff != "" || !errors.Is(err, errStopped) {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestStepForgives(t *testing.T) {
	t.Parallel()
	const mismatch = "That is not what the lesson expects"
	for name, c := range map[string]struct {
		typed      string
		mismatches int
		want       string
	}{
		"typing each command":    {"mkdir  one\n$ mkdir $(cat word) -m=755\nls\nmkdir three\n", 0, "PASS"},
		"mending and retrying":   {"mkdir ./one\n\nrmdir one\n\n", 1, "PASS"},
		"going on":               {"mkdir ./one\n\nskip\n", 1, "DONE x.md: 1 of 4 commands were skipped"},
		"starting a step afresh": {"\n\nrm -r one word\n\nafresh\n", 1, "PASS"},
		"nobody left to ask":     {"mkdir ./one\n\n", 1, "FAIL x.md\nx.md:6: "},
		"staying at the end":     {"\n\n\n\necho still *\n", 0, "The end.\n\nPASS x.md\n\n> echo still *\nstill one three two word\n"},
		"asking for help":        {"help\n", 0, "  afresh     start this step again"},
	} {
		got, _ := run(t, Runner{Step: true, In: strings.NewReader(c.typed)}, save(t, counting))
		if strings.Count(got, mismatch) != c.mismatches || !strings.Contains(got, c.want) {
			t.Errorf("%s: want %d mismatches and %q, got:\n%s", name, c.mismatches, c.want, got)
		}
	}
}

func TestFromRunsTheEarlierStepsUnseen(t *testing.T) {
	t.Parallel()
	got, err := run(t, Runner{From: 2}, save(t, counting))
	if err != nil || !strings.HasPrefix(got, "Two.\n") {
		t.Errorf("got %v:\n%s", err, got)
	}
	if _, err := run(t, Runner{From: 4}, save(t, counting)); err == nil || err.Error() != "there is no step 4; the last is 3" {
		t.Errorf("got %v", err)
	}
}

func TestNoPauseComesBetweenCommandsThatGoTogether(t *testing.T) {
	t.Parallel()
	path := save(t, offline+"'''console together\n$ echo one\n$ echo two\n'''\n'''console\n$ echo three\n'''")
	got, _ := run(t, Runner{Step: true, In: strings.NewReader("\nexit\n")}, path)
	if !strings.Contains(got, "\n    two\n") || strings.Contains(got, "\n    three\n") {
		t.Errorf("one Enter should run two commands:\n%s", got)
	}
}

func TestAHiddenFenceIsNoStepAndShowsOnlyWhenItFails(t *testing.T) {
	t.Parallel()
	path := save(t, offline+"'''console\n$ true\n'''\n'''console hidden\n$ mkdir plumbing\n'''\n'''console\n$ test -d p*\n'''")
	if got, err := run(t, Runner{From: 2}, path); err != nil || got != "    $ test -d p*\n\nPASS x.md\n" {
		t.Errorf("got %v:\n%s", err, got)
	}
	got, err := run(t, Runner{Step: true, In: strings.NewReader("mkdir plumbing\n\nrmdir plumbing\n\n")}, path)
	if err != nil || !strings.Contains(got, "could not prepare its next step, which takes this:\n\n    $ mkdir plumbing\n") {
		t.Errorf("got %v:\n%s", err, got)
	}
}
