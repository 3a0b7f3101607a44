package kubelet

import (
	"encoding/binary"
	"fmt"
	"net/netip"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/minikubeapi/minikube-api/internal/kubeversion"
)

// A machine is one simulated computer. Its Node is only what the API has been told about it.
type machine struct {
	name    string
	address netip.Addr
	podCIDR netip.Prefix

	// The rest is guarded by Fleet.mu.
	on         bool
	registered bool // since it last booted
	tenants    map[netip.Addr]*sandbox
	lastGiven  netip.Addr
}

func newMachine(number int) *machine {
	add := func(base string, n int) netip.Addr {
		sum := binary.BigEndian.Uint32(netip.MustParseAddr(base).AsSlice()) + uint32(n)
		return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, sum)))
	}
	return &machine{
		name:    fmt.Sprintf("node-%d", number),
		address: add("172.18.0.1", number),
		podCIDR: netip.PrefixFrom(add("10.244.0.0", number<<8), 24),
		on:      true,
		tenants: map[netip.Addr]*sandbox{},
	}
}

// giveAddress finds the sandbox an address, its old one if it can. Addresses are handed out in turn, so that
// a stale route seldom leads to another Pod.
func (m *machine) giveAddress(s *sandbox) bool {
	free := func(a netip.Addr) bool {
		return m.podCIDR.Contains(a) && a.As4()[3] > 1 && a.As4()[3] < 255 && (m.tenants[a] == nil || m.tenants[a].stopped())
	}
	s.address, _ = netip.ParseAddr(s.pod.Status.PodIP)
	for tries := 0; !free(s.address); tries++ {
		if tries == 256 {
			return false
		}
		if m.lastGiven = m.lastGiven.Next(); !m.podCIDR.Contains(m.lastGiven) {
			m.lastGiven = m.podCIDR.Addr()
		}
		s.address = m.lastGiven
	}
	m.tenants[s.address] = s
	return true
}

// describe returns the Node of a healthy machine.
func (m *machine) describe() *corev1.Node {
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
			Conditions:  healthy(nil),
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
