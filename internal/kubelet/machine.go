package kubelet

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/kubelet/network"
	"github.com/minikubeapi/minikube-api/internal/kubelet/userland/vfs"
	"github.com/minikubeapi/minikube-api/internal/kubeversion"
	"github.com/minikubeapi/minikube-api/internal/loop"
)

// A machine is one simulated computer. Its Node is only what the API has been told about it.
type machine struct {
	name    string
	address netip.Addr
	podCIDR netip.Prefix
	host    *network.Host
	// rejections paces them. A ReplicaSet replaces each Pod that is rejected, and would otherwise fill etcd in minutes.
	rejections *rate.Limiter
	lastBeat   time.Time // for its heartbeat alone

	// The rest is guarded by Fleet.mu.
	on         bool
	registered bool // since it last booted
	sandboxes  map[loop.Key]*sandbox
	taken      map[netip.Addr]bool
	lastGiven  netip.Addr
	disk       *vfs.Volume
	images     map[string]bool // that it has pulled
}

func newMachine(number int) *machine {
	add := func(base string, n int) netip.Addr {
		sum := binary.BigEndian.Uint32(netip.MustParseAddr(base).AsSlice()) + uint32(n)
		return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, sum)))
	}
	return &machine{
		name:       fmt.Sprintf("node-%d", number),
		address:    add("172.18.0.1", number),
		podCIDR:    netip.PrefixFrom(add("10.244.0.0", number<<8), 24),
		on:         true,
		rejections: rate.NewLimiter(2, 20),
		sandboxes:  map[loop.Key]*sandbox{},
		taken:      map[netip.Addr]bool{},
		images:     map[string]bool{},
	}
}

// connect gives a sandbox its place on the network, and reports false if the machine has no address left.
func (m *machine) connect(s *sandbox) bool {
	if s.pod.Spec.HostNetwork {
		s.address, s.host = m.address, m.host
		return true
	}
	address, found := m.freeAddress(s.pod.Status.PodIP)
	if found {
		m.taken[address] = true
		s.address, s.host = address, m.host.AddPod(s.pod, address)
	}
	return found
}

func (m *machine) disconnect(s *sandbox) {
	if s.host != nil && s.host != m.host {
		s.host.RemovePod()
		delete(m.taken, s.address)
	}
}

// freeAddress returns a Pod's old address if it can. Others are handed out in turn, so that a stale route
// seldom leads to another Pod.
func (m *machine) freeAddress(old string) (address netip.Addr, found bool) {
	free := func(a netip.Addr) bool {
		return m.podCIDR.Contains(a) && a.As4()[3] > 1 && a.As4()[3] < 255 && !m.taken[a]
	}
	address, _ = netip.ParseAddr(old)
	for tries := 0; !free(address); tries++ {
		if tries == 256 {
			return address, false
		}
		if m.lastGiven = m.lastGiven.Next(); !m.podCIDR.Contains(m.lastGiven) {
			m.lastGiven = m.podCIDR.Addr()
		}
		address = m.lastGiven
	}
	return address, true
}

// files returns what hostPath volumes see of the machine. It starts empty, and survives a reboot.
func (m *machine) files() *vfs.Volume {
	if m.disk == nil {
		m.disk = vfs.NewVolume(0o755, 0)
	}
	return m.disk
}

// describe returns the Node of a healthy machine.
func (m *machine) describe(now time.Time) *corev1.Node {
	capacity := corev1.ResourceList{
		corev1.ResourceCPU:              resource.MustParse("8"),
		corev1.ResourceMemory:           resource.MustParse("32Gi"),
		corev1.ResourceEphemeralStorage: resource.MustParse("100Gi"),
		corev1.ResourcePods:             resource.MustParse("110"),
	}
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: m.name, Labels: map[string]string{
			corev1.LabelHostname: m.name, corev1.LabelOSStable: "linux", corev1.LabelArchStable: "amd64",
		}},
		Spec: corev1.NodeSpec{PodCIDR: m.podCIDR.String(), PodCIDRs: []string{m.podCIDR.String()}},
		Status: corev1.NodeStatus{
			Capacity:    capacity,
			Allocatable: capacity,
			Conditions:  healthy(nil, now),
			Addresses: []corev1.NodeAddress{
				{Type: corev1.NodeInternalIP, Address: m.address.String()},
				{Type: corev1.NodeHostName, Address: m.name},
			},
			NodeInfo: corev1.NodeSystemInfo{
				OperatingSystem: "linux", Architecture: "amd64", OSImage: "minikube-api", KernelVersion: "simulated",
				KubeletVersion: kubeversion.String(), ContainerRuntimeVersion: "simulated://1",
			},
		},
	}
}
