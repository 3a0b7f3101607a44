// Package chaos breaks a cluster while clients use it, and then checks that none of them was lied to.
//
//	schedule ──► faults ──► ┌─────────┐ ◄──► clients, watchers, ──► history ──► checks ──► verdicts
//	                        │ cluster │      electors, a scaler
//	                        └─────────┘
//
// A cluster that still answers after a fault has proved little. The proof is in the history: every request,
// with when it was sent, when it was answered and what the answer was. The history is linearizable if each
// request can be given one instant between those two times, such that a single copy of the data, taking the
// requests in that order, would have given the same answers. A write that timed out has no second time. It
// may take effect at any later instant, or never.
//
// Each check is a pure function of the history, so a test can hand it one that is wrong.
//
// On a [Stage] a presenter paces the faults, and the check for lost writes also runs every second, so that an
// audience can watch its count.
//
// Its counterparts are etcd's robustness tests and Jepsen. Faults of disks and clocks are left out. A seed
// repeats the faults, but not how they interleave with the requests.
package chaos
