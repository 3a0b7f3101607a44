package etcd

import "syscall"

// In a group of its own a child is spared the terminal's Ctrl-C, and is stopped in good order.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// Pause refuses before it comes to this.
func (*process) freeze(bool) {}
