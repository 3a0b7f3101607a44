package verbs

import (
	"context"
	"encoding/binary"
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
	"k8s.io/apimachinery/pkg/util/uuid"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/minikubeapi/minikube-api/registry/internal/kinds"
	"github.com/minikubeapi/minikube-api/registry/internal/store"
)

// A Service's cluster IP and each of its node ports is a key of its own, created in the Service's transaction on
// condition that it is absent. So no two Services get the same one, however many API servers there are.

const (
	firstNodePort, lastNodePort = 30000, 32767
	// reservedAddresses are the first of the range. They are given only to a Service that asks for one by number.
	reservedAddresses = 16
)

func addressKey(address string) string { return kinds.For[*networkingv1.IPAddress]().Key("", address) }

func portKey(port int32) string { return store.ClaimPrefix + "nodeports/" + strconv.Itoa(int(port)) }

// claim gives a Service the addresses that it lacks, and returns the writes that take its new ones and free its old.
func (v *Verbs) claim(obj, old kinds.Object) ([]store.Op, error) {
	service, ok := obj.(*corev1.Service)
	if !ok {
		return nil, nil
	}
	held := claimsOf(old)
	// A cluster IP that changes is refused by validation, which says why.
	if was, _ := old.(*corev1.Service); was == nil || was.Spec.ClusterIP == "" {
		if err := v.assignAddress(service); err != nil {
			return nil, err
		}
	}
	if err := v.assignPorts(service, held); err != nil {
		return nil, err
	}
	var ops []store.Op
	for key, value := range claimsOf(service) {
		if held[key] == nil {
			ops = append(ops, store.Op{Key: key, Value: value})
		}
		delete(held, key)
	}
	return append(ops, v.free(held)...), nil
}

// release returns the writes that free all that an object holds.
func (v *Verbs) release(obj kinds.Object) []store.Op { return v.free(claimsOf(obj)) }

func (v *Verbs) free(claims map[string][]byte) (ops []store.Op) {
	for key := range claims {
		ops = append(ops, store.Op{Key: key, Revision: revisionOf(v.Store.Cached(key))})
	}
	return ops
}

// claimsOf returns the keys and values of what a Service holds.
func claimsOf(obj kinds.Object) map[string][]byte {
	service, ok := obj.(*corev1.Service)
	if !ok {
		return nil
	}
	claims := map[string][]byte{}
	if address, err := netip.ParseAddr(service.Spec.ClusterIP); err == nil {
		claims[addressKey(address.String())] = addressRecord(service)
	}
	for _, port := range nodePorts(service) {
		if *port.number != 0 {
			claims[portKey(*port.number)] = []byte(service.Namespace + "/" + service.Name)
		}
	}
	return claims
}

func addressRecord(service *corev1.Service) []byte {
	kind := kinds.For[*networkingv1.IPAddress]()
	record := kind.Codec.New().(*networkingv1.IPAddress)
	record.ObjectMeta = metav1.ObjectMeta{Name: service.Spec.ClusterIP, UID: uuid.NewUUID(), CreationTimestamp: now(), Labels: map[string]string{
		"ipaddress.kubernetes.io/ip-family": string(corev1.IPv4Protocol), "ipaddress.kubernetes.io/managed-by": "ipallocator.k8s.io",
	}}
	record.Spec.ParentRef = &networkingv1.ParentReference{Resource: "services", Namespace: service.Namespace, Name: service.Name}
	value, _ := kind.Codec.Store(context.Background(), record) // A built-in object can always be encoded.
	return value
}

func (v *Verbs) assignAddress(service *corev1.Service) error {
	spec, first := &service.Spec, v.ServiceCIDR.Addr()
	size := 1 << (32 - v.ServiceCIDR.Bits())
	nth := func(n int) netip.Addr {
		address, _ := netip.AddrFromSlice(binary.BigEndian.AppendUint32(nil, binary.BigEndian.Uint32(first.AsSlice())+uint32(n)))
		return address
	}
	taken := func(address netip.Addr) bool { return v.Store.Cached(addressKey(address.String())) != nil }
	refuse := func(reason string) error {
		return invalid(kinds.For[*corev1.Service](), service.Name, field.ErrorList{
			field.Invalid(field.NewPath("spec", "clusterIPs"), spec.ClusterIPs, "failed to allocate IP "+spec.ClusterIP+": "+reason),
		})
	}
	switch wanted, err := netip.ParseAddr(spec.ClusterIP); {
	case spec.Type == corev1.ServiceTypeExternalName:
	case spec.ClusterIP == "":
		n, found := pick(min(reservedAddresses+1, size/2), size-2, func(n int) bool { return taken(nth(n)) })
		if !found {
			return apierrors.NewInternalError(errors.New("failed to allocate a serviceIP: range is full"))
		}
		spec.ClusterIP, spec.ClusterIPs = nth(n).String(), []string{nth(n).String()}
	case err != nil: // It is None, or something for validation to refuse.
	case !v.ServiceCIDR.Contains(wanted), wanted == first, wanted == nth(size-1):
		return refuse("the provided network does not match the current range, " + v.ServiceCIDR.String())
	case taken(wanted):
		return refuse("provided IP is already allocated")
	}
	return nil
}

type nodePort struct {
	number  *int32
	path    *field.Path
	service int32 // the Service's own port, if this leads to one
	wanted  bool  // even if no number is given
}

func nodePorts(service *corev1.Service) (ports []nodePort) {
	spec := &service.Spec
	balanced := spec.Type == corev1.ServiceTypeLoadBalancer
	if spec.Type != corev1.ServiceTypeNodePort && !balanced {
		return nil
	}
	for i := range spec.Ports {
		ports = append(ports, nodePort{
			number: &spec.Ports[i].NodePort, path: field.NewPath("spec", "ports").Index(i).Child("nodePort"),
			service: spec.Ports[i].Port, wanted: !balanced || ptr.Deref(spec.AllocateLoadBalancerNodePorts, true),
		})
	}
	if balanced && spec.ExternalTrafficPolicy == corev1.ServiceExternalTrafficPolicyLocal {
		ports = append(ports, nodePort{number: &spec.HealthCheckNodePort, path: field.NewPath("spec", "healthCheckNodePort"), wanted: true})
	}
	return ports
}

func (v *Verbs) assignPorts(service *corev1.Service, held map[string][]byte) error {
	ports := nodePorts(service)
	taken := func(number int32) bool { return v.Store.Cached(portKey(number)) != nil }
	for _, port := range ports {
		refuse := func(reason string) error {
			return invalid(kinds.For[*corev1.Service](), service.Name, field.ErrorList{field.Invalid(port.path, *port.number, reason)})
		}
		switch number := *port.number; {
		case number == 0, held[portKey(number)] != nil:
		case number < firstNodePort || number > lastNodePort:
			return refuse(fmt.Sprintf("provided port is not in the valid range. The range of valid ports is %d-%d", firstNodePort, lastNodePort))
		case taken(number):
			return refuse("provided port is already allocated")
		}
	}
	for _, port := range ports {
		if *port.number != 0 || !port.wanted {
			continue
		}
		// One port that is served over both TCP and UDP gets one node port.
		if twin := slices.IndexFunc(ports, func(p nodePort) bool { return p.service == port.service && *p.number != 0 }); twin >= 0 {
			*port.number = *ports[twin].number
			continue
		}
		number, found := pick(firstNodePort, lastNodePort, func(n int) bool {
			return taken(int32(n)) || slices.ContainsFunc(ports, func(p nodePort) bool { return int(*p.number) == n })
		})
		if !found {
			return apierrors.NewInternalError(errors.New("failed to allocate a nodePort: range is full"))
		}
		*port.number = int32(number)
	}
	return nil
}

// pick finds a free number. It starts at a random one, so that concurrent creates seldom want the same.
func pick(first, last int, taken func(int) bool) (int, bool) {
	count := last - first + 1
	start := rand.IntN(count)
	for i := range count {
		if n := first + (start+i)%count; !taken(n) {
			return n, true
		}
	}
	return 0, false
}
