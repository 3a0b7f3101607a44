package lesson

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

var errStopped = errors.New("stopped before the end")

func (s *session) heedInterrupts(ctx context.Context) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var heeding sync.WaitGroup
	heeding.Go(func() {
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-s.Interrupts:
				if stopTyped := s.typed.Load(); stopTyped != nil {
					(*stopTyped)()
				} else {
					cancel()
				}
			}
		}
	})
	return ctx, func() { cancel(); heeding.Wait() }
}

// pause lets the learner run commands until they enter an empty line. Once input ends, so do the pauses.
func (s *session) pause(ctx context.Context, next *command) error {
	for s.Step {
		typed, err := s.ask(ctx, "(Enter to run) > ")
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil || typed == "exit":
			return errStopped
		case typed == "":
			s.display.erasePrompt()
			return nil
		}
		s.runTyped(ctx, typed)
		s.display.command(next)
	}
	return nil
}

// linger keeps the cluster until the learner has had enough.
func (s *session) linger(ctx context.Context, greeting string) {
	fmt.Fprintln(s.Out)
	s.display.paragraph(strings.TrimSpace(greeting))
	s.display.paragraph("The lesson's files are in " + s.dir + ". Ctrl-C ends it all.")
	if in, ok := s.In.(*os.File); !ok || !term.IsTerminal(int(in.Fd())) {
		<-ctx.Done()
		return
	}
	for {
		typed, err := s.ask(ctx, "$ ")
		if err != nil || typed == "exit" {
			return
		}
		s.runTyped(ctx, typed)
	}
}

// ask reads one command, which may take several lines.
func (s *session) ask(ctx context.Context, prompt string) (typed string, err error) {
	for {
		s.display.aside(indent + prompt)
		line, err := s.readLine(ctx)
		if err != nil {
			s.display.aside("")
			return "", err
		}
		typed += strings.TrimRight(line, " \t\r\n")
		if _, err := parseShell(typed); !unfinished(typed, err) {
			return strings.TrimSpace(typed), nil
		}
		typed, prompt = typed+"\n", "> "
	}
}

func (s *session) readLine(ctx context.Context) (string, error) {
	var line string
	done := make(chan error, 1)
	// A read from a terminal cannot be cancelled. If it is abandoned, the program is about to end.
	go func() {
		var err error
		line, err = s.input.ReadString('\n')
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if line != "" {
			err = nil
		}
		return line, err
	}
}

func (s *session) runTyped(ctx context.Context, typed string) {
	if !s.display.terminal {
		s.display.output(hang("> ", indent, printable(typed)))
	}
	script, err := parseShell(typed)
	if err != nil {
		s.display.output(printable(err.Error()))
		return
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s.typed.Store(&stop)
	defer s.typed.Store(nil)
	got, err := s.shell.run(ctx, script, s.display.output)
	if err != nil && !errors.Is(err, context.Canceled) {
		s.display.output(printable(err.Error()))
	}
	s.display.status(got.status)
}
