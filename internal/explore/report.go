package explore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/minikubeapi/minikube-api/internal/terminal"
)

// Result is what came of a plan.
type Result string

// The results.
const (
	Passed      Result = "passed"
	Failed      Result = "failed"
	Alike       Result = "failed alike" // it went wrong as a finding did, and was not run again
	Unconfirmed Result = "unconfirmed"
	NotReached  Result = "not reached"
	NotTried    Result = "not tried"
	suspect     Result = "suspect"
)

const (
	shownSymptoms = 6
	shownDetail   = 16
	shownPlans    = 10
)

// Report is the whole of an exploration.
type Report struct {
	Findings []Finding `json:"findings"`
	Plans    []Outcome `json:"plans"`
	Skipped  []Skipped `json:"skipped"`
	Seconds  float64   `json:"seconds"`
}

// Finding is one cause.
type Finding struct {
	Token    string    `json:"token"`
	Fault    string    `json:"fault"`
	Step     int       `json:"step"` // after which the symptoms showed
	Symptoms []Symptom `json:"symptoms"`
	Requests []string  `json:"requests"`
	Remedy   string    `json:"remedy"`
	// Alike are the tokens of other plans that seem to have the same cause.
	Alike []string `json:"alike,omitempty"`

	mayMend bool // a timer longer than the patience could still put it right
}

// Symptom is something that is wrong, with a diff or some output.
type Symptom struct {
	Text   string   `json:"text"`
	Detail []string `json:"detail,omitempty"`
}

// Outcome is a plan and its result.
type Outcome struct {
	Token   string  `json:"token"`
	Fault   string  `json:"fault"`
	Result  Result  `json:"result"`
	Note    string  `json:"note,omitempty"`
	Seconds float64 `json:"seconds"`
}

// Skipped is a kind of fault that has no place in this controller.
type Skipped struct {
	Fault string `json:"fault"`
	Why   string `json:"why"`
}

func (r *Report) add(trials []*trial) {
	var causes []*trial
	for _, t := range trials {
		if t.result == Failed && !slices.ContainsFunc(causes, func(cause *trial) bool { return sameCause(cause, t) }) {
			causes, r.Findings = append(causes, t), append(r.Findings, t.finding())
		}
	}
	for _, t := range trials {
		if (t.result == Failed || t.result == Alike) && !slices.Contains(causes, t) {
			// It may be like only a trial that is itself like a cause.
			f := &r.Findings[max(0, slices.IndexFunc(causes, func(cause *trial) bool { return sameCause(cause, t) }))]
			t.result, t.note, f.Alike = Alike, t.symptoms[0].text, append(f.Alike, t.plan.token())
		}
		r.Plans = append(r.Plans, Outcome{t.plan.token(), t.plan.sentence(t.changed), t.result, t.note, t.seconds})
	}
}

func (t *trial) finding() Finding {
	f := Finding{
		Token: t.plan.token(), Fault: t.plan.sentence(t.changed), Step: t.step, Requests: t.requests,
		Remedy: remedies[t.plan.fault], mayMend: !t.symptoms[0].beyondRepair(),
	}
	for _, s := range t.symptoms {
		f.Symptoms = append(f.Symptoms, Symptom{s.text, s.detail})
	}
	return f
}

// Text tells a finding. replay turns its token into the way to replay it.
func (f Finding) Text(replay func(token string) string) string {
	lines := []string{f.Fault, "", fmt.Sprintf("  After step %d:", f.Step)}
	if f.Step == 0 {
		lines[2] = "  Before the first step:"
	}
	for _, s := range f.Symptoms[:min(len(f.Symptoms), shownSymptoms)] {
		lines = slices.Concat(lines, indent("    ", s.Text), indent("      ", few(s.Detail, shownDetail)...))
	}
	if more := len(f.Symptoms) - shownSymptoms; more > 0 {
		lines = append(lines, fmt.Sprintf("    (and %d more)", more))
	}
	lines = slices.Concat(lines, []string{"", "  Requests:"}, indent("    ", f.Requests...), []string{"", "  Usual remedy:"})
	lines = append(lines, indent("    ", strings.Split(strings.ReplaceAll(f.Remedy, ". ", ".\n"), "\n")...)...)
	if f.mayMend {
		lines = append(lines, "    If the controller would mend this on a long timer, raise the patience.")
	}
	if lines = append(lines, "", "  Replay: "+replay(f.Token)); len(f.Alike) > 0 {
		lines = append(lines, fmt.Sprintf("  The same went wrong in %s.", count(len(f.Alike), "other plan")))
	}
	return terminal.Text(strings.Join(lines, "\n"))
}

// Summary says what was not shown to pass, and counts the results.
func (r *Report) Summary() string {
	var lines, counts []string
	for _, result := range []Result{Passed, Failed, Unconfirmed, NotReached, NotTried} {
		var plans []string
		for _, p := range r.Plans {
			if p.Result == result || p.Result == Alike && result == Failed {
				plans = append(plans, p.Token+": "+p.Note)
			}
		}
		if len(plans) == 0 {
			continue
		}
		counts = append(counts, fmt.Sprintf("%d %s", len(plans), result))
		switch result {
		case Unconfirmed, NotReached:
			lines = slices.Concat(lines, []string{strings.ToUpper(string(result[:1])) + string(result[1:]) + ":"}, indent("  ", few(plans, shownPlans)...))
		case NotTried:
			counts[len(counts)-1] += " within the budget"
		}
	}
	for _, s := range r.Skipped {
		lines = append(lines, fmt.Sprintf("No place for %s: %s.", s.Fault, s.Why))
	}
	verdict := "Nothing found"
	if len(r.Findings) > 0 {
		verdict = count(len(r.Findings), "finding")
	}
	if len(counts) == 0 {
		counts = []string{"nothing was tried"}
	}
	lines = append(lines, fmt.Sprintf("%s in %s (%.0fs): %s.", verdict, count(len(r.Plans), "plan"), r.Seconds, strings.Join(counts, ", ")))
	return terminal.Text(strings.Join(lines, "\n"))
}

func few(lines []string, n int) []string {
	if len(lines) <= n {
		return lines
	}
	return append(slices.Clone(lines[:n]), fmt.Sprintf("(and %d more)", len(lines)-n))
}

func indent(margin string, lines ...string) (indented []string) {
	for _, line := range lines {
		indented = append(indented, margin+strings.ReplaceAll(line, "\n", "\n"+margin))
	}
	return indented
}
