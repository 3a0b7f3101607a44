package chaos

import (
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/minikubeapi/minikube-api/internal/terminal"
)

// shownViolations is how many of each check's are printed. One cause tends to have many effects.
const shownViolations = 3

// Report is the result of a run.
type Report struct {
	Verdicts        []Verdict
	Faults, Refused int
	Took            time.Duration
	Tally           *Tally
	struck          []time.Duration // when each fault fell, a presenter's too
	// Silences holds, for each kind of fault, how long writes stopped each time.
	Silences map[string][]time.Duration
	// These are the files that were written, if any.
	Schedule, Picture, Profiles string
}

// particulars are what tells two faults of one kind apart.
var particulars = regexp.MustCompile(`[ ,][a-z]+-\d+| [\d.]+m?s$`)

func (r *run) judge(report *Report) (err error) {
	h := &r.history
	report.Faults, report.Refused, report.Silences = len(h.strikes), r.refusals, map[string][]time.Duration{}
	for _, s := range h.strikes[:r.measured] {
		kind := particulars.ReplaceAllString(s.step.String(), "")
		report.Silences[kind] = append(report.Silences[kind], s.silence)
	}
	report.Tally, report.struck = r.tally(), r.struck()
	for _, check := range checks {
		report.Verdicts = append(report.Verdicts, check(h))
	}
	objects := h.byObject()
	i := slices.IndexFunc(report.Verdicts, func(v Verdict) bool { return objects[v.object] != nil })
	if i < 0 {
		return nil
	}
	if report.Picture, err = r.file("history.html"); err != nil {
		return err
	}
	return h.draw(report.Verdicts[i].object, report.Picture)
}

func (r *run) struck() (times []time.Duration) {
	if r.Stage != nil {
		for _, at := range r.Stage.faults() {
			times = append(times, at.Sub(r.began))
		}
		return times
	}
	for _, s := range r.history.strikes {
		times = append(times, s.at)
	}
	return times
}

// Passed reports whether no check found a violation.
func (r *Report) Passed() bool {
	return !slices.ContainsFunc(r.Verdicts, func(v Verdict) bool { return len(v.Violations) > 0 })
}

// Print writes the report for a terminal.
func (r *Report) Print(w io.Writer) error {
	rows := [][]string{{"FAULT", "TIMES", "WRITES STOPPED: MEDIAN", "LONGEST"}}
	for _, kind := range slices.Sorted(maps.Keys(r.Silences)) {
		times := slices.Sorted(slices.Values(r.Silences[kind]))
		rows = append(rows, []string{
			kind, fmt.Sprint(len(times)), times[len(times)/2].Round(time.Millisecond).String(), times[len(times)-1].Round(time.Millisecond).String(),
		})
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\n%s\n\n%s\n", strings.Join(r.headline(), "\n"), r.drawing())
	if r.Faults+r.Refused > 0 {
		_ = terminal.Table(&text, rows) // A Builder takes every write.
		fmt.Fprintf(&text, "\n%d faults in %v; %d steps refused\n", r.Faults, r.Took.Round(time.Second/10), r.Refused)
	}
	text.WriteString("\n")
	for _, v := range r.Verdicts {
		text.WriteString(v.String())
	}
	if r.Schedule != "" {
		fmt.Fprintf(&text, "\nTo play these faults again, give the same cluster flags and --schedule %s\n", r.Schedule)
	}
	if r.Picture != "" {
		fmt.Fprintf(&text, "\nThe history of an object that shows the violation is drawn in %s\n", r.Picture)
	}
	if r.Profiles != "" {
		fmt.Fprintf(&text, "\nThe stacks of the goroutines and of the allocations are in %s\n", r.Profiles)
	}
	_, err := io.WriteString(w, terminal.Text(text.String()))
	return err
}

func (v Verdict) String() string {
	word := "ok"
	if v.Skipped {
		word = "skip"
	} else if len(v.Violations) > 0 {
		word = "FAIL"
	}
	const indent = "        "
	text := fmt.Sprintf("%-4s  %s (%s)\n", word, v.Claim, v.Counts)
	for _, violation := range v.Violations[:min(len(v.Violations), shownViolations)] {
		text += indent + strings.ReplaceAll(violation, "\n", "\n"+indent) + "\n"
	}
	if more := len(v.Violations) - shownViolations; more > 0 {
		text += fmt.Sprintf("%sand %d more\n", indent, more)
	}
	return text
}
