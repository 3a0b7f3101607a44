//go:build unix

package system

import (
	"io/fs"
	"os"
	"syscall"
)

// Exe ends the file name of a program.
const Exe = ""

// OwnGroup makes a child lead a process group, which the terminal's Ctrl-C does not reach.
func OwnGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// NoTerminal is [OwnGroup] for a child that must find no terminal on which to ask or to edit.
func NoTerminal() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// SignalGroup reaches the leader of a process group, and all that it has started.
func SignalGroup(leader *os.Process, signal syscall.Signal) error {
	return syscall.Kill(-leader.Pid, signal)
}

// Lock holds a file until it is closed, which the kernel does however the process ends.
func Lock(file *os.File) error { return syscall.Flock(int(file.Fd()), syscall.LOCK_EX) }

// Locked reports whether someone holds the [Lock] of a file.
func Locked(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil
}

// Owned reports whether something in the temporary folder is this user's.
func Owned(info fs.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid() }

// LinkProgram lets a program be started under another name.
func LinkProgram(program, name string) error { return os.Symlink(program, name) }
