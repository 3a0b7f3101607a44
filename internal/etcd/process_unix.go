//go:build unix

package etcd

import "syscall"

// A signal fails only if the child has ended, which run reports.
func (p *process) freeze(frozen bool) {
	if frozen {
		_ = p.cmd.Process.Signal(syscall.SIGSTOP)
	} else {
		_ = p.cmd.Process.Signal(syscall.SIGCONT)
	}
}
