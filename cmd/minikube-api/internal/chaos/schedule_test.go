package chaos

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func read(t *testing.T, text string) ([]Step, error) {
	path := filepath.Join(t.TempDir(), "mine.txt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return ReadSchedule(path)
}

func roll(seed uint64, s shape) (steps []Step) {
	d := newDice(seed, s)
	for range 300 {
		steps = append(steps, d.round(9)...)
	}
	return steps
}

func TestASeedGivesOneScheduleThatReadsBack(t *testing.T) {
	used := map[string]bool{}
	for _, size := range []int{0, 1, 3, 5} {
		s := shape{apiServers: []string{"apiserver-1"}, managers: []string{"manager-1"}, election: time.Second}
		for range size {
			s.members = append(s.members, s.spare())
		}
		steps := roll(1, s)
		if !reflect.DeepEqual(steps, roll(1, s)) || reflect.DeepEqual(steps, roll(2, s)) {
			t.Errorf("%d members: the steps do not follow from the seed", size)
		}
		var text strings.Builder
		for _, step := range steps {
			used[step.action] = true
			fmt.Fprintln(&text, step)
		}
		if again, err := read(t, text.String()); err != nil || !reflect.DeepEqual(again, steps) {
			t.Errorf("%d members: the schedule does not read back: %v", size, err)
		}
	}
	for name := range actions {
		if !used[name] {
			t.Errorf("no round has %s", name)
		}
	}
}

func TestAScheduleIsReadAsPeopleSaveIt(t *testing.T) {
	const clean = "member delay leader 40ms\nsleep 1s\nmember heal\nawait\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		clean, wide, "\ufeff" + clean, strings.TrimSpace(clean), strings.ReplaceAll(clean, " ", "\t "),
		strings.ReplaceAll(clean, "\n", "  \r\n\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, "\n", " # why\n"),
	} {
		steps, err := read(t, text)
		if got := fmt.Sprint(steps); got != "[member delay leader 40ms sleep 1s member heal all await]" || steps[1].duration != time.Second {
			t.Errorf("%q gives %s, %v", text, got, err)
		}
	}
}

func TestAMistakeInAScheduleNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"await\r\n\r\nmember explode leader":    `mine.txt:3: there is no step "member explode"`,
		"member":                                `mine.txt:1: there is no step "member"`,
		"member kill":                           `want "member kill WHO..."`,
		"member cut leader":                     `want "member cut WHO WHO"`,
		"await now":                             `want "await"`,
		"sleep 3":                               `the duration is "3"`,
		"sleep -1s":                             `the duration is "-1s"`,
		"# nothing":                             "no steps",
		strings.Repeat(" ", maxScheduleBytes+1): "at most 8 MiB",
	} {
		if _, err := read(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q gives the error %v, want %q", text, err, want)
		}
	}
}
