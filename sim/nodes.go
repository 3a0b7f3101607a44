package sim

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/minikubeapi/minikube-api/internal/kubelet"
	"github.com/minikubeapi/minikube-api/internal/nodes"
)

// registrationPatience lets a cluster start even if its nodes are turned away, as by a full database or a
// webhook left from an earlier run. They keep trying.
const registrationPatience = 10 * time.Second

type (
	// Node is what is really on a simulated machine, whatever the API says: its Name, whether it is On, and its Pods.
	Node = nodes.Machine
	// Pod is what a machine really runs of a Pod: Namespace, Name, IP, Image, Status, Ready and Restarts.
	Pod = nodes.Pod
	// Reply is the outcome of a simulated request: the Pod, Node and Image that answered, or an Error.
	Reply = nodes.Reply
	// PodRule scripts the containers that match its Image, in which * stands for any text, and its Selector of Pod
	// labels. Either may be empty. Its Settings are the names and values of annotations, without "minikube-api/":
	//
	//	sim.PodRule{Image: "postgres", Settings: map[string]string{"ready-delay": "2s"}}
	PodRule = kubelet.Rule
)

// Nodes returns what each machine is really running. It needs no quorum.
func (c *Cluster) Nodes() []Node { return c.fleet.Load().Machines() }

// StopNode cuts the power of a machine such as node-1. Its Node turns NotReady after [Config.NodeGracePeriod],
// and its Pods are evicted [Config.PodEvictionDelay] later.
func (c *Cluster) StopNode(name string) error {
	return c.narrated("node stop", name, time.Now(), c.fleet.Load().Stop(name))
}

// StartNode boots a stopped machine, which runs the Pods that are still bound to it.
func (c *Cluster) StartNode(name string) error {
	return c.narrated("node start", name, time.Now(), c.fleet.Load().Start(name))
}

// CrashContainer kills a container of a Pod, its first if none is named. The node restarts it if the Pod's
// restart policy says so. It needs no quorum.
func (c *Cluster) CrashContainer(namespace, pod, container string) error {
	return c.narrated("container crash", namespace+"/"+pod, time.Now(), c.fleet.Load().Crash(namespace, pod, container))
}

// Request sends count simulated requests to a Service, as a Pod in the namespace would. The Service is given as
// web, web.shop or web.shop.svc.cluster.local:80. An address, or the host and path of an Ingress, will do too.
// It needs no quorum.
func (c *Cluster) Request(namespace, service string, count int) ([]Reply, error) {
	out, err := c.fleet.Load().Request(context.Background(), kubelet.Requests{Namespace: namespace, Target: service, Count: count})
	return out.Replies, err
}

// AddPodRule adds a rule after those of [Config.PodRules]. It also applies to the containers that run already.
func (c *Cluster) AddPodRule(rule PodRule) error { return c.fleet.Load().AddRule(rule) }

// ClearPodRules removes every rule, those of the Config too.
func (c *Cluster) ClearPodRules() { c.fleet.Load().ClearRules() }

func (c *Cluster) narrated(action, target string, began time.Time, err error) error {
	if err == nil {
		c.narrateFault(action, target, began)
	}
	return err
}

func (c Config) nodeCount() int { return max(cmp.Or(c.Nodes, defaultNodes), 0) }

// nodeGracePeriod grows with the cluster by default, so that heartbeats never cost more than 25 writes a second.
func (c Config) nodeGracePeriod() time.Duration {
	return cmp.Or(c.NodeGracePeriod, max(4*time.Second, time.Duration(c.nodeCount())*160*time.Millisecond))
}

// startNodes waits for the Nodes to be registered, so that the first Pods are spread over all of them.
func (c *Cluster) startNodes(ctx context.Context) error {
	fleet, err := kubelet.New(kubelet.Config{
		// One credential speaks for every machine, which the rights of a single node would not allow.
		Client:    c.localConfig("system:node:simulated", user.NodesGroup, user.SystemPrivilegedGroup),
		Count:     c.config.nodeCount(),
		Heartbeat: c.config.nodeGracePeriod() / 4,
		Realistic: c.config.Profile == Realistic,
		Rules:     c.config.PodRules,
		Clock:     &c.clock,
		Logger:    c.logger,
	})
	if err != nil {
		return err
	}
	c.fleet.Store(fleet)
	c.clients.run(func(ctx context.Context) error { return fleet.Run(c.monitor.Context(ctx)) })
	select {
	case <-fleet.Registered():
	case <-time.After(registrationPatience):
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	return nil
}

var errNodesStarting = apierrors.NewServiceUnavailable("the nodes are still starting")

func (c *Cluster) podLogs(ctx context.Context, pod *corev1.Pod, options *corev1.PodLogOptions, w io.Writer) error {
	fleet := c.fleet.Load()
	if fleet == nil {
		return errNodesStarting
	}
	return fleet.Logs(ctx, pod, options, w)
}

func (c *Cluster) connect(w http.ResponseWriter, r *http.Request, target, options runtime.Object) error {
	fleet := c.fleet.Load()
	if fleet == nil {
		return errNodesStarting
	}
	return fleet.Connect(w, r, target, options)
}

// podUsage returns nil if the cluster serves no metrics.
func (c *Cluster) podUsage() func(*corev1.Pod) map[string]corev1.ResourceList {
	if !c.config.hasMetrics() {
		return nil
	}
	return func(pod *corev1.Pod) map[string]corev1.ResourceList {
		if fleet := c.fleet.Load(); fleet != nil {
			return fleet.Usage(pod)
		}
		return nil
	}
}
