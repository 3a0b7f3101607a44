package challenge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/shell"
)

const (
	// settleLimit is short because a cluster without quorum or managers never settles.
	settleLimit = 3 * time.Second
	// A check starts programs each time, so the pauses grow.
	firstPause = 500 * time.Millisecond
)

// An attempt is a cluster that has been broken for one answer. One goroutine uses it at a time.
type attempt struct {
	*Challenge
	host   *host.Host
	folder string // the learner's

	backstage string // the folder of the set-up and the checks
	judge     *shell.Shell
	learner   *shell.Shell // plays the author's answers, and knows nothing of the set-up
}

// begin starts a cluster and plays the set-up. The context bounds only that.
func begin(ctx context.Context, c *Challenge, folder string, findable bool) (*attempt, error) {
	a := &attempt{Challenge: c, folder: folder}
	if err := a.open(ctx, findable); err != nil {
		return nil, errors.Join(err, a.close())
	}
	return a, nil
}

func (a *attempt) open(ctx context.Context, findable bool) (err error) {
	if a.backstage, err = os.MkdirTemp("", "minikube-api-challenge-*"); err != nil {
		return err
	}
	options := a.options
	options.Findable = findable
	if a.host, err = host.Start(ctx, options); err != nil {
		return fmt.Errorf("%s: starting its cluster: %w", a.Name, err)
	}
	env := append(a.host.Environ(), "LEARNER_DIR="+a.folder, "LESSON_DIR="+a.dir)
	if a.judge, err = shell.New(context.WithoutCancel(ctx), a.backstage, env); err != nil {
		return err
	}
	if a.learner, err = shell.New(context.WithoutCancel(ctx), a.folder, env); err != nil {
		return err
	}
	if err := a.task.Play(ctx, a.learner); err != nil {
		return err
	}
	for _, section := range a.setUp {
		if err := section.Play(ctx, a.judge); err != nil {
			return fmt.Errorf("the set-up failed: %w", err)
		}
	}
	return nil
}

func (a *attempt) close() (err error) {
	for _, sh := range []*shell.Shell{a.learner, a.judge} {
		if sh != nil {
			sh.Close()
		}
	}
	if a.host != nil {
		err = a.host.Close()
	}
	return errors.Join(err, os.RemoveAll(a.backstage))
}

// withAttempt lends a new attempt in a folder of its own.
func withAttempt(ctx context.Context, c *Challenge, use func(*attempt) error) error {
	folder, err := os.MkdirTemp("", "minikube-api-answer-*")
	if err != nil {
		return err
	}
	a, err := begin(ctx, c, folder, false)
	if err == nil {
		err = errors.Join(use(a), a.close())
	}
	return errors.Join(err, os.RemoveAll(folder))
}

// A Finding is the result of one check.
type Finding struct {
	Claim string
	// Complaint is the author's account of what is still wrong. It is empty if the check passed.
	Complaint string

	cause error // the command that failed, which is for the author's eyes
}

func (f Finding) failed() bool { return f.Complaint != "" }

// A Verdict has a finding for each check.
type Verdict []Finding

func (v Verdict) failures() Verdict {
	return slices.DeleteFunc(slices.Clone(v), func(f Finding) bool { return !f.failed() })
}

// Solved reports whether every check passed.
func (v Verdict) Solved() bool { return len(v) > 0 && len(v.failures()) == 0 }

// check gives an answer some time to take effect. It is right once every check passes in the same round.
func (a *attempt) check(ctx context.Context, patience time.Duration) (Verdict, error) {
	verdict := a.round(ctx)
	deadline := time.Now().Add(patience)
	for pause := firstPause; !verdict.Solved() && time.Now().Before(deadline) && ctx.Err() == nil; pause *= 2 {
		select {
		case <-ctx.Done():
		case <-time.After(min(pause, time.Until(deadline))):
		}
		// Until the check that failed passes, the others need no second look.
		if time.Now().After(deadline) || !a.try(ctx, a.checks[slices.IndexFunc(verdict, Finding.failed)]).failed() {
			verdict = a.round(ctx)
		}
	}
	return verdict, context.Cause(ctx)
}

func (a *attempt) round(ctx context.Context) (verdict Verdict) {
	settling, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	_ = a.host.Cluster.Settle(settling)
	for _, check := range a.checks {
		verdict = append(verdict, a.try(ctx, check))
	}
	return verdict
}

func (a *attempt) try(ctx context.Context, check lesson.Section) Finding {
	if err := check.Play(ctx, a.judge); err != nil {
		return Finding{Claim: check.Title, Complaint: check.Opening(), cause: err}
	}
	return Finding{Claim: check.Title}
}
