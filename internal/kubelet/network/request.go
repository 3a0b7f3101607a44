package network

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/minikubeapi/minikube-api/internal/kubelet/userland"
	"github.com/minikubeapi/minikube-api/internal/nodes"
)

// A series of requests waits this long for its answers, and a little more for each request.
const patience, patiencePerRequest = 10 * time.Second, 10 * time.Millisecond

// Request sends HTTP requests from this host, as wget in the namespace would. It returns the hops of the first.
// The error is for a target that names nothing.
func (h *Host) Request(ctx context.Context, namespace, target string, count int) (replies []nodes.Reply, hops []Hop, err error) {
	location, err := url.Parse("http://" + strings.TrimPrefix(target, "http://"))
	if err != nil || location.Hostname() == "" || strings.HasPrefix(target, "https://") {
		return nil, nil, fmt.Errorf("%q is not a Service's name or an address: want NAME[.NAMESPACE[.svc.cluster.local]][:PORT][/PATH], or IP:PORT", target)
	}
	port, err := strconv.ParseUint(cmp.Or(location.Port(), "0"), 10, 16)
	if err != nil || port == 0 && location.Port() != "" {
		return nil, nil, fmt.Errorf("the port of %q must be from 1 to 65535", target)
	}
	deadline := time.Now().Add(patience + time.Duration(count)*patiencePerRequest)
	for i := range count {
		r := &route{explain: i == 0}
		to, err := h.resolve(ctx, r, namespace, location.Hostname(), uint16(port))
		if _, onTheWay := errors.AsType[failure](err); err != nil && !onTheWay {
			return nil, nil, err
		}
		if err == nil {
			h.get(ctx, r, to, location, deadline)
		}
		reply, passed := r.result()
		replies, hops = append(replies, reply), append(hops, passed...)
	}
	return replies, hops, nil
}

// resolve does the work of a client's resolver. With no port, it takes one that the Service offers.
func (h *Host) resolve(ctx context.Context, r *route, namespace, name string, port uint16) (to netip.AddrPort, err error) {
	if address, err := netip.ParseAddr(name); err == nil {
		return netip.AddrPortFrom(address, cmp.Or(port, httpPort)), nil
	}
	if err := h.reachNameServer(ctx, r, ClusterDNS); err != nil {
		r.pass("DNS", "the question never reached the name server, on UDP port %d", dnsPort)
		return to, err
	}
	full, records := h.network.search(namespace, name)
	for _, record := range records {
		r.pass("DNS", "%s is %s", record.Name, record.Value)
		full = record.Name
	}
	service, host := h.network.serviceNamed(full)
	switch {
	case service == nil && len(records) == 0:
		return to, fmt.Errorf("no such host: the nodes know of no Service or Ingress %q, looking from the namespace %q", name, namespace)
	case service == nil:
		address, err := netip.ParseAddr(records[len(records)-1].Value)
		return netip.AddrPortFrom(address, cmp.Or(port, httpPort)), err
	case service.Spec.Type == corev1.ServiceTypeExternalName:
		return to, fmt.Errorf("the Service %s stands for %q, outside the simulation", service.Name, service.Spec.ExternalName)
	case host != "" || headless(service):
		return h.resolveEndpoint(r, service, host, port)
	}
	offered := findPort(service, func(p corev1.ServicePort) bool { return p.Port == int32(port) })
	if port == 0 {
		offered = defaultPort(service)
	}
	if offered == nil && port == 0 {
		return to, fmt.Errorf("the Service %s has no TCP port", service.Name)
	} else if offered == nil {
		return to, fmt.Errorf("the Service %s has no port %d", service.Name, port)
	}
	address, err := netip.ParseAddr(service.Spec.ClusterIP)
	return netip.AddrPortFrom(address, uint16(offered.Port)), err
}

// search tries a name in each search domain, and then as it is. If it has no records, the full name is that
// under which it would have them once a Pod is ready, if there is such a Service.
func (n *Network) search(namespace, name string) (full string, records []userland.Record) {
	name = strings.TrimSuffix(strings.ToLower(name), ".")
	for _, domain := range append(SearchDomains(namespace), "") {
		candidate := strings.TrimSuffix(name+"."+domain, ".")
		if records := n.addressRecords(candidate, maxAliases); len(records) > 0 {
			return candidate, records
		}
		if service, _ := n.serviceNamed(candidate); service != nil {
			full = cmp.Or(full, candidate)
		}
	}
	return full, nil
}

// resolveEndpoint is for a name that stands for Pods. The connection goes straight to one, so a port is the Pod's.
func (h *Host) resolveEndpoint(r *route, service *corev1.Service, host string, port uint16) (netip.AddrPort, error) {
	var offered *corev1.ServicePort
	if port == 0 {
		offered = defaultPort(service)
	}
	endpoints := h.network.published(service, offered, host)
	if len(endpoints) == 0 {
		return netip.AddrPort{}, r.stop("DNS", errNoEndpoint)
	}
	chosen := h.network.choose(r, h, service, endpoints)
	return netip.AddrPortFrom(chosen.Addr(), cmp.Or(port, chosen.Port(), httpPort)), nil
}

func defaultPort(service *corev1.Service) *corev1.ServicePort {
	return cmp.Or(
		findPort(service, func(p corev1.ServicePort) bool { return p.Port == httpPort }),
		findPort(service, func(corev1.ServicePort) bool { return true }))
}

// get makes one request, and leaves its outcome in the route.
func (h *Host) get(ctx context.Context, r *route, to netip.AddrPort, location *url.URL, deadline time.Time) {
	c, err := h.dial(ctx, r, to)
	if err != nil {
		return
	}
	defer c.Close()
	defer context.AfterFunc(ctx, func() { _ = c.Close() })()
	_ = c.SetDeadline(deadline)
	if answer, err := exchange(c, location); err != nil {
		_ = r.stop("answer", err)
	} else {
		r.pass("answer", "%s", answer)
	}
}

func exchange(c net.Conn, location *url.URL) (answer string, err error) {
	request := &http.Request{Method: http.MethodGet, URL: location, Close: true, Header: http.Header{"User-Agent": {"minikube-api"}}}
	_ = request.Write(c) // A server may answer and hang up without reading.
	reader := bufio.NewReader(c)
	if _, err := reader.Peek(1); errors.Is(err, os.ErrDeadlineExceeded) {
		return "", dropped("the server took the connection, and never answered")
	} else if err != nil {
		return "", errors.New("the server hung up without an answer")
	}
	response, err := http.ReadResponse(reader, request)
	if err != nil {
		return "not in HTTP", nil
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return "", errors.New(response.Status)
	}
	return response.Status, nil
}
