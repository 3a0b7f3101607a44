//go:build unix

package system

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
)

// guardScript leads a process group, and kills it when its input ends. That happens however this program ends.
const guardScript = `trap '' HUP INT TERM; read -r line; kill -s KILL 0`

// RunGuarded runs a command, and then kills all that it has started, even if this program is killed first.
func RunGuarded(command *exec.Cmd, output io.Writer) error {
	reader, writer, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reader.Close()
	guard := exec.Command("/bin/sh", "-c", guardScript)
	guard.SysProcAttr = OwnGroup()
	if _, err = guard.StdinPipe(); err == nil {
		err = guard.Start()
	}
	if err != nil {
		return errors.Join(err, writer.Close())
	}
	var copier sync.WaitGroup
	copier.Go(func() { _, _ = io.Copy(output, reader) })
	command.Stdout, command.Stderr = writer, writer
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: guard.Process.Pid}
	err = command.Run()

	_ = SignalGroup(guard.Process, syscall.SIGKILL)
	_, _ = guard.Wait(), writer.Close()
	// The output ends when the last of the group has gone, and its ports with it. One that left the group may stay.
	_ = reader.SetReadDeadline(time.Now().Add(2 * time.Second))
	copier.Wait()
	return err
}
