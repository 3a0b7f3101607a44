package exploration

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson"
	"github.com/minikubeapi/minikube-api/internal/explore"
	"github.com/minikubeapi/minikube-api/internal/terminal"
)

// logPace is how often a log is told how far the plans have come.
const logPace = 5 * time.Second

// Progress shows each phase on a line. On a terminal the latest plan is under it, and in a log only some are.
type Progress struct {
	Out *os.File

	mu   sync.Mutex
	last time.Time
}

// Say is an explore.Config.Progress.
func (p *Progress) Say(text string, phase bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Clear()
	switch width, _, err := term.GetSize(int(p.Out.Fd())); {
	case !phase && err == nil:
		fmt.Fprint(p.Out, ansi.Truncate(terminal.Line(text), max(width-1, 20), "…"))
	case phase || time.Since(p.last) > logPace:
		fmt.Fprintln(p.Out, terminal.Line(text))
		p.last = time.Now()
	}
}

// Clear takes back the line about the latest plan.
func (p *Progress) Clear() {
	if term.IsTerminal(int(p.Out.Fd())) {
		fmt.Fprint(p.Out, "\r", ansi.EraseEntireLine)
	}
}

func replayFlag(token string) string { return "--replay " + token }

// Print writes a report for people.
func Print(out io.Writer, report *explore.Report) {
	for i, finding := range report.Findings {
		fmt.Fprintf(out, "\nFinding %d. %s\n", i+1, finding.Text(replayFlag))
	}
	fmt.Fprintf(out, "\n%s\n", report.Summary())
}

// WriteJUnit saves a test case for each plan. One that was not shown to pass or to fail is skipped.
func WriteJUnit(path string, report *explore.Report) error {
	var results []lesson.Result
	for _, plan := range report.Plans {
		result := lesson.Result{Name: plan.Token, Took: time.Duration(plan.Seconds * float64(time.Second))}
		switch plan.Result {
		case explore.Passed:
		case explore.Failed:
			i := slices.IndexFunc(report.Findings, func(f explore.Finding) bool { return f.Token == plan.Token })
			result.Err = errors.New(report.Findings[i].Text(replayFlag))
		case explore.Alike:
			result.Err = errors.New(plan.Fault + "\n" + plan.Note)
		default:
			result.Skipped = fmt.Sprintf("%s: %s", plan.Result, plan.Note)
		}
		results = append(results, result)
	}
	return lesson.WriteJUnit(path, "explore", results)
}
