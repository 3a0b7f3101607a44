//go:build unix && !linux

package etcd

import "syscall"

// A child that is paused when its parent dies cannot notice. In a group of its own it is then sent
// SIGHUP and SIGCONT, as every orphaned group with a stopped process is.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
