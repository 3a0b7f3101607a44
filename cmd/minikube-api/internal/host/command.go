package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// grace is how long a command has to end after SIGTERM.
const grace = 10 * time.Second

// Run runs a command against the cluster, on this program's own input and output, and returns its exit status
// as a shell would. Signals are passed on to it, and the cluster stays up for as long as it takes over them.
func (h *Host) Run(ctx context.Context, name string, args ...string) (status int, err error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if ctx.Err() != nil {
		return 1, context.Cause(ctx) // the signal came while the cluster was starting
	}

	command := exec.Command(h.resolve(name), args...)
	command.Env, command.Stdin, command.Stdout, command.Stderr = h.Environ(), os.Stdin, os.Stdout, os.Stderr
	if err := command.Start(); errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
		return 127, fmt.Errorf("%s: command not found", name)
	} else if err != nil {
		return 126, err
	}
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	var overdue <-chan time.Time
	for {
		select {
		case received := <-signals:
			_ = command.Process.Signal(received)
			// An interactive program may take Ctrl-C and go on. The other signals mean the end.
			if received != os.Interrupt && overdue == nil {
				overdue = time.After(grace)
			}
		case <-overdue:
			_ = command.Process.Kill()
		case err := <-ended:
			if command.ProcessState == nil {
				return 1, err
			}
			if wait := command.ProcessState.Sys().(syscall.WaitStatus); wait.Signaled() {
				return 128 + int(wait.Signal()), nil
			}
			return command.ProcessState.ExitCode(), nil
		}
	}
}

// resolve prefers the links, as the command's own PATH does. Package exec would search only ours.
func (h *Host) resolve(name string) string {
	if link, err := exec.LookPath(filepath.Join(h.Folder.bin(), name)); err == nil && !strings.Contains(name, "/") {
		return link
	}
	return name
}
