// Package shell is the sh and bash of simulated containers.
//
// mvdan.cc/sh parses scripts and expands words. What the commands then do is written here, in the system
// calls of package userland, so that a subshell is a process, a pipe is the container's, and a signal
// reaches a trap. The library's own interpreter is not used: it makes its pipes with the host's
// descriptors, starts goroutines that cannot be counted or stopped, and has no traps for signals.
//
// The library's expansions reach the host only for ~user, which expansion.Get answers first. Every
// other fact that they need, a directory's entries or the value of $$, they ask of this package.
//
// Left out: job control, aliases, process substitution, associative arrays, getopts, select, coproc and time.
package shell
