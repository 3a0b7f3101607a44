package reconcile

import (
	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/controllers"
	"github.com/minikubeapi/minikube-api/reconcile/internal/controllers/scheduler"
	"github.com/minikubeapi/minikube-api/reconcile/internal/controllers/volumes"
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
		{"deployment", account + "deployment-controller", controllers.Deployments},
		{"replicaset", account + "replicaset-controller", controllers.ReplicaSets},
		{"replicationcontroller", account + "replication-controller", controllers.ReplicationControllers},
		{"statefulset", account + "statefulset-controller", controllers.StatefulSets},
		{"daemonset", account + "daemon-set-controller", controllers.DaemonSets},
		{"job", account + "job-controller", controllers.Jobs},
		{"cronjob", account + "cronjob-controller", controllers.CronJobs},
		{"ttl-after-finished", account + "ttl-after-finished-controller", controllers.FinishedJobs},
		{"garbage-collector", account + "generic-garbage-collector", controllers.GarbageCollector},
		{"namespace", account + "namespace-controller", controllers.Namespaces},
		{"event-expiry", account + "event-expiry-controller", controllers.EventExpiry(c.EventTTL)},
		{"serviceaccount", account + "service-account-controller", controllers.ServiceAccounts},
		{"root-ca", account + "root-ca-cert-publisher", controllers.RootCA(c.RootCA)},
		{"node-lifecycle", account + "node-controller", controllers.NodeLifecycle(c.NodeGracePeriod)},
		{"taint-eviction", account + "node-controller", controllers.TaintEviction(c.PodEvictionDelay)},
		{"pod-garbage-collector", account + "pod-garbage-collector", controllers.PodGarbageCollector(c.NodeGracePeriod)},
		{"endpointslice", account + "endpointslice-controller", controllers.EndpointSlices},
		{"endpoints", account + "endpoint-controller", controllers.Endpoints},
		{"disruption", account + "disruption-controller", controllers.Disruption},
		{"resourcequota", account + "resourcequota-controller", controllers.ResourceQuotas},
		{"volume-binder", account + "persistent-volume-binder", volumes.Setup},
		{"role-aggregation", account + "clusterrole-aggregation-controller", controllers.RoleAggregation},
		{"scheduler", schedulerUser, scheduler.Setup},
	}
}
