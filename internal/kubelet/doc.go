// Package kubelet simulates the machines of a cluster. Its counterparts in Kubernetes are the kubelet, the
// container runtime and kube-proxy.
//
// etcd holds what should run. What does run is kept here, in each machine's memory, and a Pod's status is only
// a report of it. That is why containers go on serving, and are restarted when they crash, while the control
// plane has no quorum.
//
//	API ── Pod spec ───────► machine ──► sandbox ──► containers ◄── Crash, Logs, Machines
//	    ◄─ Pod status ──────    │                        ▲
//	    ◄─ Lease ───────────────┘                        │
//	    ── EndpointSlices ─► last known routes ◄──── Request
//
// A container's life is a few stages, and annotations on its Pod say how long each takes and how it ends:
//
//	queued ─► creating ─► unready ◄─► ready ─► exited
//	              ▲          │          │
//	              └── backingOff ◄──────┘
//
// No goroutine or timer belongs to a container. Whoever looks at a sandbox first plays it forward to the
// present, so its state is right even while every worker is stuck on an API server that does not answer.
//
// Left out: nothing is executed, pulled, mounted or probed, and addresses are labels that are never dialled.
// There are no ephemeral containers, static Pods or evictions for lack of memory. Real nodes each watch their
// own Pods; these share one watch.
package kubelet
