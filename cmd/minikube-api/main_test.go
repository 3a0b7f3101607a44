package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// TestMain lets the test binary be the program when it is started under one of the program's names, which spares
// the tests a build.
func TestMain(m *testing.M) {
	if name := filepath.Base(os.Args[0]); name == "minikube-api" || programs[name] != nil {
		main()
		return
	}
	os.Exit(m.Run())
}

// session is one user's terminal. It has a home and a temporary folder of its own, so it finds no other's cluster.
type session struct {
	t         *testing.T
	home, tmp string
	env       []string
}

func newSession(t *testing.T) *session {
	s := &session{t: t, home: t.TempDir(), tmp: t.TempDir()}
	s.env = []string{"HOME=" + s.home, "TMPDIR=" + s.tmp, "PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
	s.env = append(s.env, "XDG_CACHE_HOME="+t.TempDir()) // This binary imports envtest, whose init makes a folder there.
	return s
}

// command returns the program, ready to start in the home folder.
func (s *session) command(args ...string) *exec.Cmd {
	program, err := os.Executable()
	if err != nil {
		s.t.Fatal(err)
	}
	return &exec.Cmd{Path: program, Args: append([]string{"minikube-api"}, args...), Env: s.env, Dir: s.home}
}

// run returns what the program prints, errors included, and its exit status.
func (s *session) run(args ...string) (output string, status int) {
	s.t.Helper()
	command := s.command(args...)
	printed, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		s.t.Fatal(err)
	}
	return string(printed), command.ProcessState.ExitCode()
}

// expect runs a line of arguments, and fails unless it exits with the status and prints each of the phrases.
func (s *session) expect(line string, status int, phrases ...string) string {
	s.t.Helper()
	output, got := s.run(strings.Fields(line)...)
	if got != status {
		s.t.Fatalf("%s: exit status %d, want %d:\n%s", line, got, status, output)
	}
	for _, phrase := range phrases {
		if !strings.Contains(output, phrase) {
			s.t.Fatalf("%s does not print %q:\n%s", line, phrase, output)
		}
	}
	return output
}

// start leaves the program running until the test ends. It returns once a line has the phrase, with the output so far.
func (s *session) start(phrase string, args ...string) (*exec.Cmd, string) {
	s.t.Helper()
	command := s.command(args...)
	reader, writer, err := os.Pipe()
	if err != nil {
		s.t.Fatal(err)
	}
	command.Stdout, command.Stderr = writer, writer
	if err := errors.Join(command.Start(), writer.Close()); err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		_ = command.Wait()
		_ = reader.Close()
	})
	var output strings.Builder
	for lines := bufio.NewScanner(reader); lines.Scan(); {
		if output.WriteString(lines.Text() + "\n"); strings.Contains(lines.Text(), phrase) {
			go func() { _, _ = io.Copy(io.Discard, reader) }()
			return command, output.String()
		}
	}
	s.t.Fatalf("%s ended before it printed %q:\n%s", args, phrase, output.String())
	return nil, ""
}

// up starts a cluster that the session's other commands find.
func (s *session) up(flags ...string) (*exec.Cmd, string) {
	s.t.Helper()
	return s.start("Ctrl-C stops it", append([]string{"up"}, flags...)...)
}
