// Package scheduler chooses a node for each Pod that has none. Its counterpart in Kubernetes is kube-scheduler.
//
//	all nodes ── filter ──► those that fit ── rank ──► the best ── reserve ──► ledger
//	               │                                       └────── bind ─────► API
//	               └── none fits: say why, and wait for the cluster to change
//
// It starts nothing. Its whole effect is one write, the binding, which sets spec.nodeName; the node sees that
// and does the rest.
//
// What fits is decided by requests, not by use. A ledger adds up what each node has been promised. A choice
// enters the ledger before it is written, because the next Pod must not be offered the same room while the
// binding is on its way.
//
// Left out: priorities and preemption, preferred affinity between Pods, spread constraints that are only
// preferences, their minDomains and node inclusion policies, and ResourceClaims.
package scheduler
