// Package report tells a failed test why, as far as its cluster knows.
//
// The likeliest cause comes first, and whatever repeats is one line with a count:
//
//	refused writes ─► refused reads ─► what is not ready ─► what is broken on purpose ─► Events ─► requests
//
// It also words the problems that fail a test by themselves: a panic, a fault that never fired, a missing permission.
// Package simtest and the control API both use it, so a test in any language reads the same.
//
// Its counterparts are kubectl cluster-info dump and the audit log, which leave the choosing to their reader.
//
// Left out: containers' logs, and the objects in full.
package report
