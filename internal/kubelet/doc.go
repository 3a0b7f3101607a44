// Package kubelet simulates the machines of a cluster. Its counterpart in Kubernetes is the kubelet. Below it,
// userland is the container runtime, and network is kube-proxy and DNS.
//
// etcd holds what should run. What does run is kept here, in each machine's memory, and a Pod's status is only
// a report of it. That is why containers go on serving, and are restarted when they crash, while the control
// plane has no quorum.
//
//	API ── Pod, ConfigMaps ──► pod worker ──► sandbox ──► containers ◄── Crash, Logs, Connect
//	    ◄─ status, Events ────               admission,   a script, or a process ◄── probes, hooks
//	    ◄─ Lease ─────────────  heartbeat    volumes           ▲
//	    ── Services, policies ───────────────────────────► network ◄── Request
//
// A container's life is a few stages:
//
//	queued ─► creating ─► unready ◄─► ready ─► exited
//	              ▲          │          │
//	              └── backingOff ◄──────┘
//
// It waits in the first for its volumes and for the init containers, and in the second until it passes its
// checks. What ends the others depends on its kind. A process runs the container's command in the userland, and
// its probes and its exit decide. A script runs nothing: it says how long each stage takes, and annotations and
// rules can change it.
//
// Either way a sandbox declares its possible moves, and whoever looks at it first plays it forward to the
// present. It has a timer only while a move is to come, and a goroutine only while it has a probe or a hook.
// One lock guards all sandboxes, and nothing waits while holding it.
//
// Left out: image pulls, static Pods, evictions under pressure, devices, and all of a securityContext but its user,
// groups and read-only root. Real nodes each watch their own Pods; these share one watch.
package kubelet
