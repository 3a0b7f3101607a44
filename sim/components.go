package sim

import (
	"context"
	"strings"
	"time"

	"go.etcd.io/etcd/api/v3/version"

	"github.com/minikubeapi/minikube-api/internal/etcd"
	"github.com/minikubeapi/minikube-api/internal/kubelet"
	"github.com/minikubeapi/minikube-api/internal/kubeversion"
	"github.com/minikubeapi/minikube-api/internal/managers"
)

// The parts share one process, so what each uses is reckoned from the work that it has done.
const (
	cpuPerEntry   = 200 * time.Microsecond
	cpuPerRequest = 300 * time.Microsecond
	mebibyte      = 1 << 20
)

// showControlPlane has the nodes keep a mirror Pod for each member and server.
func (c *Cluster) showControlPlane(ctx context.Context) error {
	if c.config.Profile == Realistic {
		ctx, cancel := context.WithTimeout(ctx, registrationPatience)
		defer cancel()
		c.fleet.Load().Mirror(ctx, c.components)
	}
	return context.Cause(ctx)
}

func (c *Cluster) components(ctx context.Context) (all []kubelet.Component) {
	var stored int64
	if c.members != nil {
		for _, m := range c.members.Status(ctx, 0).Members {
			stored = max(stored, m.DatabaseBytes)
			all = append(all, kubelet.Component{
				Name: m.Name, Program: "etcd", Image: "registry.k8s.io/etcd:" + version.Version,
				Running: m.State != etcd.Stopped, Ready: m.State == etcd.Running && (m.Role == etcd.Leader || m.Role == etcd.Follower),
				CPU: time.Duration(m.Applied) * cpuPerEntry, Memory: 20*mebibyte + m.DatabaseBytes,
			})
		}
	}
	for _, server := range c.apiServers {
		component := kubernetesComponent("kube-apiserver", server.name, 60*mebibyte+4*stored)
		if running := server.instance.Load(); running != nil {
			component.Running, component.Ready, component.CPU = true, true, time.Duration(running.requests.Load())*cpuPerRequest
		}
		all = append(all, component)
	}
	for _, manager := range c.Managers() {
		for _, program := range c.config.leases() {
			component := kubernetesComponent(program, manager.Name, 15*mebibyte)
			component.Running, component.Ready = manager.State != managers.Dead, manager.State == managers.Running
			if len(manager.Leases) > 0 {
				component.Memory += stored // Only a leader fills its caches.
			}
			all = append(all, component)
		}
	}
	return all
}

// kubernetesComponent takes its number from a name such as manager-2.
func kubernetesComponent(program, name string, memory int64) kubelet.Component {
	_, number, _ := strings.Cut(name, "-")
	return kubelet.Component{Name: program + "-" + number, Program: program, Image: "registry.k8s.io/" + program + ":" + kubeversion.String(), Memory: memory}
}
