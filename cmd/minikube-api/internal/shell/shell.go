package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// A Shell runs commands, and keeps its variables and background jobs between them.
type Shell struct {
	interpreter *interp.Runner
	env         []string
	endJobs     context.CancelFunc
}

// An Outcome is what a command did.
type Outcome struct {
	Lines  []string
	Status int
}

// New starts a shell in a folder. Its background jobs end with ctx.
func New(ctx context.Context, dir string, env []string) (*Shell, error) {
	jobs, endJobs := context.WithCancel(ctx)
	interpreter, err := interp.New(
		interp.Dir(dir),
		interp.Env(expand.ListEnviron(env...)),
		interp.Interactive(true), // for aliases
		interp.BackgroundContext(jobs),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return runProgram }),
	)
	if err != nil {
		endJobs()
		return nil, err
	}
	interpreter.Reset()
	return &Shell{interpreter: interpreter, env: env, endJobs: endJobs}, nil
}

// Close ends the background jobs, and waits for them.
func (s *Shell) Close() {
	s.endJobs()
	s.interpreter.WaitBackground()
}

// Dir is the shell's current folder.
func (s *Shell) Dir() string { return s.interpreter.Dir }

// Run runs a script with no input, and gives show each line as it is printed.
// An error means that it did not parse or was cut short.
func (s *Shell) Run(ctx context.Context, text string, show func(string)) (Outcome, error) {
	script, err := Parse(text) // Anew each time, since running it changes the tree.
	if err != nil {
		return Outcome{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	out := &output{show: show, overflow: cancel}
	status, err := s.run(ctx, script, nil, out)
	return Outcome{Lines: out.close(), Status: status}, err
}

func (s *Shell) run(ctx context.Context, script *syntax.File, in io.Reader, out io.Writer) (int, error) {
	err := interp.StdIO(in, out, out)(s.interpreter)
	spellOutReads(script)
	// One statement at a time: to the interpreter, the end of a file is the end of the shell.
	for _, statement := range script.Stmts {
		if err = s.interpreter.Run(ctx, statement); s.interpreter.Exited() {
			break
		}
	}
	status, exited := errors.AsType[interp.ExitStatus](err)
	if exited || ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return int(status), err
}

// Profile returns a script that gives another terminal's shell this one's folder, and the environment that it began with.
func (s *Shell) Profile() string {
	var script strings.Builder
	inherited := os.Environ()
	for _, variable := range s.env {
		if name, value, _ := strings.Cut(variable, "="); !slices.Contains(inherited, variable) {
			fmt.Fprintf(&script, "export %s=%s\n", name, Quote(value))
		}
	}
	return script.String() + "cd " + Quote(s.Dir()) + "\n"
}
