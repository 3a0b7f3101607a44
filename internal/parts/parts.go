// Package parts lets the command line look further into a sim.Cluster than its exported methods do.
//
// All that sim exports is a promise. What only the commands need, such as the tail of a member's Raft log, goes
// through here instead, where no other module can reach it.
package parts

import (
	"errors"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/minikubeapi/minikube-api/internal/apifault"
	"github.com/minikubeapi/minikube-api/internal/clock"
	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/internal/kubelet"
)

// Parts are those of a cluster that has started.
type Parts struct {
	Members *etcd.Cluster // nil if the etcd is somebody else's
	Etcd    *clientv3.Client
	Fleet   *kubelet.Fleet
	Faults  *apifault.Injector
	Clock   *clock.Clock
}

// ErrNoMembers answers whatever needs Parts.Members when there are none.
var ErrNoMembers = errors.New("this cluster runs on an existing etcd, whose members it does not control")

// Holder is embedded in a sim.Cluster, to which it adds no exported name.
type Holder struct{ held Parts }

func (h *Holder) parts() *Parts { return &h.held }

// Of returns the parts of a *sim.Cluster.
func Of(cluster interface{ parts() *Parts }) *Parts { return cluster.parts() }
