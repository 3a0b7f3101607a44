// Package sim runs a whole Kubernetes control plane in this process, and breaks it on request.
//
// [Start] wires the parts together. They know each other only by the protocols of a real cluster:
//
//	your client ──► TLS ──┐
//	controllers ──────────┼──► API server ──► etcd members
//	nodes ────────────────┘        ▲
//	                        [Cluster.Inject]
//
// Each part can fail: etcd members, API servers, controller managers, nodes, and single requests. In a test, use
// package simtest, which starts and closes the cluster and reports on it when the test fails.
//
// Its counterparts are kubeadm, which assembles a real control plane, and controller-runtime's envtest.
//
// Left out: real containers and networks. A Pod's life is simulated, and its address is only a label.
package sim
