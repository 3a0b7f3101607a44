package lesson

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
)

const (
	// A retried command starts a program each time, so the pauses grow.
	firstPause   = 50 * time.Millisecond
	longestPause = 500 * time.Millisecond
	// shownLines is how much of a failing command's output is quoted.
	shownLines = 100
)

var errTimedOut = errors.New("did not finish in time")

// A Runner runs lessons.
type Runner struct {
	// Host starts a lesson's cluster: hosting.Start, or something around it.
	Host func(context.Context, host.Options) (*host.Host, error)
	In   io.Reader
	Out  io.Writer

	Step   bool // pause before each command
	Keep   bool // hold the cluster after the end
	Update bool // rewrite the file, where it would have failed

	// Interrupts stop the command that the learner typed if one is running, and otherwise the lesson.
	Interrupts <-chan os.Signal
}

// A session is one run of one lesson.
type session struct {
	*Runner
	lesson   *Lesson
	display  *display
	shell    *shell
	dir      string
	input    *bufio.Reader
	typed    atomic.Pointer[context.CancelFunc] // stops the learner's own command, while one runs
	outcomes map[*command]outcome               // that Update will write
}

// Run shows a lesson as it runs it. Its verdict is shown too, so an error needs no more printing.
func (r *Runner) Run(ctx context.Context, l *Lesson) error {
	s := &session{Runner: r, lesson: l, display: newDisplay(r.Out), input: bufio.NewReader(r.In), outcomes: map[*command]outcome{}}
	ctx, stop := s.heedInterrupts(ctx)
	defer stop()
	began := time.Now()
	greeting, closeAll, err := s.open(ctx)
	if err != nil {
		s.display.verdict(Result{Name: l.Path, Err: err})
		return err
	}
	err = s.play(ctx)
	s.display.verdict(Result{Name: l.Path, Took: time.Since(began), Err: err})
	if r.Keep && !errors.Is(err, errStopped) {
		s.linger(ctx, greeting)
	}
	if failure := closeAll(); failure != nil {
		s.display.verdict(Result{Name: l.Path, Err: failure})
		return errors.Join(err, failure)
	}
	return err
}

// open makes the lesson's folder, cluster and shell.
func (s *session) open(ctx context.Context) (greeting string, closeAll func() error, err error) {
	root, err := os.MkdirTemp("", "minikube-api-lesson-*")
	if err != nil {
		return "", nil, err
	}
	stage, err := s.setStage(ctx, s.lesson, root)
	if err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(root))
	}
	closeStage := func() error { return errors.Join(stage.close(), os.RemoveAll(root)) }
	if s.dir = filepath.Join(root, "work"); s.lesson.Dir != "" {
		stage.env = append(stage.env, "LESSON_DIR="+s.lesson.Dir)
	}
	if err = os.Mkdir(s.dir, 0o700); err == nil {
		s.shell, err = newShell(ctx, s.dir, stage.env)
	}
	if err != nil {
		return "", nil, errors.Join(err, closeStage())
	}
	return stage.greeting, func() error { s.shell.close(); return closeStage() }, nil
}

func (s *session) play(ctx context.Context) error {
	if s.Update && s.lesson.Dir == "" {
		return errors.New("a built-in lesson cannot be updated; name a file")
	}
	s.display.title(s.lesson.Title)
	if s.Step {
		s.display.paragraph(paint(s.display.faint, "Enter runs the next command. Before that, type any of your own, or exit."))
	}
	for _, p := range s.lesson.parts {
		if err := s.playPart(ctx, p); err != nil {
			return err
		}
	}
	if len(s.outcomes) == 0 {
		return nil
	}
	s.display.paragraph(fmt.Sprintf("Updated the output under %d of %d commands.", len(s.outcomes), len(s.lesson.commands())))
	return os.WriteFile(s.lesson.Path, s.lesson.updated(s.outcomes), 0o644)
}

func (s *session) playPart(ctx context.Context, p part) error {
	s.display.prose(p.prose)
	if p.file != nil {
		if err := s.write(p.file); err != nil {
			return s.lesson.errorf(p.file.line, "%v", err)
		}
	}
	return s.performAll(ctx, p.commands)
}

// write puts a file in the shell's current folder.
func (s *session) write(f *file) error {
	s.display.file(f)
	path, mode := filepath.Join(s.shell.interpreter.Dir, f.name), os.FileMode(0o644)
	if strings.HasPrefix(f.content, "#!") {
		mode = 0o755
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// A program that another lesson starts just now would inherit the open file, and make it too busy to run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(f.content), mode)
}

func (s *session) performAll(ctx context.Context, commands []*command) error {
	if len(commands) > 0 {
		defer fmt.Fprintln(s.Out)
	}
	for _, c := range commands {
		s.display.command(c)
		if err := s.pause(ctx, c); err != nil {
			return err
		}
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
	}
	return nil
}

// perform runs a command, as often as its fence allows, and shows what it printed the last time.
func (s *session) perform(ctx context.Context, c *command) (got outcome, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, errTimedOut)
	defer cancel()
	if !c.retry {
		return s.shell.run(ctx, c.script, s.display.output)
	}
	got, err = s.insist(ctx, c)
	s.display.aside("")
	for _, line := range got.lines {
		s.display.output(line)
	}
	return got, err
}

// insist returns the outcome that met the expectation, or else the last whole one.
func (s *session) insist(ctx context.Context, c *command) (outcome, error) {
	began, hide := time.Now(), func(string) {}
	got, err := s.shell.run(ctx, c.script, hide)
	for pause := firstPause; err == nil && !c.want.metBy(got); pause = min(2*pause, longestPause) {
		s.display.aside(fmt.Sprintf("%snot yet; trying again (%.0fs)", indent, time.Since(began).Seconds()))
		select {
		case <-ctx.Done():
			return got, nil
		case <-time.After(pause):
		}
		next, failure := s.shell.run(ctx, c.script, hide)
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
	expected := []string{"(any output, and success)"}
	if c.want.stated {
		expected = c.want.transcript()
	}
	return s.lesson.errorf(c.line, "this command %s\n%s\nexpected:\n%s\nactual:\n%s",
		what, hang(indent+"$ ", indent, c.text), quote(expected), quote(got.transcript()))
}

func quote(lines []string) string {
	if extra := len(lines) - shownLines; extra > 0 {
		lines = append(lines[:shownLines-1:shownLines-1], fmt.Sprintf("(%d more lines)", extra), lines[len(lines)-1])
	}
	return hang(indent, indent, strings.Join(lines, "\n"))
}
