// Package capacity says what fills etcd. It reads etcd itself, since the API shows an object in whichever version is
// asked for, and so can tell neither how large it is nor in which version it is stored.
//
// The database is larger than its objects, and the quota is on the whole file:
//
//	├─ objects ─┼─ their history ─┼─ free pages ─┤· · · · · · ·│ quota
//	             compaction frees  defragmentation
//	             it into pages     gives them back
//
// Its counterparts are the apiserver_storage metrics, and etcdctl endpoint status.
//
// Left out: keys outside /registry, and the files of members other than the one that answers.
package capacity
