package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/peterh/liner"
	"golang.org/x/term"
)

// ErrExit is the learner's wish to leave.
var ErrExit = errors.New("exit")

// A Word is a command that the prompt's caller carries out, and not the shell.
type Word struct{ Name, Help string }

// A Prompt takes a learner's commands: with a line editor in a terminal, and as plain lines from anywhere else.
type Prompt struct {
	out   io.Writer
	lines *bufio.Reader
	stop  context.CancelFunc

	editor *liner.State
	// The terminal is in the editor's mode only while a line is read, and programs find it as it was.
	editing, usual liner.ModeApplier
}

// Open returns a prompt, and the context to go on with. In a terminal that one outlasts Ctrl-C, which is then
// meant for a line or a command.
func Open(ctx context.Context, in io.Reader, out io.Writer) (context.Context, *Prompt) {
	p := &Prompt{out: out}
	if in != os.Stdin || out != os.Stdout || !term.IsTerminal(int(os.Stdin.Fd())) || !term.IsTerminal(int(os.Stdout.Fd())) {
		p.lines = bufio.NewReader(in)
		return ctx, p
	}
	p.usual, _ = liner.TerminalMode() // This fails only on what is no terminal.
	p.editor = liner.NewLiner()
	p.editing, _ = liner.TerminalMode()
	_ = p.usual.ApplyMode()
	p.editor.SetCtrlCAborts(true)
	p.editor.SetMultiLineMode(true)
	p.editor.SetTabCompletionStyle(liner.TabPrints)
	ctx, p.stop = signal.NotifyContext(context.WithoutCancel(ctx), syscall.SIGTERM, syscall.SIGHUP)
	return ctx, p
}

// Close leaves the terminal as it was found.
func (p *Prompt) Close() {
	if p.Terminal() {
		p.stop()
		_ = p.editor.Close()
	}
}

// Terminal reports whether a person is typing.
func (p *Prompt) Terminal() bool { return p.editor != nil }

// Interruptible returns the context for one command, which Ctrl-C ends.
func (p *Prompt) Interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	if !p.Terminal() {
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGQUIT)
}

// Remember puts a command in the history.
func (p *Prompt) Remember(command string) {
	if line := OneLine(command); p.Terminal() && line != "" && line == Printable(line) && !strings.Contains(line, "\n") {
		p.editor.AppendHistory(line)
	}
}

// Ask returns one whole command, one of the words, or "" for a bare Enter. It answers help by itself.
// The error is ErrExit if the learner leaves, and io.EOF at the end of input that is no terminal.
func (p *Prompt) Ask(ctx context.Context, s *Shell, label string, words ...Word) (string, error) {
	words = append(words[:len(words):len(words)], Word{"help", "show this"}, Word{"exit", "leave; so does Ctrl-D"})
	if p.Terminal() {
		p.editor.SetWordCompleter(func(line string, cursor int) (string, []string, string) {
			before, after := string([]rune(line)[:cursor]), string([]rune(line)[cursor:])
			head, choices := s.complete(ctx, before, words)
			return head, choices, after
		})
	}
	for {
		typed, err := p.readCommand(ctx, label)
		switch {
		case errors.Is(err, liner.ErrPromptAborted):
			fmt.Fprintln(p.out, "To leave, type exit.")
		case typed == "exit" || typed == "quit" || p.Terminal() && errors.Is(err, io.EOF):
			return "", ErrExit
		case typed == "help" || typed == "?":
			p.help(words)
		default:
			p.Remember(typed)
			return typed, err
		}
	}
}

func (p *Prompt) help(words []Word) {
	for _, word := range words {
		fmt.Fprintf(p.out, "  %-10s %s\n", word.Name, word.Help)
	}
	fmt.Fprint(p.out, `
Anything else runs in a shell that has kubectl, etcdctl and minikube-api.
Tab completes, Up and Ctrl-R recall, and Ctrl-C stops a command.
`)
}

// readCommand reads for as many lines as the command takes.
func (p *Prompt) readCommand(ctx context.Context, label string) (typed string, err error) {
	for {
		line, err := p.readLine(ctx, label)
		if err != nil {
			return "", err
		}
		typed += strings.TrimRight(line, " \t\r\n")
		if _, err := Parse(typed); !Unfinished(typed, err) {
			// What is copied from a page comes with the page's own prompt.
			return strings.TrimPrefix(strings.TrimSpace(typed), "$ "), nil
		}
		typed, label = typed+"\n", "> "
	}
}

func (p *Prompt) readLine(ctx context.Context, label string) (string, error) {
	read := func() (string, error) { return p.lines.ReadString('\n') }
	if p.Terminal() {
		read = func() (string, error) { return p.editor.Prompt(label) }
		_ = p.editing.ApplyMode()
		defer func() { _ = p.usual.ApplyMode() }()
	}
	var line string
	done := make(chan error, 1)
	// A read from a terminal cannot be cancelled. If it is abandoned, the program is about to end.
	go func() {
		var err error
		line, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if line != "" {
			return line, nil
		}
		if p.Terminal() && errors.Is(err, io.EOF) {
			fmt.Fprintln(p.out)
		}
		return "", err
	}
}

// Run runs what the learner typed, and shows how it ended. In a terminal it has the keyboard and the screen.
func (p *Prompt) Run(ctx context.Context, s *Shell, typed string) {
	if !p.Terminal() {
		fmt.Fprintln(p.out, ">", Printable(typed))
	}
	status, err := p.run(ctx, s, typed)
	switch {
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(p.out)
	case err != nil:
		fmt.Fprintln(p.out, Printable(err.Error()))
	case status != 0:
		fmt.Fprintf(p.out, "[%d]\n", status)
	}
}

func (p *Prompt) run(ctx context.Context, s *Shell, typed string) (status int, err error) {
	if !p.Terminal() {
		got, err := s.Run(ctx, typed, func(line string) { fmt.Fprintln(p.out, line) })
		return got.Status, err
	}
	script, err := Parse(typed)
	if err != nil {
		return 0, err
	}
	command, stop := p.Interruptible(ctx)
	defer stop()
	if StartsJobs(script) {
		return s.run(command, script, nil, os.Stdout)
	}
	defer p.freshLine()
	return s.run(context.WithValue(command, foreground{}, ctx), script, os.Stdin, os.Stdout)
}

// freshLine keeps the editor from erasing output that has no last newline, as that of -o jsonpath has not.
// A row of spaces wraps only if the cursor was past the margin.
func (p *Prompt) freshLine() {
	if columns, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil {
		fmt.Fprint(p.out, strings.Repeat(" ", columns), "\r")
	}
}
