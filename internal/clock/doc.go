// Package clock is a cluster's time: the system's, plus an offset that only grows.
//
//	system  ──────────────────────────►
//	cluster ────────┐ advance
//	                └─────────────────►
//
// The API's timestamps, the controllers' deadlines and the containers' sleeps all read one [Clock], so moving it
// ends their waits together. Whatever tells the living from the dead does not: Raft, Leases and heartbeats would
// take a jump for a silence. Nor do tokens and certificates, which programs outside check by their own clocks.
//
// Kubernetes has no counterpart but the fake clocks of its unit tests, which stand still. This one runs.
//
// Left out: going back, and stopping.
package clock
