package lesson

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/shell"
)

var (
	errStopped = errors.New("stopped before the end")
	// errAfresh asks for the present step again, on a new cluster.
	errAfresh = errors.New("start the step afresh")
)

var (
	skipWord   = shell.Word{Name: "skip", Help: "go on without the command that is shown"}
	afreshWord = shell.Word{Name: "afresh", Help: "start this step again, on a new cluster that has had the earlier ones"}
	joinWord   = shell.Word{Name: "join", Help: "say how to use this cluster from a second terminal"}
)

// guide takes the learner through one command. Nothing that goes wrong ends the lesson, for as long as there is
// somebody to ask.
func (s *session) guide(ctx context.Context, c *command) error {
	var mismatch error
	for {
		run, err := true, error(nil)
		if !c.urgent || mismatch != nil {
			run, err = s.pause(ctx, c)
		}
		switch {
		case errors.Is(err, io.EOF) && mismatch != nil:
			return mismatch
		case errors.Is(err, io.EOF):
			return s.check(ctx, c)
		case errors.Is(err, errAfresh):
			return err
		case err != nil:
			return errStopped
		case !run:
			s.skipped++
			return nil
		}
		s.prompt.Remember(c.text)
		if mismatch = s.attempt(ctx, c); mismatch == nil || ctx.Err() != nil {
			return mismatch
		}
		s.explain(c, mismatch)
		s.display.command(c)
	}
}

func (s *session) guided() bool { return s.Step && !s.unseen }

// attempt checks a command, which a learner who is being guided can stop without ending the lesson.
func (s *session) attempt(ctx context.Context, c *command) error {
	if s.guided() {
		var stop context.CancelFunc
		ctx, stop = s.prompt.Interruptible(ctx)
		defer stop()
	}
	return s.check(ctx, c)
}

// pause runs the learner's own commands until they ask for the lesson's, or to go on without it.
func (s *session) pause(ctx context.Context, next *command) (run bool, err error) {
	label := fmt.Sprintf("step %d/%d > ", min(s.step, s.lesson.Steps()), s.lesson.Steps())
	for {
		typed, err := s.prompt.Ask(ctx, s.shell, label, skipWord, afreshWord, joinWord)
		switch {
		case err != nil:
			return false, err
		case typed == "":
			s.display.erasePrompt()
			return true, nil
		case sameCommand(typed, next.text):
			return true, nil
		case typed == skipWord.Name:
			return false, nil
		case typed == afreshWord.Name:
			return false, errAfresh
		}
		s.obey(ctx, typed)
		s.display.command(next)
	}
}

// sameCommand overlooks layout, and whether an equals sign or a space follows a flag.
func sameCommand(a, b string) bool {
	plain := func(text string) string {
		words := strings.Split(shell.OneLine(text), " ")
		for i, word := range words {
			if strings.HasPrefix(word, "-") {
				words[i] = strings.Replace(word, "=", " ", 1)
			}
		}
		return strings.Join(words, " ")
	}
	return plain(a) == plain(b)
}

func (s *session) obey(ctx context.Context, typed string) {
	if typed == joinWord.Name {
		s.invite()
		return
	}
	s.prompt.Run(ctx, s.shell, typed)
	s.strayed = true
}

func (s *session) explain(c *command, mismatch error) {
	fmt.Fprintln(s.display.out)
	if errors.Is(mismatch, errStopped) {
		s.display.paragraph(paint(s.display.bad, "Interrupted."))
	} else {
		s.display.paragraph(paint(s.display.bad, "That is not what the lesson expects, which is:") + "\n" + printable(quote(c.want.described())))
	}
	advice := "Enter tries again, `skip` goes on, and `afresh` starts this step again on a new cluster. Or look into it with commands of your own."
	if s.strayed || s.skipped > 0 {
		advice = "What you typed or skipped may have changed the cluster, or done this already. " + advice
	}
	s.display.prose(advice)
}

// invite says how a second terminal can join.
func (s *session) invite() {
	profile := filepath.Join(s.root, "join.sh")
	if err := os.WriteFile(profile, []byte(s.shell.Profile()), 0o600); err != nil {
		s.display.paragraph(printable(err.Error()))
		return
	}
	s.display.paragraph("This gives another terminal the lesson's commands, files and cluster:\n\n  . " + shell.Quote(profile))
}

// stay keeps the cluster until the learner has had enough.
func (s *session) stay(ctx context.Context) {
	fmt.Fprintln(s.Out)
	if s.Keep && !s.lesson.noCluster {
		s.display.paragraph(strings.TrimSpace(s.stage.host.Greeting()))
	}
	if s.Keep && !s.prompt.Terminal() {
		s.display.paragraph("The lesson's files are in " + s.shell.Dir() + ". Ctrl-C ends it all.")
		<-ctx.Done()
		return
	}
	if s.prompt.Terminal() {
		s.display.prose("Everything is as the lesson left it, and yours to try things on. `exit` ends it all.")
	}
	for {
		typed, err := s.prompt.Ask(ctx, s.shell, "$ ", joinWord)
		if err != nil {
			return
		}
		s.obey(ctx, typed)
	}
}
