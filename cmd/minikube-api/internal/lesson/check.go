package lesson

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
)

const (
	// A retried command starts a program each time, so the pauses grow.
	firstPause   = 50 * time.Millisecond
	longestPause = 500 * time.Millisecond
	// shownLines is how much of a failing command's output is quoted.
	shownLines = 100
)

var errTimedOut = errors.New("did not finish in time")

// check runs a command, and returns an error unless it does what the lesson says or the lesson is being updated.
func (s *session) check(ctx context.Context, c *command) error {
	got, err := s.perform(ctx, c)
	s.display.status(got.status)
	switch met := c.want.metBy(got); {
	case ctx.Err() != nil:
		return errStopped
	case err == nil && s.Update && (!met || !c.want.stated && len(got.lines) > 0):
		s.outcomes[c] = got
	case err != nil || !met:
		return s.failure(c, got, err)
	}
	return nil
}

func (s *session) run(ctx context.Context, c *command, show func(string)) (outcome, error) {
	got, err := s.shell.Run(ctx, c.text, show)
	return outcome{lines: got.Lines, status: got.Status}, err
}

// perform runs a command, as often as its fence allows, and shows what it printed the last time.
func (s *session) perform(ctx context.Context, c *command) (got outcome, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, errTimedOut)
	defer cancel()
	if !c.retry {
		return s.run(ctx, c, s.display.output)
	}
	got, err = s.retry(ctx, c)
	s.display.aside("")
	for _, line := range got.lines {
		s.display.output(line)
	}
	return got, err
}

// retry returns the outcome that met the expectation, or else the last whole one.
func (s *session) retry(ctx context.Context, c *command) (outcome, error) {
	began, hide := time.Now(), func(string) {}
	got, err := s.run(ctx, c, hide)
	for pause := firstPause; err == nil && !c.want.metBy(got); pause = min(2*pause, longestPause) {
		s.display.aside(fmt.Sprintf("%snot yet; trying again (%.0fs; Ctrl-C stops)", indent, time.Since(began).Seconds()))
		select {
		case <-ctx.Done():
			return got, nil
		case <-time.After(pause):
		}
		next, failure := s.run(ctx, c, hide)
		if errors.Is(failure, errTimedOut) {
			return got, nil
		}
		got, err = next, failure
	}
	return got, err
}

func (s *session) failure(c *command, got outcome, cutShort error) error {
	what := "did not do what the lesson expects"
	switch {
	case errors.Is(cutShort, errTimedOut):
		what = fmt.Sprintf("did not finish within %s", c.timeout)
	case cutShort != nil:
		what = fmt.Sprintf("was cut short: %v", cutShort)
	case c.retry:
		what += fmt.Sprintf(" within %s", c.timeout)
	}
	return s.lesson.errorf(c.line, "this command %s\n%s\nexpected:\n%s\nactual:\n%s",
		what, hang(indent+"$ ", indent, c.text), quote(c.want.described()), quote(got.transcript()))
}

func quote(lines []string) string {
	if extra := len(lines) - shownLines; extra > 0 {
		lines = append(lines[:shownLines-1:shownLines-1], fmt.Sprintf("(%d more lines)", extra), lines[len(lines)-1])
	}
	return hang(indent, indent, strings.Join(lines, "\n"))
}
