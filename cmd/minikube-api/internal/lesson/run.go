package lesson

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/dashboard"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/shell"
)

// A Runner runs lessons.
type Runner struct {
	// Host starts a lesson's cluster: host.Start, or something around it.
	Host func(context.Context, host.Options) (*host.Host, error)
	In   io.Reader
	Out  io.Writer

	Step   bool          // ask before each command, and stay at the end
	Keep   bool          // hold the cluster after the end
	Update bool          // rewrite the file, where it would have failed
	From   int           // the first step to show; those before it run unseen
	Pace   time.Duration // the wait before each command

	Dashboard bool // say where the dashboard is, and serve one even with no cluster
}

// A session is one run of one lesson.
type session struct {
	*Runner
	lesson  *Lesson
	display *display
	prompt  *shell.Prompt // if there may be a learner to ask

	// From open until close:
	root  string
	stage stage
	shell *shell.Shell

	step     int                  // the one under way, from 1
	unseen   bool                 // while the steps before the first one to show are run
	strayed  bool                 // the learner has run commands of their own
	page     dashboard.Lesson     // what the dashboard was last told
	skipped  int                  // commands that the learner has left out
	outcomes map[*command]outcome // that Update will write
}

// Run shows a lesson as it runs it. Its verdict is shown too, so an error needs no more printing.
func (r *Runner) Run(ctx context.Context, l *Lesson) Result {
	s := &session{Runner: r, lesson: l, display: newDisplay(r.Out)}
	lasting := ctx
	if r.Step || r.Keep {
		lasting, s.prompt = shell.Open(ctx, r.In, r.Out)
		defer s.prompt.Close()
	}
	if r.Step {
		ctx = lasting
	}
	began := time.Now()
	err := s.open(lasting)
	if err == nil {
		err = s.play(ctx)
	}
	result := Result{Name: l.Path, Took: time.Since(began), Err: err}
	if s.skipped > 0 {
		result.Skipped = fmt.Sprintf("%d of %d commands were skipped", s.skipped, len(l.commands()))
	}
	s.announceEnd(err)
	s.display.verdict(result)
	if s.shell != nil && (r.Keep && !errors.Is(err, errStopped) || r.Step && err == nil) {
		s.stay(lasting)
	}
	if failure := s.close(); failure != nil {
		s.display.verdict(Result{Name: l.Path, Err: failure})
		result.Err = errors.Join(err, failure)
	}
	return result
}

// open makes the lesson's folder, cluster and shell. Whatever it returns, close undoes what it did.
func (s *session) open(ctx context.Context) (err error) {
	s.strayed, s.skipped, s.outcomes = false, 0, map[*command]outcome{}
	if s.root, err = os.MkdirTemp("", "minikube-api-lesson-*"); err != nil {
		return err
	}
	if s.stage, err = s.setStage(ctx, s.lesson, s.root); err != nil {
		return err
	}
	if s.Dashboard {
		s.display.paragraph(s.stage.host.Invitation())
	}
	dir, env := filepath.Join(s.root, "work"), s.stage.env
	if s.lesson.Dir != "" {
		env = append(env, "LESSON_DIR="+s.lesson.Dir)
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	s.shell, err = shell.New(ctx, dir, env)
	return err
}

func (s *session) close() (err error) {
	if s.shell != nil {
		s.shell.Close()
	}
	if s.stage.host != nil {
		err = s.stage.host.Close()
	}
	s.shell, s.stage = nil, stage{}
	return errors.Join(err, os.RemoveAll(s.root))
}

func (s *session) play(ctx context.Context) error {
	switch steps := s.lesson.Steps(); {
	case s.Update && s.lesson.Dir == "":
		return errors.New("a built-in lesson cannot be updated; name a file")
	case s.From > steps:
		return fmt.Errorf("there is no step %d; the last is %d", s.From, steps)
	}
	s.display.title(s.lesson.Title)
	if s.Step {
		s.display.paragraph(paint(s.display.faint, "Enter runs the command that is shown. Or type it, any of your own, or help."))
	}
	err := s.playFrom(ctx, s.From)
	for errors.Is(err, errAfresh) {
		if err = s.close(); err == nil {
			err = s.open(ctx)
		}
		if err == nil {
			err = s.playFrom(ctx, s.step)
		}
	}
	if err != nil || len(s.outcomes) == 0 {
		return err
	}
	s.display.paragraph(fmt.Sprintf("Updated the output under %d of %d commands.", len(s.outcomes), len(s.lesson.commands())))
	return os.WriteFile(s.lesson.Path, s.lesson.updated(s.outcomes), 0o644)
}

// playFrom runs the whole lesson, and shows it from a step on.
func (s *session) playFrom(ctx context.Context, first int) error {
	shown, hidden := s.display, newDisplay(io.Discard)
	defer func() { s.display = shown }()
	s.step = 1
	for _, p := range s.lesson.parts {
		if s.display, s.unseen = shown, s.step < first; s.unseen {
			s.display = hidden
			shown.aside(fmt.Sprintf("catching up: step %d of %d", s.step, first-1))
		}
		err := s.playPart(ctx, p)
		if s.unseen {
			shown.aside("")
		}
		if err != nil {
			return err
		}
		if p.isStep() {
			s.step++
		}
	}
	return nil
}

func (s *session) playPart(ctx context.Context, p part) error {
	s.display.prose(p.prose)
	s.page.Prose = cmp.Or(lastParagraph(p.prose), s.page.Prose)
	if p.file != nil {
		if err := s.write(p.file); err != nil {
			return s.lesson.errorf(p.file.line, "%v", err)
		}
	}
	play := s.playHidden
	if p.isStep() {
		play = s.playCommand
		defer fmt.Fprintln(s.display.out)
	}
	for _, c := range p.commands {
		if err := play(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) playCommand(ctx context.Context, c *command) error {
	s.display.command(c)
	s.announce(c)
	switch {
	case s.guided():
		return s.guide(ctx, c)
	case !s.unseen && !c.urgent:
		select {
		case <-ctx.Done():
			return errStopped
		case <-time.After(s.Pace):
		}
	}
	return s.check(ctx, c)
}

// playHidden shows a command only if it fails and the learner must decide what to do.
func (s *session) playHidden(ctx context.Context, c *command) error {
	shown := s.display
	s.display = newDisplay(io.Discard)
	err := s.attempt(ctx, c)
	if s.display = shown; err == nil || !s.guided() || ctx.Err() != nil {
		return err
	}
	s.display.paragraph("The lesson could not prepare its next step, which takes this:")
	return s.playCommand(ctx, c)
}

// write puts a file in the shell's current folder.
func (s *session) write(f *file) error {
	s.display.file(f)
	path, mode := filepath.Join(s.shell.Dir(), f.name), os.FileMode(0o644)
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
