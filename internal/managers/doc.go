// Package managers runs two replicas of the controller manager, and kills and freezes them.
//
//	manager-1 ──► gate ──┐
//	                     ├──► API server ──► the Lease
//	manager-2 ──► gate ──┘
//
// A killed replica says no goodbye, so the other must wait for the Lease to run out. A frozen one is worse: it
// is not dead, and does not know that time is passing. It wakes believing that it still leads, and sends the
// write that it was about to send. The Lease cannot stop that; only the resourceVersion in the write can.
//
// In Kubernetes these are the static Pods on each control-plane node, and a freeze is a paused virtual machine.
//
// Left out: goroutines cannot be stopped, so a freeze stops all that passes between a replica and the API.
package managers
