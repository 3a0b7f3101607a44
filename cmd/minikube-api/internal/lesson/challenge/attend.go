package challenge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/shell"
	"github.com/minikubeapi/minikube-api/internal/terminal"
)

// Attend shows the task, and takes the learner's commands until they leave or an exam's time is up. If in is nil,
// the learner works from other terminals until ctx ends.
func (s *Session) Attend(ctx context.Context, in io.Reader, out io.Writer) error {
	var prompt *shell.Prompt
	if in != nil {
		ctx, prompt = shell.Open(ctx, in, out)
		defer prompt.Close()
	}
	if s.exam != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, s.exam.deadline)
		defer cancel()
	}
	s.answer(ctx, "task", out)
	var err error
	if prompt == nil {
		fmt.Fprintf(out, "In any terminal, use minikube-api kubectl and minikube-api practice check.\n"+
			"For plain kubectl there, and for helm or k9s:\n\n  . %s\n\nCtrl-C ends it.\n", shell.Quote(s.profile()))
		<-ctx.Done()
	} else {
		err = s.converse(ctx, prompt, out)
	}
	if err = errors.Join(err, s.stopServing()); err != nil || s.exam == nil {
		return err
	}
	return s.handIn(context.WithoutCancel(ctx), out)
}

func (s *Session) converse(ctx context.Context, prompt *shell.Prompt, out io.Writer) error {
	folder, _ := s.place()
	sh, err := shell.New(ctx, folder, s.env)
	if err != nil {
		return err
	}
	defer sh.Close()
	if s.exam == nil {
		fmt.Fprint(out, "Type commands. check judges your work, hint helps, and help lists the rest.\n\n")
	} else {
		fmt.Fprint(out, "Type commands. check judges your work, next goes on for good, and exit hands in.\n\n")
	}
	for {
		_, label := s.place()
		typed, err := prompt.Ask(ctx, sh, label, Words...)
		if errors.Is(err, shell.ErrExit) || errors.Is(err, io.EOF) || ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		// Another terminal may have moved the session on.
		if now, _ := s.place(); now != folder {
			if _, err := sh.Run(ctx, "cd "+shell.Quote(now), func(string) {}); err != nil {
				return err
			}
			folder = now
		}
		if slices.ContainsFunc(Words, func(w shell.Word) bool { return w.Name == typed }) {
			command, stop := prompt.Interruptible(ctx)
			s.answer(command, typed, out)
			stop()
		} else if typed != "" {
			prompt.Run(ctx, sh, typed)
		}
	}
}

// place returns the learner's folder, and the label of their prompt.
func (s *Session) place() (folder, label string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e := s.exam; e != nil {
		return s.attempt.folder, fmt.Sprintf("%d/%d, %s left> ", len(e.verdicts)+1, len(e.Questions), e.left())
	}
	return s.attempt.folder, terminal.Line(s.attempt.ShortName()) + "> "
}

func (s *Session) answer(ctx context.Context, word string, out io.Writer) {
	if reply, err := s.do(ctx, word); err == nil {
		reply.Show(out)
	} else if ctx.Err() == nil {
		fmt.Fprintln(out, terminal.Text(err.Error()))
	}
}
