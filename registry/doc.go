// Package registry is the Kubernetes API, served from any etcd. It is this project's kube-apiserver.
//
//	request ─► httpapi ─► access ─► verbs ─► admission ─► store ─► etcd
//	           URLs and   who, and  what a   the last     one guarded
//	           encodings  may they  verb     word         transaction
//	                                means
//
// The server keeps nothing that it could not read from etcd again, so any number of them can share one etcd, and
// any can be killed. It acts on no object, either: a Deployment is only stored. Package reconcile makes it run.
//
// Left out: listening and TLS, which are the caller's. Package sim does both.
package registry
