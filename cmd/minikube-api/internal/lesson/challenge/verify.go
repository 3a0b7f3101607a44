package challenge

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson"
	"github.com/minikubeapi/minikube-api/internal/terminal"
)

// A Judge tries answers with nobody watching, each on a cluster of its own.
type Judge struct {
	// Patience is how long an answer has to take effect.
	Patience time.Duration
	AtOnce   int
	// Out gets each result as it comes.
	Out io.Writer

	showing sync.Mutex
}

// each calls do for every index, some at once.
func (j *Judge) each(n int, do func(i int)) {
	var group errgroup.Group
	group.SetLimit(j.AtOnce)
	for i := range n {
		group.Go(func() error { do(i); return nil })
	}
	_ = group.Wait()
}

func (j *Judge) show(r lesson.Result, detail string) {
	j.showing.Lock()
	defer j.showing.Unlock()
	word := "PASS"
	if r.Err != nil {
		word, detail = "FAIL", detail+r.Err.Error()+"\n"
	}
	fmt.Fprintf(j.Out, "%s %s (%.1fs)\n", word, terminal.Line(r.Name), r.Took.Seconds())
	for line := range strings.Lines(terminal.Text(detail)) {
		fmt.Fprint(j.Out, "     ", line)
	}
}

// Verify proves that each challenge fails untouched, passes with each solution, and fails on each wrong answer.
func (j *Judge) Verify(ctx context.Context, challenges []*Challenge) []lesson.Result {
	results := make([]lesson.Result, len(challenges))
	j.each(len(challenges), func(i int) {
		began, report := time.Now(), &strings.Builder{}
		err := j.verify(ctx, challenges[i], report)
		results[i] = lesson.Result{Name: challenges[i].ShortName(), Took: time.Since(began), Transcript: report.String(), Err: err}
		j.show(results[i], report.String())
	})
	return results
}

func (j *Judge) verify(ctx context.Context, c *Challenge, report io.Writer) error {
	for i, solution := range c.solutions {
		err := withAttempt(ctx, c, func(a *attempt) error {
			// A learner checks and then goes on, so this also shows that the checks spoil nothing.
			if i == 0 {
				if err := j.refute(ctx, a, c.task, "untouched", report); err != nil {
					return err
				}
			}
			return j.prove(ctx, a, solution)
		})
		if err != nil {
			return err
		}
	}
	for _, wrong := range c.wrongAnswers {
		err := withAttempt(ctx, c, func(a *attempt) error {
			if err := wrong.Play(ctx, a.learner); err != nil {
				return err
			}
			return j.refute(ctx, a, wrong, "with this wrong answer", report)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *Judge) prove(ctx context.Context, a *attempt, solution lesson.Section) error {
	if err := solution.Play(ctx, a.learner); err != nil {
		return err
	}
	verdict, err := a.check(ctx, j.Patience)
	if err == nil && !verdict.Solved() {
		first := verdict.failures()[0]
		return fmt.Errorf("%w\n%w", solution.Errorf("this solution fails the check %q", first.Claim), first.cause)
	}
	return err
}

// refute also reports which check failed, so that the author can see that it is the one that they meant.
func (j *Judge) refute(ctx context.Context, a *attempt, answer lesson.Section, how string, report io.Writer) error {
	verdict, err := a.check(ctx, j.Patience)
	if err != nil {
		return err
	}
	if verdict.Solved() {
		return answer.Errorf("every check passes %s", how)
	}
	if answer.Title != "" {
		how = fmt.Sprintf("line %d", answer.Line)
	}
	fmt.Fprintf(report, "%s fails: %s\n", how, verdict.failures().claims())
	return nil
}

func (v Verdict) claims() string {
	claims := make([]string, len(v))
	for i, f := range v {
		claims[i] = f.Claim
	}
	return strings.Join(claims, "; ")
}
