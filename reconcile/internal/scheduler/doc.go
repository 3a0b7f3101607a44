// Package scheduler chooses a node for each Pod that has none. Its counterpart in Kubernetes is kube-scheduler.
//
//	queue ── filter ──► nodes that fit ── score ──► the best ── assume ──► cache
//	  ▲        │                                       └─────── bind ────► API
//	  │        └── none fits: preempt Pods of lower priority, or say why
//	  └──────────── the cluster changes ◄── wait ◄──┘
//
// It starts nothing. Its whole effect is one write, the binding, which sets spec.nodeName; the node sees that
// and does the rest.
//
// What fits is decided by requests, not by use. The cache adds up what each node has been promised. A choice
// enters the cache before it is written, because the next Pod must not be offered the same room while the
// binding is on its way. A Pod that waits for its victims to stop, or for its volumes, holds its room likewise.
//
// Left out: profiles and plugins, ResourceClaims, limits on attached volumes, storage capacity, and a
// preference for nodes that have the image.
package scheduler
