// Package loop is the machinery under every controller and every simulated node.
//
//	API server ──watch──► Informer ──keys──► queue ──one key──► Reconciler
//	     ▲                (a cache) ◄────────────reads───────────── │
//	     └──────────────────────────writes──────────────────────────┘
//
// A change only says which key to look at. The reconciler is not told what happened: it compares what
// is wanted with what exists, and takes a step towards it. So ten changes may cost one reconcile, a
// missed change costs nothing, and a controller that starts late does the same work as one that never
// stopped. The queue never gives one key to two workers at once, and a key that fails comes back.
//
// A cache lags. A reconciler that creates a Pod and then counts Pods would create it again, so it calls
// [Informer.Await] to let the cache show its write. [RequireFresh] covers the write that got no answer.
//
// A [Group] is the controllers of one program, which share their informers. An [Election] lets one of
// several replicas run its Group, and a [Monitor] tells when all Groups have nothing left to do.
//
// The counterparts in Kubernetes are client-go's shared informers and controller-runtime's manager. The
// reflector, index, queue and elector here are client-go's own.
//
// Left out: periodic resyncs, informers on one namespace or label, and metrics.
package loop
