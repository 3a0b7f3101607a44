package etcd

import "syscall"

// In a group of its own a child is spared the terminal's Ctrl-C, and is stopped in good order.
// The signal reaches even one that is paused when its parent dies.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
