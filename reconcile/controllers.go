package reconcile

import (
	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/autoscaler"
	"github.com/minikubeapi/minikube-api/reconcile/internal/credentials"
	"github.com/minikubeapi/minikube-api/reconcile/internal/gc"
	"github.com/minikubeapi/minikube-api/reconcile/internal/network"
	"github.com/minikubeapi/minikube-api/reconcile/internal/node"
	"github.com/minikubeapi/minikube-api/reconcile/internal/policy"
	"github.com/minikubeapi/minikube-api/reconcile/internal/scheduler"
	"github.com/minikubeapi/minikube-api/reconcile/internal/volumes"
	"github.com/minikubeapi/minikube-api/reconcile/internal/workloads"
)

// controller is one reconciler, and the identity that it writes with.
type controller struct {
	name  string
	user  string
	setup func(*loop.Controller) loop.Reconciler
}

const (
	account       = "system:serviceaccount:kube-system:"
	schedulerUser = "system:kube-scheduler" // whatever writes as this runs under the scheduler's Lease
)

func (c Config) all() []controller {
	return []controller{
		{"deployment", account + "deployment-controller", workloads.Deployments},
		{"replicaset", account + "replicaset-controller", workloads.ReplicaSets},
		{"replicationcontroller", account + "replication-controller", workloads.ReplicationControllers},
		{"statefulset", account + "statefulset-controller", workloads.StatefulSets},
		{"daemonset", account + "daemon-set-controller", workloads.DaemonSets},
		{"job", account + "job-controller", workloads.Jobs},
		{"cronjob", account + "cronjob-controller", workloads.CronJobs},
		{"ttl-after-finished", account + "ttl-after-finished-controller", workloads.FinishedJobs},
		{"horizontalpodautoscaler", account + "horizontal-pod-autoscaler", autoscaler.Setup},
		{"garbage-collector", account + "generic-garbage-collector", gc.Collector},
		{"namespace", account + "namespace-controller", gc.Namespaces},
		{"event-expiry", account + "event-expiry-controller", gc.EventExpiry(c.EventTTL)},
		{"serviceaccount", account + "service-account-controller", policy.ServiceAccounts},
		{"root-ca", account + "root-ca-cert-publisher", policy.RootCA(c.RootCA)},
		{"serviceaccount-token", account + "token-controller", credentials.Tokens(c.ServiceAccountKey, c.RootCA)},
		{"certificate-signer", account + "certificate-controller", credentials.Signer(c.SigningAuthority)},
		{"policy-status", account + "validatingadmissionpolicy-status-controller", policy.TypeChecking},
		{"node-lifecycle", account + "node-controller", node.Lifecycle(c.NodeGracePeriod)},
		{"taint-eviction", account + "node-controller", node.TaintEviction(c.PodEvictionDelay)},
		{"pod-garbage-collector", account + "pod-garbage-collector", node.PodGarbageCollector(c.NodeGracePeriod)},
		{"endpointslice", account + "endpointslice-controller", network.EndpointSlices},
		{"endpointslice-mirroring", account + "endpointslicemirroring-controller", network.Mirroring},
		{"endpoints", account + "endpoint-controller", network.Endpoints},
		{"disruption", account + "disruption-controller", policy.Disruption},
		{"resourcequota", account + "resourcequota-controller", policy.ResourceQuotas},
		{"attributes-protection", account + "volumeattributesclass-protection-controller", volumes.AttributesProtection},
		{"volume-binder", account + "persistent-volume-binder", volumes.Binder},
		{"ephemeral-volume", account + "ephemeral-volume-controller", volumes.Ephemeral},
		{"role-aggregation", account + "clusterrole-aggregation-controller", policy.RoleAggregation},
		{"scheduler", schedulerUser, scheduler.Setup},
	}
}
