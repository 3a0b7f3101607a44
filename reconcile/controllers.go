package reconcile

import (
	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/reconcile/internal/controllers"
	"github.com/minikubeapi/minikube-api/reconcile/internal/controllers/scheduler"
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
		{"serviceaccount", account + "service-account-controller", controllers.ServiceAccounts},
		{"root-ca", account + "root-ca-cert-publisher", controllers.RootCA(c.RootCA)},
		{"scheduler", schedulerUser, scheduler.Setup},
	}
}
