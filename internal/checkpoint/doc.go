// Package checkpoint copies a cluster's keys to a file, and from there into an empty etcd.
//
// A snapshot is etcd's own database, and restoring one rebuilds every member's files. A checkpoint is only keys and
// values, which a new etcd takes in a few transactions. So whatever is slow to set up, such as CRDs, is set up once,
// and each test starts from a copy.
//
// Kubernetes has no counterpart. Backup tools that export objects come closest, but lose their UIDs.
//
// Left out: revisions, history, Events and Leases, and what the containers on the nodes hold.
package checkpoint
