// Package store keeps bytes in etcd, and is the only part of the API server that talks to it.
//
// Writes go down one road and come back by another:
//
//	Commit ──► one guarded transaction ──► etcd (Raft commit)
//	                                         │
//	Get, List, Events ◄── cache ◄── one watch of every key
//
// Every change in etcd gets the next number of one counter, the revision. Kubernetes calls it
// resourceVersion. A write names the revision that it expects each key to have, and etcd refuses it
// if any differs; that is all the locking there is. A read asks a quorum for the current revision
// and waits for the cache to get there, so it is as fresh as etcd and nearly as cheap as memory.
//
// Its counterparts are k8s.io/apiserver/pkg/storage/etcd3 and storage/cacher. Encryption at rest
// and keys that expire are left out.
package store
