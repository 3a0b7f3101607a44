package system

import (
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// Exe ends the file name of a program.
const Exe = ".exe"

// OwnGroup makes a child lead a process group, which the terminal's Ctrl-C does not reach.
func OwnGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

// NoTerminal is [OwnGroup] for a child that must find no terminal on which to ask or to edit.
func NoTerminal() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
}

// SignalGroup kills the leader alone: Windows has no signal for a group, and none that asks.
func SignalGroup(leader *os.Process, _ syscall.Signal) error { return leader.Kill() }

// Lock holds a file until it is closed, which the kernel does however the process ends.
func Lock(file *os.File) error { return lock(file, windows.LOCKFILE_EXCLUSIVE_LOCK) }

// Locked reports whether someone holds the [Lock] of a file.
func Locked(file *os.File) bool { return lock(file, windows.LOCKFILE_FAIL_IMMEDIATELY) != nil }

// lock takes a byte far past the contents, since no one else can read what is locked.
func lock(file *os.File, flags uint32) error {
	return windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, &windows.Overlapped{Offset: math.MaxInt32})
}

// Owned is always true, since each user has a temporary folder of their own.
func Owned(fs.FileInfo) bool { return true }

// LinkProgram lets a program be started under another name. A symbolic link would need an administrator.
func LinkProgram(program, name string) error { return os.Link(program, name+Exe) }

// RunGuarded is refused.
func RunGuarded(*exec.Cmd, io.Writer) error {
	return errors.New("a program cannot be explored on Windows, where a crash would leave its children running: use WSL, or simtest.Explore")
}
