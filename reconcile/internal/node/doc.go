// Package node deals with machines that fail.
//
//	a silent Lease ──► Ready=Unknown ──► taints ──► Pods are deleted ──► Pods are removed
//	             Lifecycle                  TaintEviction        PodGarbageCollector
//
// Silence does not prove that a machine has stopped. So the first steps only mark things, and a Pod is removed
// without its node's word only when a person has deleted the Node or declared it out of service.
//
// The counterparts in Kubernetes are the nodelifecycle, tainteviction and podgc controllers.
//
// Left out: limits on the rate of eviction in each zone.
package node
