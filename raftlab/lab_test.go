package raftlab

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	pb "go.etcd.io/raft/v3/raftpb"
)

var update = flag.Bool("update", false, "rewrite the transcripts in testdata")

func newLab(t *testing.T, config Config) *Lab {
	t.Helper()
	l, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func do(t *testing.T, l *Lab, line string) {
	t.Helper()
	if _, err := l.Do(line); err != nil {
		t.Fatalf("%s: %v", line, err)
	}
}

func play(t *testing.T, script string) string {
	t.Helper()
	var transcript strings.Builder
	if err := newLab(t, Config{}).Play(strings.NewReader(script), &transcript); err != nil {
		t.Fatalf("%v, after:\n%s", err, &transcript)
	}
	return transcript.String()
}

// Each file is what Play writes: commands after "> ", and their answers.
func TestTranscripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("no transcripts")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := play(t, commandsIn(string(want)))
			if *update {
				must(os.WriteFile(path, []byte(got), 0o644))
			} else if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestScriptsAsPeopleSaveThem(t *testing.T) {
	want := play(t, "tick 20\npropose é\nshow\n")
	for name, script := range map[string]string{
		"Windows":          "\ufefftick 20\r\npropose é\r\nshow",
		"carriage returns": "tick 20\rpropose é\rshow\r",
		"untidy":           "# an election\n\n  tick\t20  \npropose\u00a0é # a word\nshow\n\n",
	} {
		if diff := cmp.Diff(want, play(t, script)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestMistakesNameTheLineAndChangeNothing(t *testing.T) {
	const setup = "timeout n1; settle; snapshot n1; crash n3\n"
	for line, want := range map[string]string{
		"vote n1":                  `unknown command "vote"; help lists the commands`,
		"crash":                    "usage: crash NODE",
		"heal n1":                  "usage: heal",
		"tick 1001":                `want a number from 1 to 1000, not "1001"`,
		"tick -1":                  `want a number from 1 to 1000, not "-1"`,
		"back 5":                   `want a number from 1 to 4, not "5"`,
		"start 10":                 `want a number from 1 to 9, not "10"`,
		"start 3 x":                `a seed is a whole number, not "x"`,
		"crash n3":                 "n3 is down",
		"crash n4":                 `there is no node "n4"; say n1 to n3, leader or follower`,
		"timeout leader":           "n1 is a leader, which has no election timer",
		"propose n2":               "say what n2 should propose, as in: propose n2 x",
		"propose \x1b[2J":          `a word is up to 16 letters and digits, with any of _ = . - after the first; "\x1b[2J" is not one`,
		"read n1 quickly":          `want local or nothing after the node, not "quickly"`,
		"deliver 999":              `no message "999" is in flight; messages lists them`,
		"drop n1 n2":               `no message "n1 to n2" is in flight; messages lists them`,
		"partition n1 n1":          "n1 is named twice",
		"snapshot n1":              "n1 has applied no entry that a snapshot could replace",
		"add n2":                   "n2 is a member already",
		"add n6":                   `the next new node is n4, not "n6"`,
		"prevote sometimes":        `want on or off, not "sometimes"`,
		strings.Repeat("x", 1<<17): "bufio.Scanner: token too long",
	} {
		l, untouched := newLab(t, Config{}), newLab(t, Config{})
		do(t, untouched, setup)
		if err := l.Play(strings.NewReader(setup+line), io.Discard); err == nil || err.Error() != "line 2: "+want {
			t.Errorf("%.20s: got %v, want line 2: %s", line, err, want)
		}
		if diff := cmp.Diff(untouched.State(), l.State()); diff != "" {
			t.Errorf("%.20s changed the lab:\n%s", line, diff)
		}
	}
}

// No fault that the lab offers makes the library's leader overwrite its log, so this check is tried directly.
func TestALeaderThatOverwritesIsCaught(t *testing.T) {
	l := newLab(t, Config{})
	do(t, l, "timeout n1; settle")
	l.safety.checkAppend(l.nodes[0], []*pb.Entry{{Index: new(uint64(1)), Term: new(uint64(1))}})
	if diff := cmp.Diff([]string{"Leader Append-Only: n1 overwrote its entry 1 while it led term 1"}, l.State().Violations); diff != "" {
		t.Error(diff)
	}
}

func TestAnAnswerSaysWhetherItRefusesAndWhy(t *testing.T) {
	const elected = "timeout n1; settle; "
	for script, want := range map[string]Message{
		"timeout n1; deliver n1 n2": {
			Text: "pre-vote granted, term 1", Why: "it had not voted in term 1, and n1's log (empty) is not behind its own (empty)",
		},
		"prevote off; timeout n1; timeout n2; deliver n1 n2": {
			Text: "vote refused, term 1", Refused: true, Why: "it has voted for itself in term 1",
		},
		elected + "propose a; drop; propose b; deliver n1 n2": {
			Text: "append refused, term 1", Refused: true, Why: "it comes after entry 2 of term 1, but n2 has no entry 2",
		},
		"checkquorum off; " + elected + "isolate n1; timeout n3; timeout n2; settle; heal; propose n1 a; deliver n1 n2": {
			Text: "append refused, term 2", Refused: true, Why: "that is for term 1, and n2 is in term 2",
		},
	} {
		l := newLab(t, Config{})
		do(t, l, script)
		messages := l.State().Messages
		last := messages[len(messages)-1]
		if diff := cmp.Diff(want, Message{Text: last.Text, Refused: last.Refused, Why: last.Why}); diff != "" {
			t.Errorf("%s (-want +got):\n%s", script, diff)
		}
	}
}

// FuzzScripts looks for a script that panics, or that plays otherwise the second time.
func FuzzScripts(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		transcript, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(commandsIn(string(transcript)))
	}
	f.Fuzz(func(t *testing.T, script string) {
		var transcripts [2]strings.Builder
		for i := range transcripts {
			if err := newLab(t, Config{}).Play(strings.NewReader(script), &transcripts[i]); err != nil && !strings.HasPrefix(err.Error(), "line ") {
				t.Errorf("the error names no place: %v", err)
			}
		}
		if diff := cmp.Diff(transcripts[0].String(), transcripts[1].String()); diff != "" {
			t.Error(diff)
		}
	})
}

func commandsIn(transcript string) string {
	var script strings.Builder
	for line := range strings.Lines(transcript) {
		if command, ok := strings.CutPrefix(line, "> "); ok {
			script.WriteString(command)
		}
	}
	return script.String()
}
