// Package explore finds bugs in a controller that it knows nothing about, by trying a fault wherever one could matter.
//
//	three clean runs ──► baseline ──► plans ──► one run each ──► suspects ──► a second run ──► findings
//	  learn.go                       choose.go    run.go         judge.go      confirm.go      report.go
//
// A correct controller comes to the same state whatever happened on the way, so no test need say what that state
// is: the clean runs do. They also show which writes the controller makes, how long it pauses, and which names and
// fields differ by chance. A plan is one fault at one place. Its run has a fresh cluster, takes the workload's
// steps, and after each waits for silence and compares. A state that matches needs only a short silence, and one
// that differs gets a long one, so a slow controller costs time and raises no alarm.
//
// Every fault is one that real Kubernetes produces. No conflict is made up, and no watch skips or reorders events.
//
// Kubernetes has no counterpart. The idea is that of Sieve (Sun and others, OSDI 2022), which instruments the
// controller and the API server. Here every request already passes through our hands.
//
// Left out: two faults in one run, failed reads, and whatever the controller does outside the cluster.
package explore
