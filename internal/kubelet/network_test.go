package kubelet_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/minikubeapi/minikube-api/internal/kubelet"
	"github.com/minikubeapi/minikube-api/internal/parts"
	"github.com/minikubeapi/minikube-api/internal/testing/clustertest"
	"github.com/minikubeapi/minikube-api/sim"
)

func service(name, spec string) string {
	return clustertest.Object("v1", "Service", name, "spec: {"+spec+"}")
}

func networking(kind, name, spec string) string {
	return clustertest.Object("networking.k8s.io/v1", kind, name, "spec: {"+spec+"}")
}

// awaitRequest repeats a request until its hops and its outcome contain a phrase.
func (c cluster) awaitRequest(from, target, phrase string) {
	c.t.Helper()
	c.awaitText(phrase, func(ctx context.Context) string {
		out, err := parts.Of(c.Cluster.Cluster).Fleet.Request(ctx, kubelet.Requests{Namespace: "default", From: from, Target: target, Count: 1})
		return fmt.Sprintf("%v %v %v", out.Hops, out.Replies, err)
	})
}

const answered = "{answer 200 OK}"

func TestServicesGoByPorts(t *testing.T) {
	c := newCluster(t, sim.Realistic, "endpointslice")
	const web = "selector: {app: web}, "
	c.Create(
		pod("web", "nginx", "hostname: one, subdomain: all", "ports: [{name: http, containerPort: 80, hostPort: 8000}]"),
		pod("client", "busybox", "", "command: [sleep, '3600']"),
		service("web", web+"type: NodePort, ports: [{name: a, port: 8080, targetPort: http, nodePort: 30080}, "+
			"{name: b, port: 81, targetPort: 8080}, {name: c, port: 82, targetPort: other}]"),
		service("all", web+"clusterIP: None, ports: [{name: http, port: 80}]"),
		service("alias", "type: ExternalName, externalName: web.default.svc.cluster.local"),
		service("loop", "type: ExternalName, externalName: loop.default.svc.cluster.local"),
		service("typo", "selector: {app: wbe}, ports: [{port: 80}]"))
	c.awaitReady("web", "client")
	address := c.Get("pods/web", "{.status.podIP}")
	for target, want := range map[string]string{
		"web:8080": answered, "alias:8080": answered, "one.all": answered, address: answered,
		"172.18.0.3:30080": answered, "172.18.0.2:8000": answered,
		"172.18.0.3:8000": "nothing listens on port 8000",
		"web:81":          "nothing listens on port 8080",
		"web:82":          "none of its Pods has a port named other",
		"web:8080/absent": "404 Not Found",
		"typo":            "no ready Pod has the labels app=wbe",
		"loop":            "outside the simulation",
		"10.9.9.9:80":     "no route to host",
		"192.0.2.1:80":    "outside the cluster, is not simulated",
		"web:65536":       "must be from 1 to 65535",
	} {
		c.awaitRequest("", target, want)
	}
	for command, want := range map[string]string{
		"wget -qO- web.default:8080":                 "Welcome to nginx!",
		"wget kubernetes:443 2>/dev/null":            "the API server is not simulated",
		"wget -qO- info.cern.ch":                     "a stand-in for this site",
		"wget -q go.example.net":                     "go.example.net, which is outside the cluster, is not simulated\nwget: bad address",
		"ping -c 1 one.all":                          "1 packets received",
		"ping -c 1 -W 0.01 web":                      "0 packets received",
		"wget -qO- web:81":                           "Connection refused",
		"wget -qO- web.other:8080":                   "bad address",
		"nslookup one.all.default.svc.cluster.local": address,
		"nslookup " + address:                        "one.all.default.svc.cluster.local",
	} {
		c.awaitShell("client", command, want)
	}
}

func TestNetworkPolicies(t *testing.T) {
	c := newCluster(t, sim.Quick, "endpointslice")
	c.Create(pod("web", "app", "", "ports: [{name: http, containerPort: 8080}]"), pod("friend", "app", "", ""), pod("stranger", "app", "", ""),
		service("web", "selector: {app: web}, ports: [{port: 80, targetPort: 8080}]"))
	c.awaitReady("web", "friend", "stranger")
	address := c.Get("pods/web", "{.status.podIP}")
	const (
		stopped = "timed out: the NetworkPolicy rule selects"
		toWeb   = "podSelector: {matchLabels: {app: web}}, policyTypes: [Ingress], ingress: "
		fromAll = "podSelector: {}, policyTypes: [Egress], egress: "
		friend  = "podSelector: {matchLabels: {app: friend}}"
		named   = "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}"
	)
	here, system := fmt.Sprintf(named, "default"), fmt.Sprintf(named, "kube-system")
	for _, test := range []struct{ spec, from, target, want string }{
		{toWeb + "[]", "friend", "web", stopped},
		{toWeb + "[]", "web", "web", answered},
		{toWeb + "[{from: [{" + friend + "}]}]", "friend", "web", answered},
		{toWeb + "[{from: [{" + friend + "}]}]", "stranger", "web", stopped},
		{toWeb + "[{from: [{" + friend + "}, {" + here + "}]}]", "stranger", "web", answered},
		{toWeb + "[{from: [{" + friend + ", " + here + "}]}]", "stranger", "web", stopped},
		{toWeb + "[{ports: [{port: http}]}]", "friend", "web", answered},
		{toWeb + "[{ports: [{port: 80}]}]", "friend", "web", stopped},
		{toWeb + "[{ports: [{port: 8000, endPort: 9000}]}]", "friend", "web", answered},
		{toWeb + "[{from: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.244.1.0/24]}}]}]", "friend", "web", stopped},
		{fromAll + "[{to: [{podSelector: {}}]}]", "friend", address + ":8080", answered},
		{fromAll + "[{to: [{podSelector: {}}]}]", "friend", "203.0.113.1", stopped},
		{fromAll + "[{to: [{ipBlock: {cidr: 0.0.0.0/0, except: [10.0.0.0/8]}}]}]", "friend", "203.0.113.1", answered},
		{fromAll + "[{to: [{podSelector: {}}]}]", "friend", "web", "never reached the name server"},
		{fromAll + "[{to: [{podSelector: {}}]}, {to: [{" + system + "}], ports: [{port: 53, protocol: UDP}]}]", "friend", "web", answered},
	} {
		c.Create(networking("NetworkPolicy", "rule", test.spec))
		c.Must(c.Settle(t.Context()))
		c.awaitRequest(test.from, test.target, test.want)
		c.Delete("networkpolicies.networking.k8s.io/rule")
	}
}

func TestIngressRules(t *testing.T) {
	c := newCluster(t, sim.Quick, "endpointslice")
	path := func(path, kind, service string) string {
		return fmt.Sprintf("{path: %s, pathType: %s, backend: {service: {name: %s, port: {number: 80}}}}", path, kind, service)
	}
	paths := func(host string, all ...string) string {
		return "{host: '" + host + "', http: {paths: [" + strings.Join(all, ", ") + "]}}"
	}
	c.Create(pod("a", "app", "", ""), pod("b", "app", "", ""), clustertest.Service("a"), clustertest.Service("b"),
		networking("Ingress", "shop", "rules: ["+
			paths("shop.example.com", path("/cart", "Prefix", "a"), path("/cart/pay", "Exact", "b"), path("/old", "Prefix", "gone"))+", "+
			paths("*.example.org", path("/", "Prefix", "b"))+"]"))
	for target, want := range map[string]string{
		"shop.example.com/cart/":      "{a node-1 app }",
		"shop.example.com/cart/pay":   "{b node-1 app }",
		"shop.example.com/cart/pay/x": "{a node-1 app }",
		"shop.example.com/carts":      "404 Not Found: no Ingress has a rule",
		"shop.example.com/old":        "503 Service Unavailable: connection refused: there is no Service gone",
		"x.example.org":               "{b node-1 app }",
		"x.y.example.org":             "no such host",
	} {
		c.awaitRequest("", target, want)
	}
	c.awaitShell("a", "wget -qO- x.example.org", "answered by app in the Pod b")
}
