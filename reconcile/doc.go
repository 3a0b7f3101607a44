// Package reconcile runs the controllers that turn what was declared into what exists.
//
//	Deployment ──► ReplicaSet ──► Pod ──► a node
//	       deployment     replicaset  scheduler
//
// No controller calls another. Each watches some objects and writes others through the API, as any client
// may, so they run against any API server. Several replicas may call [Run] at once: they contend for a Lease,
// and only its holder acts. The scheduler has a Lease of its own.
//
// The counterparts in Kubernetes are kube-controller-manager and kube-scheduler.
//
// Left out: all that needs a cloud.
package reconcile
