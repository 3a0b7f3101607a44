// Package gc deletes what is no longer wanted: objects whose owners have gone, the contents of a deleted
// namespace, and old Events.
//
// The API server deletes one object at a time and never cascades. These controllers do, for kinds that they
// learn of from discovery and of which they read only the metadata. A deletion cannot be undone, so none is
// made on a cache's word alone.
//
// The counterparts in Kubernetes are the garbagecollector and namespace controllers, and etcd's leases on Events.
//
// Left out: the graph of owners as a thing of its own. The caches' index by owner serves as one.
package gc
