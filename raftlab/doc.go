// Package raftlab runs Raft, the consensus algorithm in etcd, one step at a time.
//
// The nodes are etcd's own go.etcd.io/raft/v3. That library is a pure state machine, and leaves time, disks
// and the network to its caller. Here the caller is you:
//
//	Do("tick") ──► deliver what is in flight ──► a node steps ──► Ready: store, send, apply
//	                       ▲                                               │
//	                       └─────────── messages, a tick later ◄───────────┤
//	                                                                       ▼
//	                                                      explain it, and check that it was safe
//
// There are no goroutines and no clock, and the only chance is in the election timeouts, which come from a
// seed. So the same commands always give the same run, and stepping back is replaying all but the last.
//
// What the nodes agree on is a log of words; the state that they build from it is the latest word. After
// every step the lab checks the five properties in figure 3 of the Raft paper, and that reads are not stale.
// Only the command wipe, which takes away the disk that Raft relies on, can break them.
//
// Its counterpart is the loop around the same library in etcd's server/etcdserver/raft.go. Learners, joint
// consensus, leadership transfer, lease reads and duplicated messages are left out.
package raftlab
