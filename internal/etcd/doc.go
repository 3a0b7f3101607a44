// Package etcd runs a real etcd cluster inside this program, on a network that can be broken.
//
// etcd keeps the same log on every member. The leader appends a change, sends it to the others, and
// calls it committed once a majority holds it. Any two majorities share a member, so a committed
// change outlives every minority, and a minority on its own can decide nothing.
//
//	Client ──► the leader's engine, by a function call
//
//	etcdctl ──► client port ───────────► ┌────────┐
//	                                     │ engine │ one run of etcd: goroutines, or a child process
//	a peer ───► peer port ──► netfault ► └────────┘
//	                          cuts and delays
//
// A member is a name, a directory and two ports, and it keeps them while engines come and go. The
// ports belong to the cluster and not to etcd, so nothing can take one while its member is down, and
// every Raft message crosses package netfault, where a fault can stop it. While nothing is wrong with
// a route, shortcut.go takes its messages there by a function call.
//
// A data directory must open after a kill at any instant, and must never pass damage off as health. boot.go
// has the order of a start, damage.go the checks of the files, and pending.go what a kill leaves half done.
//
// Its counterpart is the etcd that kubeadm runs on each control-plane machine. TLS, the JSON gateway
// and the injection of disk faults are left out.
package etcd
