// Package userland runs the processes of simulated containers. It stands for a container runtime
// such as containerd, and for the part of Linux below it. It knows nothing of Kubernetes.
//
//	images     the table of images: each one's files, default command and programs
//	servers    nginx, redis, agnhost and the like  ┐
//	programs   cat, ls, wget and the like          ├ each a Go function of a *Process
//	shell      sh and bash                         ┘
//	flags      their command lines; regex, their patterns
//	userland   processes, signals, pipes, terminals, sockets, and the limits on them
//	vfs        files, volumes and mounts
//
// Nothing is executed. A Program can do only what the methods of Process offer, its system calls,
// and those lead to memory, to the caller's Clock and to the caller's Network. No package here imports
// os, so there is no way to the host.
//
// All containers of a Runtime take turns on one simulated processor, which is also the lock on all
// their state. A program is therefore plain sequential code. It gives the processor up whenever it
// waits, and at a system call once it has had its slice. One that keeps computing is slowed to a small
// share of a real core, while its metrics show a whole one. A process that is killed stops at its
// next system call, which does not return.
//
// A process need not have a goroutine. A server registers its handlers and returns Idle, and is from
// then on only an entry in the process table, until a connection, a timer or a signal comes.
//
// Left out: UDP, IPv6, job control, capabilities, /proc and /sys.
package userland
