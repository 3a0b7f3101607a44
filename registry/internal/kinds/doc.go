// Package kinds knows what makes a Pod different from a ConfigMap. The rest of the server does not:
// it treats every object alike, and asks the object's Kind at each stage where they differ.
//
//	request body ──Parse──► Default ──► Prepare ──► Validate ──Store──► etcd
//	                        fill in     set what     refuse,
//	                        the blanks  is ours      or warn
//
// A kind is data plus pure functions. Each built-in one is a Definition in a file of its own; lease.go
// is a short one to start with, and deployment.go a typical one. Three ideas recur.
//
// Defaults are part of the object. They are filled in whenever one is read, from a request or from
// etcd, so that no controller has to guess what an absent field means. The other rules rely on that,
// and follow a defaulted pointer without looking.
//
// Spec and status have different authors. A user says what is wanted, and a controller reports what
// is so through the /status subresource; each write leaves the other half as it was. A new spec
// raises metadata.generation, which a controller copies to status.observedGeneration once it has acted.
//
// Validation sees one object and nothing else. It cannot tell whether an image or a ConfigMap
// exists, which is why a Pod that names a missing one is accepted and then fails to start.
//
// A few kinds need more: a Service gets an address that no other has, and a Pod is bound, evicted
// and given time to stop. lifecycle.go says how they ask for that.
//
// The simple rules, of one field and a bound, are rows in package schemas, which also says which fields
// there are. shape.go joins them to the Go types. An update is forgiven the faults that the stored object has.
//
// What Kubernetes answers to the samples in testdata is recorded there, and a test holds these rules to it.
//
// In Kubernetes this is pkg/apis/GROUP (defaults and validation), pkg/registry/GROUP (strategies) and
// pkg/printers (columns).
//
// Left out: internal versions, since only Events and autoscalers are served in two; opening a
// feature gate; and the finer rules of kinds and fields that only drivers write, which docs/differences.md lists.
package kinds
