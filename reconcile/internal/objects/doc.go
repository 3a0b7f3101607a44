// Package objects is what all controllers do with API objects: write them, read their metadata, and sift lists.
//
// A cache lags behind the server. So [Create], [Update], [Delete] and [PatchMetadata] return only once the
// controller's cache shows the write, and a reconcile never acts on a view that lacks what the one before it did.
//
// The counterpart in Kubernetes is pkg/controller's helpers, whose "expectations" do the same job by counting
// the events that are still to come.
//
// Left out: retries. A write that fails ends the reconcile, and the next one decides afresh.
package objects
