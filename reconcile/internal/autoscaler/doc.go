// Package autoscaler sets a workload's replicas by how hard its Pods work.
//
//	metrics.k8s.io ──► ratio ──► recommendation ──► stabilization ──► rate and bounds ──► /scale
//	                   use ÷     ratio × Pods,      the most careful   policies, min
//	                   target    rounded up         of a window        and max
//
// It is a feedback loop with a delay: a new Pod takes time to start and to show in the metrics. All that follows
// the ratio is there to keep the loop from swinging. It writes only the scale subresource, and so works on any kind
// that has one.
//
// Its counterpart in Kubernetes is the horizontal Pod autoscaler in kube-controller-manager.
//
// Left out: custom and external metrics, which fail here as they do in a cluster with no adapter for them.
package autoscaler
