package kinds

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"
)

const (
	firstNodePort, lastNodePort = 30000, 32767
	// reservedAddresses are the first of the range. They are given only to a Service that asks for one by number.
	reservedAddresses = 16
)

// The claim on a cluster IP is an IPAddress object, as in Kubernetes. That on a node port is a plain key.

func addressKey(address netip.Addr) string { return "/registry/ipaddresses/" + address.String() }

func nodePortKey(port int32) string {
	return "/minikube-api/claims/nodeports/" + strconv.Itoa(int(port))
}

func serviceClaims(obj Object) map[string][]byte {
	s, claims := obj.(*corev1.Service), map[string][]byte{}
	if address := parseIP(s.Spec.ClusterIP); address.IsValid() {
		claims[addressKey(address)] = addressClaim(s)
	}
	for port := range heldNodePorts(&s.Spec) {
		claims[nodePortKey(port)] = []byte(s.Namespace + "/" + s.Name)
	}
	return claims
}

func addressClaim(s *corev1.Service) []byte {
	value, _ := json.Marshal(&networkingv1.IPAddress{ // It has nothing that could fail to encode.
		TypeMeta: metav1.TypeMeta{Kind: "IPAddress", APIVersion: networkingv1.SchemeGroupVersion.String()},
		ObjectMeta: metav1.ObjectMeta{Name: parseIP(s.Spec.ClusterIP).String(), UID: uuid.NewUUID(), CreationTimestamp: s.CreationTimestamp, Labels: map[string]string{
			networkingv1.LabelIPAddressFamily: string(corev1.IPv4Protocol), networkingv1.LabelManagedBy: "ipallocator.k8s.io",
		}},
		Spec: networkingv1.IPAddressSpec{ParentRef: &networkingv1.ParentReference{Resource: "services", Namespace: s.Namespace, Name: s.Name}},
	})
	return value
}

func heldNodePorts(spec *corev1.ServiceSpec) sets.Set[int32] {
	if !hasNodePorts(spec) {
		return sets.New[int32]()
	}
	held := nodePorts(spec)
	if hasHealthCheck(spec) && spec.HealthCheckNodePort != 0 {
		held.Insert(spec.HealthCheckNodePort)
	}
	return held
}

func allocateService(cluster Cluster, obj, old Object) error {
	s := obj.(*corev1.Service)
	before, _ := old.(*corev1.Service)
	was := &orEmpty(before).Spec
	if err := checkAddresses(s, before); err != nil {
		return err
	}
	// A cluster IP that changes is refused by validation, which says why.
	if hasClusterIP(&s.Spec) && was.ClusterIP == "" {
		if err := allocateAddress(cluster, s); err != nil {
			return err
		}
	}
	if !hasNodePorts(&s.Spec) {
		return nil
	}
	if err := checkNodePortsFree(cluster, s, was); err != nil {
		return err
	}
	return allocateNodePorts(cluster, &s.Spec)
}

func checkAddresses(s, old *corev1.Service) error {
	if !hasClusterIP(&s.Spec) {
		return nil
	}
	for _, check := range addressChecks {
		at := newPlace()
		check(at.child("spec"), &s.Spec)
		if old != nil && old.Spec.IPFamilyPolicy != nil {
			at.ratchet(func(at place) { check(at.child("spec"), &old.Spec) })
		}
		if len(at.report.errors) > 0 {
			return apierrors.NewInvalid(schema.GroupKind{Kind: "Service"}, s.Name, at.report.errors)
		}
	}
	return nil
}

func cannotAllocate(s *corev1.Service, path *field.Path, value any, reason string) error {
	return apierrors.NewInvalid(schema.GroupKind{Kind: "Service"}, s.Name, field.ErrorList{field.Invalid(path, value, reason)})
}

func allocateAddress(cluster Cluster, s *corev1.Service) error {
	spec, cidr := &s.Spec, cluster.ServiceCIDR
	size := 1 << (32 - cidr.Bits())
	nth := func(n int) netip.Addr {
		address, _ := netip.AddrFromSlice(binary.BigEndian.AppendUint32(nil, binary.BigEndian.Uint32(cidr.Addr().AsSlice())+uint32(n)))
		return address
	}
	refuse := func(reason string) error {
		return cannotAllocate(s, field.NewPath("spec", "clusterIPs"), spec.ClusterIPs, "failed to allocate IP "+spec.ClusterIP+": "+reason)
	}
	switch wanted := parseIP(spec.ClusterIP); {
	case spec.ClusterIP == "":
		n, found := pickFree(min(reservedAddresses+1, size/2), size-2, func(n int) bool { return cluster.Claimed(addressKey(nth(n))) })
		if !found {
			return apierrors.NewInternalError(errors.New("failed to allocate a serviceIP: range is full"))
		}
		spec.ClusterIP, spec.ClusterIPs = nth(n).String(), []string{nth(n).String()}
	case isHeadless(spec):
	case !cidr.Contains(wanted), wanted == nth(0), wanted == nth(size-1):
		return refuse("the provided network does not match the current range, " + cidr.String())
	case cluster.Claimed(addressKey(wanted)):
		return refuse("provided IP is already allocated")
	}
	return nil
}

// checkNodePortsFree looks at the ports that a Service asks for by number, and does not hold already.
func checkNodePortsFree(cluster Cluster, s *corev1.Service, old *corev1.ServiceSpec) error {
	held := heldNodePorts(old)
	check := func(path *field.Path, port int32, shared bool) error {
		switch {
		case port == 0, held.Has(port):
		case (port < firstNodePort || port > lastNodePort) && !cluster.DryRun: // Kubernetes' dry run overlooks it too.
			return cannotAllocate(s, path, port,
				fmt.Sprintf("provided port is not in the valid range. The range of valid ports is %d-%d", firstNodePort, lastNodePort))
		case shared || cluster.Claimed(nodePortKey(port)):
			return cannotAllocate(s, path, port, "provided port is already allocated")
		}
		return nil
	}
	for i, port := range s.Spec.Ports {
		// In a new Service, only ports of the same number may share a node port.
		shared := old.Type == "" && slices.ContainsFunc(s.Spec.Ports[:i], func(other corev1.ServicePort) bool {
			return other.NodePort == port.NodePort && other.Port != port.Port
		})
		if old.Type != "" && port.NodePort != 0 && slices.ContainsFunc(s.Spec.Ports[:i], func(other corev1.ServicePort) bool {
			return other.NodePort == port.NodePort && other.Protocol == port.Protocol
		}) {
			return fmt.Errorf("duplicate nodePort: %d/%s", port.NodePort, port.Protocol) // a 500, as in Kubernetes
		}
		if err := check(field.NewPath("spec", "ports").Index(i).Child("nodePort"), port.NodePort, shared); err != nil {
			return err
		}
	}
	if port := s.Spec.HealthCheckNodePort; hasHealthCheck(&s.Spec) && !hasHealthCheck(old) {
		return check(field.NewPath("spec", "healthCheckNodePort"), port, nodePorts(&s.Spec).Has(port))
	}
	return nil
}

// allocateNodePorts fills in those that are blank.
func allocateNodePorts(cluster Cluster, spec *corev1.ServiceSpec) (err error) {
	held := heldNodePorts(spec)
	take := func() int32 {
		n, found := pickFree(firstNodePort, lastNodePort, func(n int) bool { return held.Has(int32(n)) || cluster.Claimed(nodePortKey(int32(n))) })
		if !found {
			err = apierrors.NewInternalError(errors.New("failed to allocate a nodePort: range is full"))
		}
		held.Insert(int32(n))
		return int32(n)
	}
	if hasHealthCheck(spec) && spec.HealthCheckNodePort == 0 {
		spec.HealthCheckNodePort = take()
	}
	if hasBalancer(spec) && !ptr.Deref(spec.AllocateLoadBalancerNodePorts, true) {
		return err
	}
	// One port that is served over both TCP and UDP gets one node port.
	byPort := map[int32]int32{}
	for _, port := range spec.Ports {
		if byPort[port.Port] == 0 {
			byPort[port.Port] = port.NodePort
		}
	}
	for i, port := range spec.Ports {
		if byPort[port.Port] == 0 && err == nil {
			byPort[port.Port] = take()
		}
		fill(&spec.Ports[i].NodePort, byPort[port.Port])
	}
	return err
}

// pickFree finds a free number. It starts at a random one, so that concurrent creates seldom want the same.
func pickFree(first, last int, taken func(int) bool) (int, bool) {
	count := last - first + 1
	start := rand.IntN(count)
	for i := range count {
		if n := first + (start+i)%count; !taken(n) {
			return n, true
		}
	}
	return 0, false
}
