// Package netfault is a network between named hosts that can be cut and slowed, one direction at a time.
//
// It carries no bytes itself. The handler that receives a message asks Deliver whether it arrives, and the
// handler that sends down a long response does so through Stream.
//
//	a ──── POST ────► b      b's handler calls Deliver, for the route from a to b
//	a ◄─── stream ─── b      b's handler calls Stream, for the route from b to a
//
// Its counterparts are iptables and tc netem between the machines of a real cluster. Messages that are lost
// at random, reordered or damaged are left out.
package netfault
