// Package workloads turns templates into Pods. Each controller opens with a setup function, which says what
// wakes it, and goes on to a reconcile method, which says what it then does. Start with replicaset.go.
//
//	Deployment ──► ReplicaSet ──┐
//	CronJob ─────► Job ─────────┤
//	StatefulSet ────────────────┼──► Pod
//	DaemonSet ──────────────────┘
//
// Each arrow is an ownerReference, held by the object on the right. A controller finds its children by it,
// and the garbage collector deletes those whose owners have gone. No controller remembers what it was doing:
// a rolling update is only the same small decision, taken again after each change.
//
// The counterparts in Kubernetes are the packages of the same names under pkg/controller.
//
// Left out: see docs/differences.md.
package workloads
