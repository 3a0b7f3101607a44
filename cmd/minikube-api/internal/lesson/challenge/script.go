package challenge

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson"
	"github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/system"
	"github.com/minikubeapi/minikube-api/internal/terminal"
)

const (
	maxFileBytes       = 1 << 20
	maxTranscriptBytes = 64 << 10
)

// readFile reads what a learner handed in, which may be anything.
func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s is not a plain file of at most 1 MiB", path)
	}
	return os.ReadFile(path)
}

func readScript(path string) (string, error) {
	data, err := readFile(path)
	if err != nil {
		return "", err
	}
	return lesson.Tidy(path, data)
}

// copyFiles gives a script the manifests that lie beside it.
func copyFiles(to, from string) error {
	if from == "" {
		return nil
	}
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		if data, unfit := readFile(filepath.Join(from, entry.Name())); unfit == nil {
			err = errors.Join(err, os.WriteFile(filepath.Join(to, entry.Name()), data, 0o755))
		}
	}
	return err
}

// A script is a learner's answer under way. It has a process group, so that nothing that it starts outlives it.
type script struct {
	bash       *exec.Cmd
	output     *os.File
	transcript chan []byte
}

func (a *attempt) startScript(text string) (*script, error) {
	path := filepath.Join(a.folder, a.ShortName()+".sh")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return nil, err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	s := &script{bash: exec.Command("bash", path), output: reader, transcript: make(chan []byte)}
	s.bash.Dir, s.bash.Env, s.bash.Stdout, s.bash.Stderr = a.folder, a.host.Environ(), writer, writer
	s.bash.SysProcAttr = system.NoTerminal()
	if err := s.bash.Start(); err != nil {
		return nil, errors.Join(err, reader.Close())
	}
	go func() {
		kept, _ := io.ReadAll(io.LimitReader(reader, maxTranscriptBytes))
		_, _ = io.Copy(io.Discard, reader)
		s.transcript <- kept
	}()
	return s, nil
}

// wait says how the script ended, unless it succeeded. Its background jobs go on, since they may be the answer.
func (s *script) wait(ctx context.Context, timeout time.Duration) (ending string) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	spare := context.AfterFunc(ctx, s.kill)
	err := s.bash.Wait()
	switch {
	case !spare():
		return fmt.Sprintf("was stopped after %s", timeout)
	case err != nil:
		return fmt.Sprintf("ended with %v", err)
	}
	return ""
}

func (s *script) kill() { _ = system.SignalGroup(s.bash.Process, syscall.SIGKILL) }

// close ends the script's jobs, and returns the start of what it printed.
func (s *script) close() string {
	s.kill()
	defer s.output.Close()
	_ = s.output.SetReadDeadline(time.Now().Add(time.Second)) // A job may have left the group with the pipe open.
	return terminal.Text(strings.ToValidUTF8(string(<-s.transcript), "\ufffd"))
}
