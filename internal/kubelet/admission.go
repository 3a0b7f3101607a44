package kubelet

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/internal/loop"
	"github.com/minikubeapi/minikube-api/internal/podstate"
)

// A rejection is a machine's refusal of a Pod, which then fails for good.
type rejection struct{ reason, message string }

func (r *rejection) report(pod *corev1.Pod) report {
	status := pod.Status.DeepCopy()
	status.Phase, status.Reason, status.Message = corev1.PodFailed, r.reason, "Pod was rejected: "+r.message
	return report{status: status, events: []event{{true, r.reason, r.message}}, rejected: true}
}

// safeSysctls are those that a kubelet allows by default, since they cannot affect another Pod.
var safeSysctls = strings.Fields(`kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.ip_local_reserved_ports
	net.ipv4.ip_unprivileged_port_start net.ipv4.ping_group_range net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl
	net.ipv4.tcp_keepalive_probes net.ipv4.tcp_keepalive_time net.ipv4.tcp_rmem net.ipv4.tcp_syncookies net.ipv4.tcp_wmem`)

// admit gives the Pod its place on the machine, if it fits. The scheduler has checked the same, but a Pod that
// names its node goes round the scheduler.
func (s *sandbox) admit() *rejection {
	if podstate.Finished(s.pod) {
		return nil
	}
	s.requests = podstate.Requests(s.pod)
	if s.pod.Status.StartTime == nil && s.pod.DeletionTimestamp == nil && !s.skipsChecks() {
		if r := s.misfit(); r != nil {
			return r
		}
	}
	if !s.machine.connect(s) {
		return &rejection{"OutOfpods", s.machine.name + " has no address left for another Pod"}
	}
	return nil
}

func (s *sandbox) misfit() *rejection {
	node := s.node()
	if short := s.shortage(s.requests); short != nil {
		return &rejection{"OutOf" + string(short.name), short.String()}
	}
	if os := s.pod.Spec.OS; os != nil && os.Name != corev1.Linux {
		return &rejection{"PodOSNotSupported", "the node runs Linux, and the Pod asks for " + string(os.Name)}
	}
	for _, sysctl := range ptr.Deref(s.pod.Spec.SecurityContext, corev1.PodSecurityContext{}).Sysctls {
		if s.fleet.config.Realistic && !slices.Contains(safeSysctls, strings.ReplaceAll(sysctl.Name, "/", ".")) {
			return &rejection{"SysctlForbidden", fmt.Sprintf("forbidden sysctl: %q not allowlisted", sysctl.Name)}
		}
	}
	if matches, _ := nodeaffinity.GetRequiredNodeAffinity(s.pod).Match(node); !matches {
		return &rejection{"NodeAffinity", "Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector"}
	}
	if ports := podstate.HostPorts(s.pod); len(ports) > 0 && slices.ContainsFunc(s.neighbours(), func(other *sandbox) bool { return podstate.TakesAny(other.pod, ports) }) {
		return &rejection{"NodePorts", "Predicate NodePorts failed: node(s) didn't have free ports for the requested pod ports"}
	}
	// The taints for a node's own condition are stale by the time that the node can read them.
	evicts := func(taint *corev1.Taint) bool {
		return taint.Effect == corev1.TaintEffectNoExecute && taint.Key != corev1.TaintNodeUnreachable && taint.Key != corev1.TaintNodeNotReady
	}
	if _, found := scheduling.FindMatchingUntoleratedTaint(klog.Logger{}, node.Spec.Taints, s.pod.Spec.Tolerations, evicts, false); found {
		return &rejection{"TaintToleration", "Predicate TaintToleration failed: node(s) had taints that the pod didn't tolerate"}
	}
	return nil
}

// node returns the machine's Node, whose labels, taints and extended resources are the user's to change.
func (s *sandbox) node() *corev1.Node {
	if node, exists := s.fleet.nodes.Get(loop.Key{Name: s.machine.name}); exists {
		return node
	}
	return s.machine.describe(s.clock)
}

// neighbours are the other Pods that take up room on the machine. It asks the cache, which has heard of every
// deletion that the scheduler had, though the pod workers may not have.
func (s *sandbox) neighbours() (others []*sandbox) {
	pods := s.fleet.podsOn(s.machine.name)
	others = make([]*sandbox, 0, len(pods))
	for _, pod := range pods {
		if other := s.machine.sandboxes[loop.KeyOf(pod)]; other != nil && other != s && other.pod.UID == pod.UID && !podstate.Finished(pod) && !other.released {
			others = append(others, other)
		}
	}
	return others
}

// A shortage is a resource of which a machine has too little left. CPU is counted in thousandths.
type shortage struct {
	name                      corev1.ResourceName
	requested, used, capacity int64
}

func (s *shortage) String() string {
	return fmt.Sprintf("Node didn't have enough resource: %s, requested: %d, used: %d, capacity: %d", s.name, s.requested, s.used, s.capacity)
}

func (s *sandbox) shortage(requests corev1.ResourceList) *shortage {
	allocatable, neighbours := s.node().Status.Allocatable, s.neighbours()
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		amount := func(list corev1.ResourceList) int64 {
			if name == corev1.ResourceCPU {
				return list.Cpu().MilliValue()
			}
			quantity := list[name]
			return quantity.Value()
		}
		short := shortage{name: name, requested: amount(requests), capacity: amount(allocatable)}
		for _, other := range neighbours {
			short.used += amount(other.requests)
		}
		if short.requested > 0 && short.requested > short.capacity-short.used {
			return &short
		}
	}
	return nil
}
